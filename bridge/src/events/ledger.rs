//! Matches the events that the simulation holds now with those that were delivered.

use std::collections::BTreeMap;
use std::mem::{discriminant, take};

use bevy::prelude::*;
use retick::{Game, Tick};

use super::{EventCancelled, EventConfirmed, EventId, GameEvent};
use crate::mirror::MAX_DRIFT_TICKS;
use crate::{Backlog, Frame};

/// Delivered, and neither confirmed nor cancelled yet.
struct Pending<G: Game> {
    id: EventId,
    /// As it was last seen.
    event: G::Event,
}

#[derive(Resource)]
pub(crate) struct EventLedger<G: Game> {
    /// The first tick that had not been confirmed at the last look.
    open_from: Tick,
    /// What the prediction holds, in the order of emission.
    standing: BTreeMap<Tick, Vec<Pending<G>>>,
    /// Taken away by a correction. It may turn up again in a nearby tick.
    withdrawn: BTreeMap<Tick, Vec<Pending<G>>>,
    last_id: u64,
    /// Whether a frame of this session has been read.
    has_begun: bool,
    /// No more ticks will be confirmed, unless the timeline is reset.
    is_over: bool,
    // Read, and not yet written.
    news: Vec<GameEvent<G>>,
    confirmed: Vec<EventConfirmed<G>>,
    cancelled: Vec<EventCancelled<G>>,
}

impl<G: Game> Default for EventLedger<G> {
    fn default() -> Self {
        Self {
            open_from: Tick::ZERO,
            standing: BTreeMap::new(),
            withdrawn: BTreeMap::new(),
            last_id: 0,
            has_begun: false,
            is_over: false,
            news: Vec::new(),
            confirmed: Vec::new(),
            cancelled: Vec::new(),
        }
    }
}

/// An event that the simulation holds, and the delivered one that it has been found to be.
struct Sighting<'a, G: Game> {
    tick: Tick,
    event: &'a G::Event,
    id: Option<EventId>,
}

impl<G: Game> EventLedger<G> {
    pub(crate) fn read(&mut self, frame: &Frame<'_, G>) {
        let is_first = !std::mem::replace(&mut self.has_begun, true);
        if let Some(tick) = frame.reset {
            self.restart(tick.next());
        } else if is_first {
            // The history may hold ticks from before the driver took over.
            self.restart(frame.backlog.map_or(frame.confirmed, Backlog::start).next());
        } else if self.is_over {
            return;
        } else if frame.confirmed.next() < self.open_from {
            // Confirmed ticks were undone. After a snapshot, all that the history holds is new.
            let loaded = frame.touched.reloaded().then(|| frame.simulation.world().oldest_tick());
            self.restart(loaded.unwrap_or(frame.confirmed).min(frame.confirmed).next());
        }

        for (tick, pending) in take(&mut self.standing) {
            // Before those that were withdrawn earlier, so that it has the first claim on its tick.
            self.withdrawn.entry(tick).or_default().splice(..0, pending);
        }
        let backlog = frame.backlog.map(Backlog::events).unwrap_or_default();
        let mut sightings = sightings(frame, &backlog, self.open_from);
        self.recognize(frame.simulation.game(), &mut sightings);
        sightings.into_iter().for_each(|sighting| self.record(sighting, frame.confirmed));

        self.open_from = self.open_from.max(frame.confirmed.next());
        let in_reach = Tick(self.open_from.0.saturating_sub(MAX_DRIFT_TICKS));
        let may_return = self.withdrawn.split_off(&in_reach);
        let expired = std::mem::replace(&mut self.withdrawn, may_return);
        self.cancel(expired);
        self.withdrawn.retain(|_, pending| !pending.is_empty());
    }

    pub(crate) fn write(&mut self, world: &mut World) {
        send(world, &mut self.news);
        send(world, &mut self.confirmed);
        send(world, &mut self.cancelled);
    }

    /// Call it after each frame's read. What is pending when the match stops is cancelled.
    pub(crate) fn set_over(&mut self, is_over: bool) {
        self.is_over = is_over;
        if is_over {
            self.restart(self.open_from);
        }
    }

