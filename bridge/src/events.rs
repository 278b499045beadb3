use std::collections::BTreeMap;

use bevy::prelude::*;
use retick::{Game, Simulation, Tick};

/// An event that a correction moves by at most this much is still the same event.
const MAX_DRIFT_TICKS: u64 = 8;
/// How far back one frame looks for events.
const MAX_SEARCHED_TICKS: u64 = 1024;

/// Something that the game's systems emitted. It arrives once, as soon as it is predicted, however
/// often its tick is run again.
#[derive(Message)]
#[non_exhaustive]
pub struct GameEvent<G: Game> {
    /// The tick in which it was first seen.
    pub tick: Tick,
    /// What happened.
    pub event: G::Event,
}

/// Remembers what was delivered for the ticks that can still change.
pub(crate) struct EventLedger<G: Game> {
    /// The first tick that had not been confirmed at the last look.
    open_from: Tick,
    delivered: BTreeMap<Tick, Vec<G::Event>>,
    /// Delivered, and then taken away by a correction. It may turn up again in a nearby tick.
    withdrawn: Vec<(Tick, G::Event)>,
}

impl<G: Game> Default for EventLedger<G> {
    fn default() -> Self {
        Self { open_from: Tick::ZERO, delivered: BTreeMap::new(), withdrawn: Vec::new() }
    }
}

impl<G: Game> EventLedger<G> {
    /// The events that have not been delivered yet, in order.
    pub(crate) fn news(
        &mut self,
        simulation: &Simulation<G>,
        confirmed: Tick,
    ) -> Vec<GameEvent<G>> {
        let head = simulation.tick();
        for (tick, events) in self.delivered.split_off(&head.next()) {
            self.withdrawn.extend(events.into_iter().map(|event| (tick, event)));
        }
        let mut news = Vec::new();
        let first = self.open_from.0.max(head.0.saturating_sub(MAX_SEARCHED_TICKS));
        for tick in (first..=head.0).map(Tick) {
            self.compare(tick, simulation.events(tick), &mut news);
        }
        // Only now is everything withdrawn that a moved event could stand for.
        news.retain(|new| !self.reinstate(new));

        self.open_from = confirmed.next();
        self.delivered = self.delivered.split_off(&self.open_from);
        self.withdrawn.retain(|(tick, _)| confirmed.saturating_since(*tick) < MAX_DRIFT_TICKS);
        news
    }

    fn compare(&mut self, tick: Tick, current: &[G::Event], news: &mut Vec<GameEvent<G>>) {
        if self.delivered.get(&tick).map_or(&[][..], Vec::as_slice) == current {
            return;
        }
        let mut earlier = self.delivered.insert(tick, current.to_vec()).unwrap_or_default();
        for event in current {
            match earlier.iter().position(|delivered| delivered == event) {
                Some(at) => drop(earlier.swap_remove(at)),
                None => news.push(GameEvent { tick, event: event.clone() }),
            }
        }
        self.withdrawn.extend(earlier.into_iter().map(|event| (tick, event)));
    }

    /// Whether `new` is a withdrawn event come back.
    fn reinstate(&mut self, new: &GameEvent<G>) -> bool {
        let equal = self.withdrawn.iter().enumerate().filter(|(_, (_, event))| *event == new.event);
        let nearest = equal.map(|(at, (tick, _))| (tick.0.abs_diff(new.tick.0), at)).min();
        let found = nearest.filter(|(drift, _)| *drift <= MAX_DRIFT_TICKS);
        found.map(|(_, at)| self.withdrawn.swap_remove(at)).is_some()
    }
}
