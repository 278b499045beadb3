//! One type's values, reached directly.

use std::marker::PhantomData;

use crate::query::Declaration;
use crate::{Component, Entity, Lookup, ViewMut, World, WorldError};

/// One component type's values, to read and write. Every write is tracked.
pub struct StorageMut<'w, T> {
    world: &'w mut World,
    stored: PhantomData<T>,
}

impl World {
    /// Every entity's `T`.
    #[inline]
    pub fn storage<T: Component>(&self) -> Lookup<'_, T> {
        Lookup::new(self.values(), self.allocator())
    }

    /// Every entity's `T`, to change.
    pub fn storage_mut<T: Component>(&mut self) -> StorageMut<'_, T> {
        StorageMut { world: self, stored: PhantomData }
    }
}

impl<T: Component> StorageMut<'_, T> {
    /// See [`World::get`].
    pub fn get(&self, entity: Entity) -> Option<&T> {
        self.world.get(entity)
    }

    /// See [`Lookup::iter`].
    pub fn iter(&self) -> impl Iterator<Item = (Entity, &T)> {
        self.world.storage().iter()
    }

    /// See [`World::get_mut`].
    pub fn get_mut(&mut self, entity: Entity) -> Option<&mut T> {
        self.world.get_mut(entity)
    }

    /// See [`LookupMut::pair_mut`](crate::LookupMut::pair_mut).
    pub fn pair_mut(&mut self, first: Entity, second: Entity) -> Option<(&mut T, &mut T)> {
        let id = self.world.holder::<T>(first).and(self.world.holder::<T>(second));
        let (id, tick) = (id.filter(|_| first != second)?, self.world.tick);
        let indices = [first.index(), second.index()];
        indices.iter().for_each(|index| self.world.mark_changed(id, *index, None));
        let (held, table) = self.world.column_mut(id).open::<T>(tick);
        table.pair_mut(held, indices).map(Into::into)
    }

    /// Visits every value in order of index. Only those that are dereferenced mutably count as written.
    pub fn for_each_mut(&mut self, mut each: impl FnMut(Entity, &mut ViewMut<'_, T>)) {
        if self.world.find::<T>().is_some() {
            let declaration =
                Declaration::new("for_each_mut").parameter::<(Entity, (ViewMut<T>, ()))>();
            self.world.__query_mut::<(Entity, (ViewMut<T>, ()))>(
                declaration,
                |(entity, (mut value, ()))| {
                    each(entity, &mut value);
                },
            );
        }
    }

    /// See [`World::insert`].
    pub fn insert(&mut self, entity: Entity, value: T) -> Result<(), WorldError> {
        self.world.insert(entity, value)
    }

    /// See [`World::remove`].
    pub fn remove(&mut self, entity: Entity) -> bool {
        self.world.remove::<T>(entity)
    }
}

impl<T: Component + std::fmt::Debug> std::fmt::Debug for StorageMut<'_, T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
