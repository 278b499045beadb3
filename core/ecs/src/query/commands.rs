//! The parameters whose effects wait until their system returns.

use std::any::TypeId;
use std::cell::RefCell;
use std::marker::PhantomData;

use super::declaration::{Declaration, Role};
use super::lender::Lender;
use super::parameter::{Parameter, same_on_every_visit};
use super::queue::Queue;
use crate::error::or_panic;
use crate::registry::ColumnId;
use crate::{Component, Entity, World, WorldError};

/// Spawns, despawns, and inserts and removals of any type. They apply in order when the system
/// returns, and one for an entity that is gone by then does nothing.
///
/// It can touch anything, so later systems wait for this one. [`Edit`] holds up fewer.
pub struct Commands<'a> {
    world: &'a World,
    queue: &'a RefCell<Queue>,
    /// The marks of the query that was given this, which is not told of its own inserts.
    writer: Option<ColumnId>,
}

impl Commands<'_> {
    /// Reserves the lowest free index, and returns the entity's final handle.
    ///
    /// # Panics
    /// At the entity limit. [`try_spawn`](Self::try_spawn) returns an error instead.
    #[track_caller]
    pub fn spawn(&mut self) -> Entity {
        or_panic(self.try_spawn())
    }

    /// Reserves the lowest free index, if there is one.
    pub fn try_spawn(&mut self) -> Result<Entity, WorldError> {
        self.queue.borrow_mut().spawn(self.world)
    }

    /// Removes an entity with its components.
    pub fn destroy(&mut self, entity: Entity) {
        self.queue.borrow_mut().destroy(entity);
    }

    /// Gives the entity `value`, in place of any `T` that it has. If the schema is frozen without
    /// `T`, the system panics when it returns.
    pub fn insert<T: Component>(&mut self, entity: Entity, value: T) {
        self.queue.borrow_mut().edit(entity, Some(value), self.writer);
    }

    /// Takes the entity's `T` off it.
    pub fn remove<T: Component>(&mut self, entity: Entity) {
        self.queue.borrow_mut().edit::<T>(entity, None, self.writer);
    }

    /// Whether the entity existed when the system began.
    pub fn is_alive(&self, entity: Entity) -> bool {
        self.world.is_alive(entity)
    }

    #[inline(always)]
    fn reborrow(&mut self) -> Commands<'_> {
        Commands { ..*self }
    }
}

/// Inserts and removals of one type, which apply as those of [`Commands`] do.
pub struct Edit<'a, T>(Commands<'a>, PhantomData<T>);

impl<T: Component> Edit<'_, T> {
    /// See [`Commands::insert`].
    pub fn insert(&mut self, entity: Entity, value: T) {
        self.0.insert(entity, value);
    }

    /// See [`Commands::remove`].
    pub fn remove(&mut self, entity: Entity) {
        self.0.remove::<T>(entity);
    }

    #[inline(always)]
    fn reborrow(&mut self) -> Edit<'_, T> {
        Edit(self.0.reborrow(), PhantomData)
    }
}

/// Tells the world outside of something that happened in this tick. See [`World::events`].
pub struct Emit<'a, E>(&'a RefCell<Queue>, PhantomData<E>);

impl<E: Send + Sync + 'static> Emit<'_, E> {
    /// Adds an event to this tick's.
    pub fn emit(&mut self, event: E) {
        self.0.borrow_mut().emit(event);
    }

    #[inline(always)]
    fn reborrow(&mut self) -> Emit<'_, E> {
        Emit(self.0, PhantomData)
    }
}

impl Parameter for Commands<'_> {
    same_on_every_visit!('a => Commands<'a>, Commands::reborrow);

    fn declare(declaration: &mut Declaration) {
        declaration.edits_anything = true;
    }

    #[inline(always)]
    fn lend<'q>(lender: &mut Lender<'q>) -> Commands<'q> {
        Commands { world: lender.world, queue: lender.queue, writer: lender.plan.marks }
    }
}

impl<T: Component> Parameter for Edit<'_, T> {
    same_on_every_visit!('a => Edit<'a, T>, Edit::reborrow);

    fn declare(declaration: &mut Declaration) {
        declaration.add::<T>(Role::Edit);
    }

    #[inline(always)]
    fn lend<'q>(lender: &mut Lender<'q>) -> Edit<'q, T> {
        Edit(Commands::lend(lender), PhantomData)
    }
}

impl<E: Send + Sync + 'static> Parameter for Emit<'_, E> {
    same_on_every_visit!('a => Emit<'a, E>, Emit::reborrow);

    fn declare(declaration: &mut Declaration) {
        declaration.events.push(TypeId::of::<E>());
    }

    #[inline(always)]
    fn lend<'q>(lender: &mut Lender<'q>) -> Emit<'q, E> {
        Emit(lender.queue, PhantomData)
    }
}
