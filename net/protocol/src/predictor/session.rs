//! One admission to a match: what the client does as time passes.

use std::time::Duration;

use retick::{Game, Seat, Simulation, Tick};

use super::clock::Clock;
use super::diagnosis::Diagnosis;
use super::ending::Ending;
use super::exchange::Exchange;
use super::outbox::Outbox;
use super::recovery::Recovery;
use super::stream::Stream;
use super::timeline::Timeline;
use super::{Checkpoint, ClientEvent, ClientOptions, Output};
use crate::inputs::{self, Row};
use crate::limits::{CATCH_UP_TICKS, MAX_INPUT_LEAD_TICKS};
use crate::wire::{Format, Welcome};
use crate::{CloseReason, MatchId};

type InputSource<'a, G> = dyn FnMut(&Simulation<G>, Seat) -> <G as Game>::Input + 'a;

pub(super) struct Session<G: Game> {
    pub(super) match_id: MatchId,
    pub(super) timeline: Timeline<G>,
    pub(super) stream: Stream,
    /// A spectator has none.
    pub(super) outbox: Option<Outbox>,
    pub(super) clock: Clock,
    pub(super) exchange: Exchange,
    pub(super) recovery: Recovery,
    pub(super) diagnosis: Option<Diagnosis<G>>,
    pub(super) ending: Option<Ending>,
    pub(super) awaits_roster: bool,
    /// Whether the roster is this admission's, and not an earlier one's.
    pub(super) has_roster: bool,
    /// The match's last tick.
    last_tick: Option<Tick>,
    /// That, or the tick to stop at if it comes first.
    pub(super) end: Option<Tick>,
    prediction_limit: u64,
    /// The latest tick that has come due, so that each stalled one is counted once.
    latest_due: Tick,
    /// Set while there is work that waits for nothing but a poll.
    pub(super) work_since: Option<Duration>,
}

impl<G: Game> Session<G> {
    pub(super) fn new(
        now: Duration,
        simulation: Simulation<G>,
        welcome: &Welcome,
        options: &ClientOptions,
    ) -> Self {
        let (tick, tick_rate) = (simulation.tick(), simulation.identity().tick_rate());
        let plays = !welcome.seats.is_empty();
        let prediction_limit = if plays { options.prediction_limit } else { 0 };
        Self {
            match_id: MatchId { id: welcome.match_id, epoch: welcome.epoch },
            stream: Stream::new(tick, Row::of(&simulation), welcome.waiting.is_some()),
            outbox: Outbox::new(&welcome.seats, tick),
            clock: Clock::new(tick, tick_rate, plays, options),
            exchange: Exchange::new(now, welcome.tag, Format::of::<G>(simulation.seats())),
            recovery: Recovery::new(tick),
            diagnosis: None,
            ending: None,
            awaits_roster: options.label.is_some(),
            has_roster: false,
            timeline: Timeline::new(simulation),
            last_tick: welcome.last_tick,
            end: options.stop_at.into_iter().chain(welcome.last_tick).min(),
            prediction_limit: prediction_limit.into(),
            latest_due: tick,
            work_since: Some(now),
        }
    }

    /// The relay may end a match that had no last tick.
    pub(super) fn end_at(&mut self, tick: Tick) {
        if self.last_tick.is_none() && tick >= self.stream.closed() {
            self.last_tick = Some(tick);
            self.end = Some(self.end.map_or(tick, |end| end.min(tick)));
        }
    }

    pub(super) fn next_deadline(&self) -> Duration {
        let others = [self.work_since, self.clock.next_deadline()];
        others.into_iter().flatten().fold(self.exchange.next_send(), Duration::min)
    }

