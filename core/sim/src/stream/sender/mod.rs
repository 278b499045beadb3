//! The relay's side of streaming.

mod album;
mod budget;
mod catalog;
mod feed;
mod grid;
mod look;
mod touches;
mod watch;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use rollback_ecs::{Entity, Tick, World};

use self::album::Album;
use self::budget::Budget;
pub(super) use self::budget::MAX_UNACKNOWLEDGED_UPDATES;
use self::catalog::Catalog;
use self::feed::Feed;
use self::watch::Scene;
use super::plan::TypeNumber;
use super::{Plan, Policy, Viewer};
use crate::{Game, Simulation};

/// Makes the updates for all streamed clients of one simulation, each known by an id of the caller's.
///
/// An update takes a client's view from a baseline to the current tick. The baseline is the last
/// tick that the client acknowledged or was sent in order, so losing any other update does no harm.
/// The work for a tick is in proportion to what it changed, and to what each client sees.
///
/// It drains the simulation's [touched record](Simulation::drain_touched). The simulation must not
/// be rewound or reloaded meanwhile. A method that is given an id which is not open does nothing.
pub struct Streamer {
    plan: Arc<Plan>,
    tick: Tick,
    catalog: Catalog,
    album: Album,
    feeds: BTreeMap<u64, Feed>,
    /// The types that are always sent, and have not been seen prevented.
    unwarned: Vec<TypeNumber>,
    warnings: Vec<Warning>,
}

/// What one client is to be sent for one tick.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Update {
    /// For [`Replica::receive`](super::Replica::receive).
    pub bytes: Vec<u8>,
    /// Whether it must go on the ordered channel, because later ones build on it.
    pub is_ordered: bool,
}

/// A type that is [always](Policy::Always) sent was prevented. It is given once for each type.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Warning {
    /// The type's name.
    pub type_name: String,
    /// The first entity on which it was prevented.
    pub entity: Entity,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { type_name, entity } = self;
        write!(
            f,
            "entity {entity} has `PreventReplication<{type_name}>`, but the policy of \
             `{type_name}` is `Always`, so it is sent all the same"
        )
    }
}

impl Streamer {
    /// One with no clients, or `None` if the game has no [`streaming`](Game::streaming) rules.
    pub fn new<G: Game>(simulation: &mut Simulation<G>) -> Option<Self> {
        Some(Self::with_plan(simulation.plan.clone()?, &mut simulation.world))
    }

    fn with_plan(plan: Arc<Plan>, world: &mut World) -> Self {
        let is_always = |number: &TypeNumber| plan.rule(*number).policy == Policy::Always;
        let mut streamer = Self {
            tick: world.tick(),
            catalog: Catalog::new(plan.clone(), world),
            album: Album::default(),
            feeds: BTreeMap::new(),
            unwarned: plan.components.iter().copied().filter(is_always).collect(),
            warnings: Vec::new(),
            plan,
        };
        streamer.warn(world);
        streamer
    }

    /// Takes in the tick that has just run.
    ///
    /// # Panics
    /// If that is not the tick after the last one that it took in.
    #[track_caller]
    pub fn observe<G: Game>(&mut self, simulation: &mut Simulation<G>) {
        assert_eq!(simulation.tick(), self.tick.next(), "a streamer observes each tick once");
        self.follow(&mut simulation.world);
    }

    fn follow(&mut self, world: &mut World) {
        self.tick = world.tick();
        self.catalog.follow(world, &mut self.album);
        self.warn(world);
        let Self { plan, catalog, album, .. } = self;
        let mut scene = Scene { plan, world, catalog, album };
        self.feeds.values_mut().for_each(|feed| feed.follow(&mut scene));
    }

    fn warn(&mut self, world: &World) {
        self.unwarned.retain(|number| {
            let rule = self.plan.rule(*number);
            let mut indices = self.catalog.touches.all().iter().map(|touch| touch.index);
            let prevented = indices.find(|index| rule.marked(world, Some(*index)) == Some(false));
            let Some(entity) = prevented.and_then(|index| world.entity_at(index)) else {
                return true;
            };
            self.warnings.push(Warning { type_name: rule.name.to_string(), entity });
            false
        });
    }

    /// Starts a client's view, or starts it afresh, and gives what [`Replica::new`](super::Replica::new)
    /// needs. That holds the resources, the client's own entities, and others for a quarter of a
    /// second's budget. It must arrive before any update.
    ///
    /// # Panics
    /// If the simulation's tick has not been observed.
    #[track_caller]
    pub fn open<G: Game>(
        &mut self,
        id: u64,
        viewer: Viewer,
        bytes_per_second: u32,
        simulation: &Simulation<G>,
    ) -> Vec<u8> {
        assert_eq!(simulation.tick(), self.tick, "a streamer observes each tick");
        let budget = Budget::new(bytes_per_second, simulation.identity().tick_rate());
        let Self { plan, catalog, album, .. } = self;
        let mut scene = Scene { plan, world: simulation.world(), catalog, album };
        let (feed, first) = Feed::open(viewer, budget, &mut scene);
        self.feeds.insert(id, feed);
        first
    }

    /// The client's update for the last observed tick, even if nothing changed. One that is longer
    /// than `max_datagram_bytes` goes in order. There is none if the tick has had its update, while
    /// the budget is overdrawn, and while too much is unacknowledged; the next one covers the gap.
    pub fn update(&mut self, id: u64, max_datagram_bytes: usize) -> Option<Update> {
        self.feeds.get_mut(&id)?.update(&self.plan, &self.catalog, self.tick, max_datagram_bytes)
    }

    /// An update to send in order, so that the client reaches the last observed tick. It leaves
    /// nothing out, even if that overdraws the budget. There is none if the client is sure to get there.
    pub fn flush(&mut self, id: u64) -> Option<Vec<u8>> {
        self.feeds.get_mut(&id)?.flush(&self.plan, &self.catalog, self.tick)
    }

    /// Takes note that the client has applied the update of this tick.
    pub fn acknowledge(&mut self, id: u64, tick: Tick) {
        self.feeds.entry(id).and_modify(|feed| feed.acknowledge(tick));
    }

    /// Takes what else the client is sent, such as headers, from its budget.
    pub fn charge(&mut self, id: u64, bytes: usize) {
        self.feeds.entry(id).and_modify(|feed| feed.budget.spend(bytes));
    }

    /// How many entities have changes that the client has not been sent.
    pub fn backlog(&self, id: u64) -> usize {
        self.feeds.get(&id).map_or(0, Feed::backlog)
    }

    /// Forgets a client.
    pub fn close(&mut self, id: u64) {
        self.feeds.remove(&id);
    }

    /// Whether it has no clients.
    pub fn is_empty(&self) -> bool {
        self.feeds.is_empty()
    }

    /// The next thing to log.
    pub fn poll_warning(&mut self) -> Option<Warning> {
        self.warnings.pop()
    }
}
