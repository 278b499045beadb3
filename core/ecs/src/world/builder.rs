use std::ops::Range;

use crate::entity::{Alive, Generation};
use crate::schedule::Systems;
use crate::{MAX_ENTITIES, Tick, World};

const DEFAULT_HISTORY_TICKS: u32 = 64;
/// Waking another thread costs about as much as this many visits of a very light query.
const DEFAULT_PARALLEL_THRESHOLD_VISITS: usize = 1 << 16;

/// Chooses how a [`World`] is made.
#[derive(Clone, Debug)]
#[must_use]
pub struct WorldBuilder {
    history_ticks: u32,
    start_tick: Tick,
    spawn_range: Range<u32>,
    parallel_threshold_visits: usize,
}

impl Default for WorldBuilder {
    fn default() -> Self {
        Self {
            history_ticks: DEFAULT_HISTORY_TICKS,
            start_tick: Tick::ZERO,
            spawn_range: 0..MAX_ENTITIES,
            parallel_threshold_visits: DEFAULT_PARALLEL_THRESHOLD_VISITS,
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

    /// A wavefront uses other threads only if, in the last tick, its systems apart from the busiest
    /// visited this many entities. The default is 65,536; lower it if your systems do much work for
    /// each entity. It never changes a result, and does nothing without the `parallel` feature.
    pub fn parallel_threshold(mut self, visits: usize) -> Self {
        self.parallel_threshold_visits = visits;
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
            systems: Some(Box::new(Systems::new(self.parallel_threshold_visits))),
        };
        // In the order of `ColumnId`'s constants.
        world.register::<Alive>().register::<Generation>();
        world
    }
}