    /// Returns the last tick once the client is to leave.
    pub(super) fn poll(
        &mut self,
        now: Duration,
        source: &mut InputSource<G>,
        out: &mut Output<G>,
    ) -> Result<Option<Checkpoint>, CloseReason> {
        self.exchange.check_silence(now)?;
        self.work_since = None;
        let from = self.timeline.head();
        if let Some(to) = self.end.and_then(|end| self.timeline.cut(end)) {
            out.events.push(ClientEvent::Rewound { from, to });
        }
        let head = self.timeline.head();
        self.advance_diagnosis(now, out);
        self.load_arrived_snapshot(now, out)?;
        let late_inputs = self.stream.assemble::<G>(now, self.outbox.as_mut())?;
        if late_inputs > 0 {
            out.stats.late_inputs += late_inputs;
            self.clock.note_late_input(now);
        }
        self.clock.advance(now);
        (out.stats.rtt, out.stats.jitter) = self.clock.round_trip();
        out.stats.input_delay = self.clock.delay_ticks();
        self.give_up_if_far_behind(now, out);

        // The budget covers the longest rewind, so a poll never ends before the tick it began at.
        let mut budget = 0;
        if !self.recovery.is_far_behind() {
            budget = self.prediction_limit + u64::from(CATCH_UP_TICKS);
            self.correct(out);
        }
        let goal = self.goal(now, out).max(head);
        let mut has_new_input = false;
        while let Some(tick) = self.due_input(now) {
            // A bot should see the world that it would have seen, had each tick had its own poll.
            let seen = tick.0.saturating_sub(u64::from(self.clock.delay_ticks()) + 1);
            self.run_to(goal.min(Tick(seen).max(head)), &mut budget, out);
            let read = |seat| inputs::encode(source(self.timeline.simulation(), seat));
            out.stats.inputs_sent +=
                self.outbox.as_mut().expect("an input is due").push(tick, read);
            out.stats.last_input_tick = tick;
            has_new_input = true;
        }
        self.run_to(goal, &mut budget, out);

        if !self.recovery.is_far_behind() {
            self.check_crcs(now, out);
            if self.timeline.head() < goal {
                self.work_since = Some(now);
            }
        }
        if let Some(checkpoint) = self.try_finish(now, out) {
            return Ok(Some(checkpoint));
        }
        if has_new_input || now >= self.exchange.next_send() {
            self.send(now, out);
        }
        Ok(None)
    }

    fn correct(&mut self, out: &mut Output<G>) {
        let from = self.timeline.head();
        if self.stream.take_news()
            && let Some(to) = self.timeline.correct(&self.stream, self.outbox.as_ref())
        {
            out.stats.rollbacks += 1;
            out.stats.max_rollback = out.stats.max_rollback.max(from.saturating_since(to));
            out.events.push(ClientEvent::Rewound { from, to });
        }
    }

    /// The tick that the simulation should be at. Counts those that the limit holds back.
    fn goal(&mut self, now: Duration, out: &mut Output<G>) -> Tick {
        let received = self.stream.received();
        let due = self.clock.simulation_tick(now).unwrap_or(received);
        let due = self.end.map_or(due, |end| end.min(due));
        let limit = received + self.prediction_limit;
        out.stats.stalled_ticks += due.saturating_since(limit.max(self.latest_due));
        self.latest_due = self.latest_due.max(due);
        due.min(limit)
    }

    /// Inputs follow the clock even while the simulation stalls, so a stall makes none late. They
    /// also go on after the tick to stop at, since the seat is taken until the client has left.
    fn due_input(&self, now: Duration) -> Option<Tick> {
        let outbox = self.outbox.as_ref()?;
        let due = self.clock.input_ticks(now)?;
        let taken = outbox.newest().max(self.stream.closed()).max(self.timeline.head());
        let tick = taken.next().max(*due.start());
        let in_reach = tick <= self.stream.received() + MAX_INPUT_LEAD_TICKS;
        let in_match = self.last_tick.is_none_or(|last| tick <= last);
        (due.contains(&tick) && in_reach && in_match).then_some(tick)
    }

    fn run_to(&mut self, goal: Tick, budget: &mut u64, out: &mut Output<G>) {
        let steps = goal.saturating_since(self.timeline.head()).min(*budget);
        for _ in 0..steps {
            self.timeline.step(&self.stream, self.outbox.as_ref());
        }
        *budget -= steps;
        out.stats.steps += steps;
    }
}
