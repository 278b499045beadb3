//! Which Bevy entity stands for which simulated one. It reads the simulation, and writes no world.

use bevy::ecs::entity::RemoteAllocator;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use retick::{Game, Tick, ecs as sim};

use super::identity::{Family, Kind, Survey, Thing};
use super::{Arrival, MAX_DRIFT_TICKS, Mirrored};
use crate::Frame;

/// A thing that is not in the simulation, and may return.
struct Missing {
    entity: Entity,
    thing: Thing,
    /// The simulation's tick when it was first missed.
    since: Tick,
    /// It was alive at the last read.
    is_fresh: bool,
}

pub(super) struct Roster {
    allocator: RemoteAllocator,
    /// By index.
    living: HashMap<u32, (Entity, Thing)>,
    missing: HashMap<Family, Vec<Missing>>,
    /// The indices at which something may have died in a tick that is not confirmed, each with the
    /// latest tick in which that may have been.
    churned: HashMap<u32, Tick>,
    confirmed: Tick,
    // What the last read found.
    touched: Vec<Mirrored>,
    gone: Vec<Entity>,
    settled: Vec<Entity>,
    remapped: Vec<sim::Entity>,
}

impl Roster {
    pub(super) fn new(allocator: RemoteAllocator) -> Self {
        Self {
            allocator,
            living: HashMap::new(),
            missing: HashMap::new(),
            churned: HashMap::new(),
            confirmed: Tick::ZERO,
            touched: Vec::new(),
            gone: Vec::new(),
            settled: Vec::new(),
            remapped: Vec::new(),
        }
    }

    /// The living entities that the last read looked at, in order of index.
    pub(super) fn touched(&self) -> &[Mirrored] {
        &self.touched
    }

    /// Those that the last read missed for the first time.
    pub(super) fn gone(&self) -> &[Entity] {
        &self.gone
    }

    /// Those that the last read found to be gone for good.
    pub(super) fn settled(&self) -> &[Entity] {
        &self.settled
    }

    /// The ids for which the last read may have changed what [`get`](Self::get) gives.
    pub(super) fn remapped(&self) -> &[sim::Entity] {
        &self.remapped
    }

    /// The Bevy entity of a living one.
    pub(super) fn get(&self, id: sim::Entity) -> Option<Entity> {
        self.living.get(&id.index()).filter(|(_, thing)| thing.id == id).map(|(entity, _)| *entity)
    }

    pub(super) fn read<G: Game>(&mut self, frame: &Frame<'_, G>, kinds: &[Kind], reloaded: bool) {
        let (world, confirmed) = (frame.simulation.world(), frame.confirmed);
        self.forget_last_read();
        let mut indices: Vec<u32> = frame.touched.indices().collect();
        if reloaded {
            indices.extend(world.entities().map(sim::Entity::index));
            indices.extend(self.living.keys());
            indices.sort_unstable();
            indices.dedup();
            self.clamp_to(world.tick());
        }
        let streamed = frame.simulation.streamed_view().map(|view| view.tick());
        let mut survey = Survey::new(world, kinds, (!reloaded).then_some(self.confirmed), streamed);
        // All that left is known before anything arrives, as two things may have swapped their ids.
        let mut arrivals: Vec<Thing> =
            indices.into_iter().filter_map(|at| self.visit(at, &survey, world.tick())).collect();
        arrivals.retain(|found| !self.recognize(found, &survey));
        for found in arrivals {
            if !self.recognize_moved(&found, &mut survey) {
                let entity = self.allocator.alloc();
                self.admit(entity, found, Arrival::Spawned);
            }
        }
        self.touched.sort_unstable_by_key(|mirrored| mirrored.id.index());
        self.settle(&mut survey, confirmed);
    }

    /// Returns the living entities, which the caller must despawn.
    pub(super) fn clear(&mut self) -> Vec<Entity> {
        let empty = Self::new(self.allocator.clone());
        std::mem::replace(self, empty).living.into_values().map(|(entity, _)| entity).collect()
    }

    fn forget_last_read(&mut self) {
        self.touched.clear();
        self.gone.clear();
        self.settled.clear();
        self.remapped.clear();
    }

