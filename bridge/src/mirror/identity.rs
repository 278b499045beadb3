//! What makes a simulated entity the same thing as one that was seen before a correction.

use bevy::platform::collections::{HashMap, HashSet};
use retick::{Round, SpawnKey, Tick, ecs as sim};

/// Whether an entity has the component that an `on_appear` hook waits for.
pub(super) type Kind = fn(sim::Past<'_>, sim::Entity) -> bool;

/// Only things of one family can be the same thing.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Family {
    Keyed { round: Tick, origin: u64 },
    Plain { round: Tick, id: sim::Entity },
}

#[derive(Clone, Copy)]
pub(super) struct Thing {
    pub(super) id: sim::Entity,
    key: Option<SpawnKey>,
    /// When its round began. A round starts from an empty world, so nothing outlives one.
    round: Tick,
    /// A bit for each [`Kind`] that it was ever seen to have. Only unkeyed things need them.
    kinds: u64,
    /// It was spawned in this tick or before.
    pub(super) seen: Tick,
    /// A streamed client had it from the relay, so its spawn is no guess. The history may still lack
    /// that spawn, which was out of sight or in a lost update.
    is_sent: bool,
}

impl Thing {
    pub(super) fn family(&self) -> Family {
        match self.key {
            Some(key) => Family::Keyed { round: self.round, origin: key.origin() },
            None => Family::Plain { round: self.round, id: self.id },
        }
    }

    /// Takes in that it has turned out to be `found`.
    pub(super) fn merge(&mut self, found: &Self) {
        *self = Self { kinds: self.kinds | found.kinds, seen: self.seen.min(found.seen), ..*found };
    }

    /// How far a correction would have moved its spawn, if it were `found` of its family.
    pub(super) fn drift(&self, found: &Self) -> Option<u64> {
        Some(self.key?.tick().0.abs_diff(found.key?.tick().0))
    }
}

/// One look at the simulation.
pub(super) struct Survey<'a> {
    world: &'a sim::World,
    now: sim::Past<'a>,
    kinds: &'a [Kind],
    round: Tick,
    /// The last tick that cannot have changed since the last look. `None` after a reload.
    unchanged: Option<Tick>,
    /// A streamed client's world as the relay last sent it.
    sent: Option<sim::Past<'a>>,
    /// The keys that the roster's churned indices held in a tick.
    keys: HashMap<Tick, HashSet<SpawnKey>>,
}

impl<'a> Survey<'a> {
    pub(super) fn new(
        world: &'a sim::World,
        kinds: &'a [Kind],
        unchanged: Option<Tick>,
        streamed: Option<Tick>,
    ) -> Self {
        let now = world.at(world.tick()).expect("the current tick is retained");
        let sent = streamed.and_then(|tick| world.at(tick).ok());
        Self { world, now, kinds, round: round_of(now), unchanged, sent, keys: HashMap::new() }
    }

    pub(super) fn thing_at(&self, index: u32) -> Option<Thing> {
        let id = self.world.entity_at(index)?;
        let key = self.world.get::<SpawnKey>(id).copied();
        let kinds = if key.is_some() { 0 } else { self.kinds_in(self.now, id) };
        let is_sent = self.sent.is_some_and(|sent| sent.is_alive(id));
        Some(Thing { id, key, round: self.round, kinds, seen: self.world.tick(), is_sent })
    }

    /// Past 64 kinds the bits are shared, which only makes two things harder to tell apart.
    fn kinds_in(&self, world: sim::Past<'_>, id: sim::Entity) -> u64 {
        let held = self.kinds.iter().enumerate().filter(|(_, has)| has(world, id));
        held.fold(0, |kinds, (bit, _)| kinds | (1 << (bit % 64)))
    }

    /// Whether `found`, which is alive, is `known` for certain.
    pub(super) fn is_same(&self, known: &Thing, found: &Thing) -> bool {
        known.round == found.round
            && known.key == found.key
            && (known.key.is_some() || (known.id == found.id && self.is_same_kind(known, found)))
    }

    /// With no key, a shot that is now a pickup and never was a shot is another thing. An egg that
    /// has hatched is not.
    fn is_same_kind(&self, known: &Thing, found: &Thing) -> bool {
        let past = |tick| self.world.at(tick).ok();
        let is_settled = |unchanged| {
            known.seen <= unchanged || past(unchanged).is_some_and(|then| then.is_alive(known.id))
        };
        known.kinds == 0
            || known.kinds & found.kinds != 0
            || self.unchanged.is_some_and(is_settled)
            || past(known.seen).is_some_and(|then| known.kinds & self.kinds_in(then, known.id) != 0)
    }

    /// Whether a correction took back the spawn of `known`, rather than that it lived and died.
    pub(super) fn is_unspawned(&mut self, known: &Thing, churned: &HashMap<u32, Tick>) -> bool {
        let Some(tick) = known.key.map(SpawnKey::tick) else { return false };
        !known.is_sent && tick >= self.world.oldest_tick() && !self.existed(known, tick, churned)
    }

    /// Whether `known`, which is not alive, was in `tick`. It may have had an id that was never seen,
    /// but since it has died, that id's index is among the `churned` ones.
    pub(super) fn existed(
        &mut self,
        known: &Thing,
        tick: Tick,
        churned: &HashMap<u32, Tick>,
    ) -> bool {
        let Some(then) = self.world.at(tick).ok().filter(|_| tick != self.world.tick()) else {
            return false;
        };
        if round_of(then) != known.round {
            return false;
        }
        let Some(key) = known.key else {
            // If its id is alive now, that is another thing's.
            return then.is_alive(known.id) && !self.world.is_alive(known.id);
        };
        let world = self.world;
        let key_at = |index: &u32| {
            let id = then.entity_at(*index)?;
            // One that is still alive is a twin with the same key.
            then.get::<SpawnKey>(id).filter(|key| world.get::<SpawnKey>(id) != Some(*key)).copied()
        };
        key_at(&known.id.index()) == Some(key)
            || (self.keys.entry(tick))
                .or_insert_with(|| churned.keys().filter_map(key_at).collect())
                .contains(&key)
    }
}

fn round_of(world: sim::Past<'_>) -> Tick {
    world.resource::<Round>().map_or(Tick::ZERO, |round| round.started)
}
