//! Components and resources, one value at a time.

use super::present_mut;
use crate::error::or_panic;
use crate::registry::ColumnId;
use crate::storage::{Column, Slot, block_of};
use crate::{Component, Entity, Resource, World, WorldError};

/// A resource is the only value of its column.
pub(crate) const RESOURCE_INDEX: u32 = 0;

impl World {
    /// The entity's `T`, if it exists and has one.
    #[inline]
    pub fn get<T: Component>(&self, entity: Entity) -> Option<&T> {
        self.storage().get(entity)
    }

    /// The entity's `T`, to change. It counts as written, whether or not it is.
    pub fn get_mut<T: Component>(&mut self, entity: Entity) -> Option<&mut T> {
        let (id, tick) = (self.holder::<T>(entity)?, self.tick);
        self.mark_changed(id, entity.index(), None);
        let (held, table) = self.column_mut(id).open::<T>(tick);
        table.get_mut(held, entity.index())
    }

    /// Gives the entity a copy of `value`, in place of any `T` that it had.
    ///
    /// # Panics
    /// Where [`insert`](Self::insert) returns an error.
    #[track_caller]
    pub fn set<T: Component>(&mut self, entity: Entity, value: &T) {
        or_panic(self.insert(entity, value.clone()));
    }

    /// Gives the entity `value`, in place of any `T` that it had. It fails if the handle is stale or
    /// the type cannot join the schema.
    pub fn insert<T: Component>(&mut self, entity: Entity, value: T) -> Result<(), WorldError> {
        if !self.is_alive(entity) {
            return Err(WorldError::Stale(entity));
        }
        let id = self.column_for::<T>()?;
        self.put(id, entity.index(), value, None);
        Ok(())
    }

    /// Takes the entity's `T` off it, and says whether it had one.
    pub fn remove<T: Component>(&mut self, entity: Entity) -> bool {
        let Some(id) = self.holder::<T>(entity) else { return false };
        self.remove_slots(id, block_of(entity.index()), Slot::of(entity.index() as usize).bit);
        true
    }

    /// The resource, if it is set.
    #[inline]
    pub fn resource<R: Resource>(&self) -> Option<&R> {
        self.values().get(RESOURCE_INDEX)
    }

    /// The resource, to change. It counts as written, whether or not it is.
    pub fn resource_mut<R: Resource>(&mut self) -> Option<&mut R> {
        let (id, tick) = (self.find::<R>()?, self.tick);
        let (held, table) = self.column_mut(id).open::<R>(tick);
        table.get_mut(held, RESOURCE_INDEX)
    }

    /// Sets or replaces a resource.
    ///
    /// # Panics
    /// If another type has its name, or the schema is frozen without it.
    #[track_caller]
    pub fn set_resource<R: Resource>(&mut self, value: R) {
        let (id, tick) = (or_panic(self.column_for::<R>()), self.tick);
        let (held, table) = self.column_mut(id).open(tick);
        table.insert(held, RESOURCE_INDEX, value);
    }

    /// Removes a resource, and says whether it was set.
    pub fn remove_resource<R: Resource>(&mut self) -> bool {
        let (Some(id), tick) = (self.find::<R>(), self.tick) else { return false };
        let was_set = !self.column(id).held.is_empty();
        self.column_mut(id).clear(tick);
        was_set
    }

    /// The column of `T`, if the entity exists and has one.
    #[inline]
    pub(super) fn holder<T: Component>(&self, entity: Entity) -> Option<ColumnId> {
        self.find::<T>()
            .filter(|id| self.column(*id).held.contains(entity.index()) && self.is_alive(entity))
    }

    /// `writer` is the mark column of the query that asked for this, which is not told of it.
    #[inline]
    pub(crate) fn put<T: Component>(
        &mut self,
        id: ColumnId,
        index: u32,
        value: T,
        writer: Option<ColumnId>,
    ) {
        let tick = self.tick;
        let (held, table) = self.column_mut(id).open(tick);
        table.insert(held, index, value);
        self.mark_changed(id, index, writer);
    }

    #[inline]
    pub(super) fn mark_changed(&mut self, id: ColumnId, index: u32, writer: Option<ColumnId>) {
        for reader in self.registry[id].readers.iter().filter(|reader| Some(**reader) != writer) {
            let marks = present_mut(&mut self.columns[reader.0]);
            marks.mark(self.tick, block_of(index), Slot::of(index as usize).bit);
        }
    }

    /// Each slot of `mask` must hold a value, or have no mark.
    pub(crate) fn remove_slots(&mut self, id: ColumnId, block: usize, mask: u128) {
        for column in std::iter::once(&id).chain(&self.registry[id].readers) {
            present_mut(&mut self.columns[column.0]).remove(self.tick, block, mask);
        }
    }

    /// Adds the marks of a query that watches these types. What exists already is new to it.
    pub(crate) fn watch(
        &mut self,
        query: &str,
        watched: &[ColumnId],
    ) -> Result<ColumnId, WorldError> {
        let id = self.registry.add_marks(query, watched)?;
        let (mut marks, tick) = (Column::new::<crate::storage::Mark>(), self.tick);
        for watched in watched {
            let column = self.column_mut(*watched);
            column.table.collect_writes();
            column.held.blocks().for_each(|(block, word)| marks.mark(tick, block, word));
        }
        self.columns.push(Some(marks));
        // A rewind would take these marks away, and nothing would bring them back.
        self.forget_before(tick);
        Ok(id)
    }
}