    /// A snapshot may be of an earlier tick than those that were shown.
    fn clamp_to(&mut self, head: Tick) {
        let missed = self.missing.values_mut().flatten().map(|missing| &mut missing.since);
        let seen = self.living.values_mut().map(|(_, thing)| &mut thing.seen);
        for tick in missed.chain(seen).chain(self.churned.values_mut()) {
            *tick = head.min(*tick);
        }
    }

    /// Returns what is at `index`, unless it is what was there.
    fn visit(&mut self, index: u32, survey: &Survey<'_>, head: Tick) -> Option<Thing> {
        let found = survey.thing_at(index);
        if let Some(((entity, known), found)) = self.living.get_mut(&index).zip(found)
            && known.id == found.id
            && survey.is_same(known, &found)
        {
            known.merge(&found);
            self.touched.push(Mirrored { entity: *entity, id: known.id, arrival: Arrival::Stayed });
            if known.seen > self.confirmed {
                self.churned.insert(index, head);
            }
            return None;
        }
        self.churned.insert(index, head);
        if let Some((entity, thing)) = self.living.remove(&index) {
            let missing = Missing { entity, thing, since: head, is_fresh: true };
            self.missing.entry(thing.family()).or_default().push(missing);
            self.remapped.push(thing.id);
        }
        found
    }

    fn recognize(&mut self, found: &Thing, survey: &Survey<'_>) -> bool {
        let family = self.missing.get(&found.family()).into_iter().flatten().enumerate();
        let same = family.filter(|(_, missing)| survey.is_same(&missing.thing, found));
        // There are several only if the game gave one key twice.
        let best = same.min_by_key(|(_, it)| (it.thing.id != found.id, !it.is_fresh));
        best.map(|(at, _)| at).is_some_and(|at| self.readmit(at, found))
    }

    /// Looks for a keyed spawn that a correction has moved to the tick of `found`.
    fn recognize_moved(&mut self, found: &Thing, survey: &mut Survey<'_>) -> bool {
        let family = self.missing.get(&found.family()).into_iter().flatten().enumerate();
        let moved = family.filter_map(|(at, Missing { thing, .. })| {
            let drift = thing.drift(found).filter(|drift| *drift <= MAX_DRIFT_TICKS)?;
            survey.is_unspawned(thing, &self.churned).then_some((drift, at))
        });
        moved.min().is_some_and(|(_, at)| self.readmit(at, found))
    }

    fn readmit(&mut self, at: usize, found: &Thing) -> bool {
        let Some(family) = self.missing.get_mut(&found.family()) else { return false };
        let Missing { entity, mut thing, is_fresh, .. } = family.swap_remove(at);
        let arrival = match (is_fresh, thing.id == found.id) {
            (false, _) => Arrival::Returned,
            (true, false) => Arrival::Renamed,
            (true, true) => Arrival::Stayed,
        };
        thing.merge(found);
        self.admit(entity, thing, arrival);
        true
    }

    fn admit(&mut self, entity: Entity, thing: Thing, arrival: Arrival) {
        self.living.insert(thing.id.index(), (entity, thing));
        self.touched.push(Mirrored { entity, id: thing.id, arrival });
        self.remapped.push(thing.id);
    }

    fn settle(&mut self, survey: &mut Survey<'_>, confirmed: Tick) {
        self.missing.retain(|_, family| {
            family.retain_mut(|missing| {
                if std::mem::take(&mut missing.is_fresh) {
                    self.gone.push(missing.entity);
                }
                // A correction may have put the despawn off to a tick that is still only predicted.
                let may_return = confirmed < missing.since
                    || survey.existed(&missing.thing, confirmed, &self.churned);
                if !may_return {
                    self.settled.push(missing.entity);
                }
                may_return
            });
            !family.is_empty()
        });
        self.churned.retain(|_, tick| *tick > confirmed);
        self.confirmed = confirmed;
        release_spare(&mut self.missing);
        release_spare(&mut self.churned);
    }
}

/// A pass over a table costs its capacity, which one new round can raise to the size of the world.
fn release_spare<K: Eq + std::hash::Hash, V>(table: &mut HashMap<K, V>) {
    const MIN_KEPT_ENTRIES: usize = 64;
    let wanted = table.len().max(MIN_KEPT_ENTRIES);
    if table.capacity() > 8 * wanted {
        table.shrink_to(2 * wanted);
    }
}
