use std::ops::Range;

use crate::entity::{Alive, Generation};
use crate::schedule::Systems;
use crate::{MAX_ENTITIES, Tick, World};

const DEFAULT_HISTORY_TICKS: u32 = 64;

/// Chooses how a [`World`] is made.
#[derive(Clone, Debug)]
#[must_use]
pub struct WorldBuilder {
    history_ticks: u32,
    start_tick: Tick,
    spawn_range: Range<u32>,
}

impl Default for WorldBuilder {
    fn default() -> Self {
        Self {
            history_ticks: DEFAULT_HISTORY_TICKS,
            start_tick: Tick::ZERO,
            spawn_range: 0..MAX_ENTITIES,
        }
    }
}

impl WorldBuilder {
    /// How many ticks can be rewound. The default is 64.
    pub fn history(mut self, ticks: u32) -> Self {
        self.history_ticks = ticks;
        self
    }

    /// The tick of the set-up. The default is 0.
    pub fn start_tick(mut self, tick: Tick) -> Self {
        self.start_tick = tick;
        self
    }

    /// The indices that `spawn` may use, cut off at [`MAX_ENTITIES`]. A replica keeps its own
    /// spawns apart from the entities that it [`place`](World::place)s.
    pub fn spawn_range(mut self, indices: Range<u32>) -> Self {
        self.spawn_range = indices.start.min(MAX_ENTITIES)..indices.end.min(MAX_ENTITIES);
        self
    }

    /// Makes the world.
    pub fn build(self) -> World {
        let mut world = World {
            tick: self.start_tick,
            oldest: self.start_tick,
            history_ticks: self.history_ticks,
            spawn_range: self.spawn_range,
            registry: Default::default(),
            columns: Vec::new(),
            events: Default::default(),
            touched: Default::default(),
            scope: Default::default(),
            is_scoped: false,
            audit_cursor: Default::default(),
            systems: Some(Box::new(Systems::new())),
        };
        // In the order of `ColumnId`'s constants.
        world.register::<Alive>().register::<Generation>();
        world
    }
}
