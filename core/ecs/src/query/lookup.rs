//! Other entities' components.

use super::declaration::{Declaration, Role};
use super::lender::Lender;
use super::parameter::{Parameter, same_on_every_visit};
use crate::entity::Entities;
use crate::storage::{IndexSet, Table, Values};
use crate::{Component, Entity};

/// Any entity's `T`, to read.
pub struct Lookup<'a, T> {
    values: Values<'a, T>,
    entities: Entities<'a>,
}

impl<T> Clone for Lookup<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Lookup<'_, T> {}

impl<'a, T: Component> Lookup<'a, T> {
    #[inline]
    pub(crate) fn new(values: Values<'a, T>, entities: Entities<'a>) -> Self {
        Self { values, entities }
    }

    /// The entity's `T`, if it exists and has one.
    #[inline]
    pub fn get(&self, entity: Entity) -> Option<&'a T> {
        self.values.get(entity.index()).filter(|_| self.entities.handle(entity.index()) == entity)
    }

    /// Whether the entity exists and has a `T`.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        self.get(entity).is_some()
    }

    /// Every entity that has a `T`, with its value, in order of index.
    pub fn iter(&self) -> impl Iterator<Item = (Entity, &'a T)> + use<'a, T> {
        let entities = self.entities;
        self.values.iter().map(move |(index, value)| (entities.handle(index), value))
    }

    /// How many entities have a `T`.
    pub fn len(&self) -> usize {
        self.values.held().len()
    }

    /// Whether no entity has a `T`.
    pub fn is_empty(&self) -> bool {
        self.values.held().is_empty()
    }

    #[inline(always)]
    fn reborrow(&mut self) -> Lookup<'_, T> {
        *self
    }
}

/// Any entity's `T`, to read and write. Writes take effect at once.
pub struct LookupMut<'a, T> {
    held: &'a IndexSet,
    table: &'a mut Table<T>,
    entities: Entities<'a>,
}

impl<T: Component> LookupMut<'_, T> {
    /// The same values, to read.
    #[inline]
    pub fn as_lookup(&self) -> Lookup<'_, T> {
        Lookup::new(Values::new(self.held, self.table), self.entities)
    }

    /// See [`Lookup::get`].
    #[inline]
    pub fn get(&self, entity: Entity) -> Option<&T> {
        self.as_lookup().get(entity)
    }

    /// See [`Lookup::contains`].
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        self.as_lookup().contains(entity)
    }

    /// See [`Lookup::iter`].
    pub fn iter(&self) -> impl Iterator<Item = (Entity, &T)> {
        self.as_lookup().iter()
    }

    /// The entity's `T`, to change. It counts as written, whether or not it is.
    #[inline]
    pub fn get_mut(&mut self, entity: Entity) -> Option<&mut T> {
        if !self.contains(entity) {
            return None;
        }
        self.table.note_written(entity.index());
        self.table.get_mut(self.held, entity.index())
    }

    /// Two entities' `T` at once, such as an attacker's and a target's. It is `None`, and nothing
    /// counts as written, if they are one entity or either has no `T`.
    pub fn pair_mut(&mut self, first: Entity, second: Entity) -> Option<(&mut T, &mut T)> {
        if first == second || !self.contains(first) || !self.contains(second) {
            return None;
        }
        let indices = [first.index(), second.index()];
        indices.iter().for_each(|index| self.table.note_written(*index));
        self.table.pair_mut(self.held, indices).map(Into::into)
    }

    #[inline(always)]
    fn reborrow(&mut self) -> LookupMut<'_, T> {
        LookupMut { held: self.held, table: self.table, entities: self.entities }
    }
}

impl<T: Component> Parameter for Lookup<'_, T> {
    same_on_every_visit!('a => Lookup<'a, T>, Lookup::reborrow);

    fn declare(declaration: &mut Declaration) {
        declaration.add::<T>(Role::Borrow { mutably: false, required: false });
    }

    #[inline(always)]
    fn lend<'q>(lender: &mut Lender<'q>) -> Lookup<'q, T> {
        Lookup::new(lender.read(), lender.entities())
    }
}

impl<T: Component> Parameter for LookupMut<'_, T> {
    same_on_every_visit!('a => LookupMut<'a, T>, LookupMut::reborrow);

    fn declare(declaration: &mut Declaration) {
        declaration.add::<T>(Role::Borrow { mutably: true, required: false });
    }

    #[inline(always)]
    fn lend<'q>(lender: &mut Lender<'q>) -> LookupMut<'q, T> {
        let (held, table) = lender.write();
        LookupMut { held, table, entities: lender.entities() }
    }
}

impl<T: Component + std::fmt::Debug> std::fmt::Debug for Lookup<'_, T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

impl<T: Component + std::fmt::Debug> std::fmt::Debug for LookupMut<'_, T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
