use crate::entity::{Alive, Generation};
use crate::registry::ColumnId;
use crate::storage::Overlay;
use crate::world::RESOURCE_INDEX;
use crate::{Component, Entity, HistoryError, Resource, Stored, Tick, World};

/// A world as it stood at a retained tick, to read.
#[derive(Clone, Copy, Debug)]
pub struct Past<'w> {
    pub(crate) world: &'w World,
    pub(crate) tick: Tick,
}

impl World {
    /// Reads a retained tick without rewinding. Each read looks through what has changed since.
    pub fn at(&self, tick: Tick) -> Result<Past<'_>, HistoryError> {
        self.check_retained(tick).map(|()| Past { world: self, tick })
    }

    pub(crate) fn now(&self) -> Past<'_> {
        Past { world: self, tick: self.tick }
    }
}

impl<'w> Past<'w> {
    /// Which tick this is.
    pub fn tick(self) -> Tick {
        self.tick
    }

    /// See [`World::checksum_at`].
    pub fn checksum(self) -> u32 {
        self.world.checksum_at(self.tick).expect("a borrowed world keeps its history")
    }

    /// See [`World::is_alive`].
    pub fn is_alive(self, entity: Entity) -> bool {
        self.entity_at(entity.index()) == Some(entity)
    }

    /// See [`World::entity_at`].
    pub fn entity_at(self, index: u32) -> Option<Entity> {
        self.value::<Alive>(index)?;
        Some(Entity::new(index, self.value::<Generation>(index)?.generation))
    }

    /// See [`World::get`].
    pub fn get<T: Component>(self, entity: Entity) -> Option<&'w T> {
        self.value(entity.index()).filter(|_| self.is_alive(entity))
    }

    /// See [`World::resource`].
    pub fn resource<R: Resource>(self) -> Option<&'w R> {
        self.value(RESOURCE_INDEX)
    }

    /// Every entity that had a `T`, with its value, in order of index.
    pub fn iter<T: Component>(self) -> impl Iterator<Item = (Entity, &'w T)> {
        let handle = self.handles();
        let values = self.overlay::<T>();
        let indices: Vec<u32> = values.iter().flat_map(|values| values.held.iter()).collect();
        indices
            .into_iter()
            .filter_map(move |index| Some((handle(index), values.as_ref()?.get(index)?)))
    }

    /// Gives the handle that an index had.
    pub(crate) fn handles(self) -> impl Fn(u32) -> Entity + 'w {
        let generations = self.overlay::<Generation>().expect("every world has generations");
        move |index| Entity::new(index, generations.get(index).map_or(0, |held| held.generation))
    }

    /// Hands over each value of a column, in order, as canonical bytes.
    pub(crate) fn encode(self, id: ColumnId, mut each: impl FnMut(u32, &[u8])) {
        let column = self.world.column(id);
        column.table.encode_at(&column.held, self.tick, &mut each);
    }

    fn overlay<T: Stored>(self) -> Option<Overlay<'w, T>> {
        let column = self.world.column(self.world.find::<T>()?);
        Some(Overlay::new(&column.held, column.table.typed(), self.tick))
    }

    fn value<T: Stored>(self, index: u32) -> Option<&'w T> {
        let column = self.world.column(self.world.find::<T>()?);
        column.table.typed().get_at(&column.held, index, self.tick)
    }
}
