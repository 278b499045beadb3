use std::fmt;
use std::ops::Range;

use crate::codec::Saved;
use crate::storage::{IndexSet, Values};
use crate::{DecodeError, Kind, Layout, Reader, Shape, Sink, State, Stored, WorldError};

/// The most entities that a world can hold at once.
pub const MAX_ENTITIES: u32 = 1 << 21;

/// A handle to a thing in a world. It stays valid across rewinds and snapshots, and resolves to
/// nothing once the thing is destroyed, even if another takes its index.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Entity {
    index: u32,
    generation: u32,
}

impl Entity {
    /// The handle with these parts, for instance to [`place`](crate::World::place) it in a replica.
    pub const fn new(index: u32, generation: u32) -> Self {
        Self { index, generation }
    }

    /// Its slot in the world. Queries go in this order.
    pub const fn index(self) -> u32 {
        self.index
    }

    /// How many entities held that slot before it.
    pub const fn generation(self) -> u32 {
        self.generation
    }
}

impl fmt::Display for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}v{}", self.index, self.generation)
    }
}

impl fmt::Debug for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Entity({self})")
    }
}

impl State for Entity {
    const LAYOUT: Layout = Layout::plain(8);

    fn shape() -> Shape {
        Shape::Entity
    }

    #[inline]
    fn encode(&self, out: &mut impl Sink) {
        (self.index, self.generation).encode(out);
    }

    fn decode(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        Ok(Self::new(u32::decode(reader)?, u32::decode(reader)?))
    }
}

// The allocator is two ordinary columns, so it is rewound, checksummed, saved and diffed for free.

/// Held by each index that has an entity.
#[derive(State, Clone)]
pub(crate) struct Alive;

impl Stored for Alive {
    const NAME: &'static str = "ecs.Alive";
    const KIND: Kind = Kind::Allocator;
    type Codec = Saved;
}

/// Held by each index that ever had an entity. Destroying one raises it.
#[derive(State, Clone)]
pub(crate) struct Generation {
    pub(crate) generation: u32,
}

impl Stored for Generation {
    const NAME: &'static str = "ecs.Generation";
    const KIND: Kind = Kind::Allocator;
    type Codec = Saved;
}

/// The allocator, to read.
#[derive(Clone, Copy)]
pub struct Entities<'a> {
    pub(crate) alive: &'a IndexSet,
    pub(crate) generations: Values<'a, Generation>,
}

impl Entities<'_> {
    /// The handle of the entity that has this index, or will have it next.
    #[inline]
    pub(crate) fn handle(self, index: u32) -> Entity {
        Entity::new(index, self.generations.get(index).map_or(0, |held| held.generation))
    }

    #[inline]
    pub(crate) fn contains(self, entity: Entity) -> bool {
        self.alive.contains(entity.index) && self.handle(entity.index) == entity
    }

    /// The handle that the lowest free index of `range` would get, not counting those below `from`.
    #[inline]
    pub(crate) fn next_free(self, range: &Range<u32>, from: u32) -> Result<Entity, WorldError> {
        let index = self.alive.first_absent(from.max(range.start));
        if index >= range.end {
            return Err(WorldError::EntityLimit { start: range.start, end: range.end });
        }
        Ok(self.handle(index))
    }
}