    /// The session is gone.
    pub(crate) fn clear(&mut self, world: &mut World) {
        (self.has_begun, self.is_over) = (false, false);
        self.restart(Tick::ZERO);
        self.write(world);
    }

    fn restart(&mut self, open_from: Tick) {
        let (withdrawn, standing) = (take(&mut self.withdrawn), take(&mut self.standing));
        self.cancel(withdrawn);
        self.cancel(standing);
        self.open_from = open_from;
    }

    fn cancel(&mut self, ticks: BTreeMap<Tick, Vec<Pending<G>>>) {
        for (tick, pending) in ticks {
            let notice = |Pending { id, event }| EventCancelled { id, tick, event };
            self.cancelled.extend(pending.into_iter().map(notice));
        }
    }

    /// The surest matches go first, so that a moved event never takes the place of one that stayed.
    fn recognize(&mut self, game: &G, sightings: &mut [Sighting<'_, G>]) {
        let is_same = |one: &G::Event, other: &G::Event| {
            one == other
                || (discriminant(one) == discriminant(other)
                    && game.event_key(one).is_some_and(|key| game.event_key(other) == Some(key)))
        };
        for it in sightings.iter_mut() {
            it.id = self.claim(it.tick, |event| event == it.event);
        }
        for it in sightings.iter_mut().filter(|it| it.id.is_none()) {
            it.id = self.claim(it.tick, |event| is_same(event, it.event));
        }
        for it in sightings.iter_mut().filter(|it| it.id.is_none()) {
            let mut nearby = (1..=MAX_DRIFT_TICKS).flat_map(|by| [it.tick - by, it.tick + by]);
            it.id = nearby.find_map(|tick| self.claim(tick, |event| is_same(event, it.event)));
        }
    }

    fn claim(&mut self, tick: Tick, fits: impl Fn(&G::Event) -> bool) -> Option<EventId> {
        let pending = self.withdrawn.get_mut(&tick)?;
        let at = pending.iter().position(|pending| fits(&pending.event))?;
        Some(pending.remove(at).id)
    }

    fn record(&mut self, Sighting { tick, event, id }: Sighting<'_, G>, confirmed: Tick) {
        let id = id.unwrap_or_else(|| {
            self.last_id += 1;
            self.news.push(GameEvent { id: EventId(self.last_id), tick, event: event.clone() });
            EventId(self.last_id)
        });
        let event = event.clone();
        if tick <= confirmed {
            self.confirmed.push(EventConfirmed { id, tick, event });
        } else {
            self.standing.entry(tick).or_default().push(Pending { id, event });
        }
    }
}

/// The events from tick `first` on that the presentation may hear of, in order.
fn sightings<'a, G: Game>(
    frame: &Frame<'a, G>,
    backlog: &'a [(Tick, G::Event)],
    first: Tick,
) -> Vec<Sighting<'a, G>> {
    let (simulation, confirmed) = (frame.simulation, frame.confirmed);
    // A snapshot's own tick is retained without its events.
    let oldest = simulation.world().oldest_tick();
    let retained_from = if simulation.events(oldest).is_empty() { oldest.next() } else { oldest };
    let kept = (backlog.iter().map(|(tick, event)| (*tick, event)))
        .filter(|(tick, _)| (first..retained_from).contains(tick) && *tick <= confirmed);
    let retained = (first.max(retained_from).0..=simulation.tick().0)
        .flat_map(|tick| simulation.events(Tick(tick)).iter().map(move |it| (Tick(tick), it)));
    (kept.chain(retained))
        .filter(|(tick, event)| *tick <= confirmed || !simulation.game().is_confirmed_only(event))
        .map(|(tick, event)| Sighting { tick, event, id: None })
        .collect()
}

fn send<M: Message>(world: &mut World, messages: &mut Vec<M>) {
    if !messages.is_empty() {
        world.write_message_batch(messages.drain(..));
    }
}
