//! What a system has asked for, until it returns. The buffers are kept from tick to tick.

use std::any::{Any, TypeId};
use std::collections::VecDeque;

use crate::error::or_panic;
use crate::registry::ColumnId;
use crate::{Component, Entity, World, WorldError};

#[derive(Default)]
pub(crate) struct Queue {
    /// Whether anything waits. Most systems never queue a thing.
    pending: bool,
    /// The matches of `Remove` lists. They apply first, so that they undo no insert.
    removals: Vec<(ColumnId, usize, u128)>,
    actions: Vec<(Entity, Action)>,
    /// The indices below this are taken, or reserved by an action.
    next_index: u32,
    edits: Vec<(TypeId, Box<dyn Edits>)>,
    events: Vec<(TypeId, Box<dyn Emitted>)>,
}

#[derive(Clone, Copy)]
enum Action {
    Spawn,
    Destroy,
    /// The next entry of one buffer of `edits`.
    Edit {
        buffer: usize,
        writer: Option<ColumnId>,
    },
}

impl Queue {
    pub(super) fn spawn(&mut self, world: &World) -> Result<Entity, WorldError> {
        let entity = world.allocator().next_free(&world.spawn_range, self.next_index)?;
        self.next_index = entity.index() + 1;
        self.push(entity, Action::Spawn);
        Ok(entity)
    }

    pub(super) fn destroy(&mut self, entity: Entity) {
        self.push(entity, Action::Destroy);
    }

    /// `None` is a removal.
    pub(super) fn edit<T: Component>(
        &mut self,
        entity: Entity,
        value: Option<T>,
        writer: Option<ColumnId>,
    ) {
        let buffer = position::<T, _>(&mut self.edits, || Box::new(VecDeque::<Option<T>>::new()));
        typed::<VecDeque<Option<T>>>(&mut *self.edits[buffer].1).push_back(value);
        self.push(entity, Action::Edit { buffer, writer });
    }

    pub(super) fn emit<E: Send + Sync + 'static>(&mut self, event: E) {
        let buffer = position::<E, _>(&mut self.events, || Box::new(Vec::<E>::new()));
        typed::<Vec<E>>(&mut *self.events[buffer].1).push(event);
        self.pending = true;
    }

    pub(super) fn remove_matched(&mut self, columns: &[ColumnId], block: usize, matched: u128) {
        self.removals.extend(columns.iter().map(|id| (*id, block, matched)));
        self.pending = true;
    }

    #[inline]
    fn push(&mut self, entity: Entity, action: Action) {
        self.actions.push((entity, action));
        self.pending = true;
    }

    #[inline]
    pub(super) fn apply(&mut self, world: &mut World) {
        if std::mem::take(&mut self.pending) {
            self.apply_pending(world);
        }
    }

    fn apply_pending(&mut self, world: &mut World) {
        self.next_index = 0;
        for (id, block, mask) in self.removals.drain(..) {
            world.remove_slots(id, block, mask);
        }
        for (entity, action) in self.actions.drain(..) {
            match action {
                Action::Spawn => world.occupy(entity),
                Action::Destroy => _ = world.destroy(entity),
                Action::Edit { buffer, writer } => {
                    self.edits[buffer].1.apply_next(world, entity, writer)
                }
            }
        }
        self.events.iter_mut().for_each(|(_, events)| events.publish(world));
    }
}

/// Finds or adds the buffer for `T`. A system uses few types, so a search beats a map.
#[inline]
fn position<T: 'static, B: ?Sized>(
    buffers: &mut Vec<(TypeId, Box<B>)>,
    new: impl FnOnce() -> Box<B>,
) -> usize {
    buffers.iter().position(|(id, _)| *id == TypeId::of::<T>()).unwrap_or_else(|| {
        buffers.push((TypeId::of::<T>(), new()));
        buffers.len() - 1
    })
}

#[inline]
fn typed<B: 'static>(buffer: &mut dyn Any) -> &mut B {
    buffer.downcast_mut().expect("a buffer is found by its own type")
}

trait Edits: Any + Send + Sync {
    fn apply_next(&mut self, world: &mut World, entity: Entity, writer: Option<ColumnId>);
}

impl<T: Component> Edits for VecDeque<Option<T>> {
    fn apply_next(&mut self, world: &mut World, entity: Entity, writer: Option<ColumnId>) {
        match self.pop_front().expect("each edit has an entry") {
            Some(value) => {
                let id = or_panic(world.column_for::<T>());
                if world.is_alive(entity) {
                    world.put(id, entity.index(), value, writer);
                }
            }
            None => _ = world.remove::<T>(entity),
        }
    }
}

trait Emitted: Any + Send + Sync {
    fn publish(&mut self, world: &mut World);
}

impl<E: Send + Sync + 'static> Emitted for Vec<E> {
    fn publish(&mut self, world: &mut World) {
        if !self.is_empty() {
            world.events.append(world.tick, self);
        }
    }
}
