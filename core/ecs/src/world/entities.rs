use super::present_mut;
use crate::entity::{Alive, Entities, Generation};
use crate::error::or_panic;
use crate::registry::ColumnId;
use crate::storage::{Slot, block_of};
use crate::{Entity, Kind, MAX_ENTITIES, World, WorldError};

impl World {
    /// Makes an entity at the lowest free index.
    ///
    /// # Panics
    /// At the entity limit. [`try_spawn`](Self::try_spawn) returns an error instead.
    #[track_caller]
    pub fn spawn(&mut self) -> Entity {
        or_panic(self.try_spawn())
    }

    /// Makes an entity at the lowest free index, if there is one.
    pub fn try_spawn(&mut self) -> Result<Entity, WorldError> {
        let entity = self.allocator().next_free(&self.spawn_range, 0)?;
        self.occupy(entity);
        Ok(entity)
    }

    /// Makes an entity with exactly this handle, as a replica of another world does.
    pub fn place(&mut self, entity: Entity) -> Result<(), WorldError> {
        if entity.index() >= MAX_ENTITIES {
            return Err(WorldError::IndexOutOfRange(entity));
        }
        if let Some(occupant) = self.entity_at(entity.index()) {
            return Err(WorldError::Occupied(occupant));
        }
        self.occupy(entity);
        Ok(())
    }

    /// Removes an entity with its components, and says whether it existed.
    pub fn destroy(&mut self, entity: Entity) -> bool {
        if !self.is_alive(entity) {
            return false;
        }
        let (block, bit) = (block_of(entity.index()), Slot::of(entity.index() as usize).bit);
        let tick = self.tick;
        for (column, entry) in self.columns.iter_mut().zip(self.registry.entries()) {
            if matches!(entry.schema.kind, Kind::Component | Kind::Marks) {
                present_mut(column).remove(tick, block, bit);
            }
        }
        let (held, table) = self.column_mut(ColumnId::ALIVE).open::<Alive>(tick);
        table.remove(held, block, bit);
        self.set_generation(entity.index(), entity.generation().wrapping_add(1));
        true
    }

    /// Destroys every entity and removes every resource. It is a write like any other: it can be
    /// rewound, and old handles stay stale.
    pub fn clear(&mut self) {
        for entity in self.entities().collect::<Vec<_>>() {
            self.set_generation(entity.index(), entity.generation().wrapping_add(1));
        }
        for (id, column) in self.columns.iter_mut().enumerate() {
            if ColumnId(id) != ColumnId::GENERATION {
                present_mut(column).clear(self.tick);
            }
        }
    }

    /// Whether the handle resolves to an entity.
    #[inline]
    pub fn is_alive(&self, entity: Entity) -> bool {
        self.allocator().contains(entity)
    }

    /// The entity that has this index.
    pub fn entity_at(&self, index: u32) -> Option<Entity> {
        let allocator = self.allocator();
        allocator.alive.contains(index).then(|| allocator.handle(index))
    }

    /// Every entity, in order of index.
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        let allocator = self.allocator();
        allocator.alive.iter().map(move |index| allocator.handle(index))
    }

    /// How many entities there are.
    pub fn entity_count(&self) -> usize {
        self.column(ColumnId::ALIVE).held.len()
    }

    #[inline]
    pub(crate) fn allocator(&self) -> Entities<'_> {
        Entities {
            alive: &self.column(ColumnId::ALIVE).held,
            generations: self.column(ColumnId::GENERATION).values(),
        }
    }

    /// The entity's index must be free.
    pub(crate) fn occupy(&mut self, entity: Entity) {
        let generation = self.allocator().generations.get(entity.index());
        if generation.is_none_or(|held| held.generation != entity.generation()) {
            self.set_generation(entity.index(), entity.generation());
        }
        let tick = self.tick;
        let (held, table) = self.column_mut(ColumnId::ALIVE).open(tick);
        table.insert(held, entity.index(), Alive);
    }

    fn set_generation(&mut self, index: u32, generation: u32) {
        let tick = self.tick;
        let (held, table) = self.column_mut(ColumnId::GENERATION).open(tick);
        table.insert(held, index, Generation { generation });
    }
}
