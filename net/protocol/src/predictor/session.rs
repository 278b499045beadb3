//! One admission to a match: what the client does as time passes.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use retick::stream::ViewDelay;
use retick::{Game, Input, Seat, Simulation, SimulationBuilder, Tick};

use super::clock::Clock;
use super::course::Course;
use super::diagnosis::Diagnosis;
use super::ending::Ending;
use super::exchange::Exchange;
use super::outbox::Outbox;
use super::recovery::Recovery;
use super::{Checkpoint, ClientEvent, ClientOptions, Output};
use crate::inputs;
use crate::limits::{CATCH_UP_TICKS, MAX_INPUT_LEAD_TICKS, RETAINED_STATE_TICKS};
use crate::wire::{Format, Welcome};
use crate::{CloseReason, MatchId, Mode, RoundResult};

type InputSource<'a, G> = dyn FnMut(&Simulation<G>, Seat) -> <G as Game>::Input + 'a;

pub(super) fn builder<G: Game>(game: &Arc<G>, prediction_limit: u32) -> SimulationBuilder<G> {
    // Whatever one poll confirms can still be read after it.
    let confirmed = RETAINED_STATE_TICKS.max(prediction_limit + CATCH_UP_TICKS + 1);
    Simulation::builder(game.clone()).history(prediction_limit + confirmed)
}

pub(super) struct Session<G: Game> {
    pub(super) match_id: MatchId,
    pub(super) course: Course<G>,
    /// A spectator has none.
    pub(super) outbox: Option<Outbox>,
    pub(super) clock: Clock,
    pub(super) exchange: Exchange,
    pub(super) recovery: Recovery<G>,
    pub(super) diagnosis: Option<Diagnosis<G>>,
    pub(super) ending: Option<Ending>,
    /// How the latest rounds ended, as a streamed client is told.
    pub(super) told_results: VecDeque<RoundResult>,
    /// How many of this admission's inputs are known to have been replaced.
    pub(super) late_inputs: u64,
    pub(super) awaits_roster: bool,
    /// Whether the roster is this admission's, and not an earlier one's.
    pub(super) has_roster: bool,
    /// The match's last tick.
    last_tick: Option<Tick>,
    /// That, or the tick to stop at if it comes first.
    pub(super) end: Option<Tick>,
    pub(super) prediction_limit: u32,
    /// The latest tick that has come due, so that each stalled one is counted once.
    latest_due: Tick,
    /// Set while there is work that waits for nothing but a poll.
    pub(super) work_since: Option<Duration>,
}

impl<G: Game> Session<G> {
    pub(super) fn new(
        now: Duration,
        course: Course<G>,
        welcome: &Welcome,
        options: &ClientOptions,
    ) -> Self {
        let simulation = course.simulation();
        let (tick, tick_rate) = (simulation.tick(), simulation.identity().tick_rate());
        let plays = !welcome.seats.is_empty();
        let prediction_limit = if plays { options.prediction_limit } else { 0 };
        Self {
            match_id: MatchId { id: welcome.match_id, epoch: welcome.epoch },
            outbox: Outbox::new(&welcome.seats, tick),
            clock: Clock::new(tick, tick_rate, plays, options),
            exchange: Exchange::new(now, welcome.tag, Format::of::<G>(simulation.seats())),
            recovery: Recovery::new(tick),
            diagnosis: None,
            ending: None,
            told_results: VecDeque::new(),
            late_inputs: 0,
            awaits_roster: options.label.is_some(),
            has_roster: false,
            course,
            last_tick: welcome.last_tick,
            end: options.stop_at.into_iter().chain(welcome.last_tick).min(),
            prediction_limit,
            latest_due: tick,
            work_since: Some(now),
        }
    }

    /// The relay may end a match that had no last tick.
    pub(super) fn end_at(&mut self, tick: Tick) {
        if self.last_tick.is_none() && tick >= self.course.closed() {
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
        let from = self.course.head();
        if let Some(to) = self.end.and_then(|end| self.course.cut(end)) {
            out.events.push(ClientEvent::Rewound { from, to });
        }
        let head = self.course.head();
        self.advance_diagnosis(now, out);
        self.load_arrived_snapshot(now, out)?;
        if let Course::Lockstep(_, inbox) = &mut self.course {
            let late_inputs = inbox.assemble::<G>(now, self.outbox.as_mut())?;
            self.note_late_inputs(now, late_inputs, out);
        }
        self.clock.advance(now);
        (out.stats.rtt, out.stats.jitter) = self.clock.round_trip();
        out.stats.input_delay = self.clock.delay_ticks();
        self.give_up_if_far_behind(now, out);

        if !self.recovery.is_halted() {
            self.correct(now, out)?;
        }
        // The budget covers the longest rewind, so a poll never ends before the tick it began at.
        let mut budget = match self.recovery.is_halted() {
            true => 0,
            false => u64::from(self.prediction_limit + CATCH_UP_TICKS),
        };
        let goal = self.goal(now, out).max(head);
        let mut has_new_input = false;
        while let Some(tick) = self.due_input(now) {
            // A bot should see the world that it would have seen, had each tick had its own poll.
            let seen = tick.0.saturating_sub(u64::from(self.clock.delay_ticks()) + 1);
            self.run_to(goal.min(Tick(seen).max(head)), &mut budget, out);
            let view_delay = self.view_delay(tick, out);
            let read = |seat| {
                let mut input = source(self.course.simulation(), seat);
                if let (Some(field), Some(view_delay)) = (input.view_delay(), view_delay) {
                    *field = view_delay;
                }
                inputs::encode(input)
            };
            out.stats.inputs_sent +=
                self.outbox.as_mut().expect("an input is due").push(tick, read);
            out.stats.last_input_tick = tick;
            has_new_input = true;
        }
        self.run_to(goal, &mut budget, out);

        if !self.recovery.is_halted() {
            self.check_crcs(now, out);
            if self.course.head() < goal {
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

    pub(super) fn note_late_inputs(&mut self, now: Duration, count: u64, out: &mut Output<G>) {
        if count > 0 {
            self.late_inputs += count;
            out.stats.late_inputs = out.stats.late_inputs.saturating_add(count);
            self.clock.note_late_input(now);
        }
    }

    fn correct(&mut self, now: Duration, out: &mut Output<G>) -> Result<(), CloseReason> {
        let Course::Lockstep(timeline, inbox) = &mut self.course else {
            return self.apply_updates(now, out);
        };
        let from = timeline.head();
        if inbox.take_news()
            && let Some(to) = timeline.correct(inbox, self.outbox.as_ref())
        {
            out.note_rollback(from, to);
        }
        Ok(())
    }

    /// What to stamp the input for `tick` with. Whoever simulates everyone sees them in the present.
    fn view_delay(&self, tick: Tick, out: &Output<G>) -> Option<ViewDelay> {
        let (drawn, fraction) = out.drawn.unwrap_or((self.course.received(), 0.0));
        (self.course.mode() == Mode::Stream).then(|| ViewDelay::between(drawn, fraction, tick))
    }

    /// Where the clock wants the simulation, once it is set.
    pub(super) fn due_tick(&self, now: Duration) -> Option<Tick> {
        self.clock.simulation_tick(now).map(|due| self.within_end(due))
    }

    fn within_end(&self, tick: Tick) -> Tick {
        self.end.map_or(tick, |end| end.min(tick))
    }

    /// The tick that the simulation should be at. Counts those that the limit holds back.
    fn goal(&mut self, now: Duration, out: &mut Output<G>) -> Tick {
        let received = self.course.received();
        let due = self.due_tick(now).unwrap_or(self.within_end(received));
        let limit = received + u64::from(self.prediction_limit);
        out.stats.stalled_ticks += due.saturating_since(limit.max(self.latest_due));
        self.latest_due = self.latest_due.max(due);
        due.min(limit)
    }

    /// Inputs follow the clock even while the simulation stalls, so a stall makes none late. They
    /// also go on after the tick to stop at, since the seat is taken until the client has left.
    fn due_input(&self, now: Duration) -> Option<Tick> {
        let outbox = self.outbox.as_ref()?;
        let due = self.clock.input_ticks(now)?;
        let taken = outbox.newest().max(self.course.closed()).max(self.course.head());
        let tick = taken.next().max(*due.start());
        // A view may stand still for its budget's sake, or at the tick to stop at.
        let known = match self.course.mode() {
            Mode::Lockstep => self.course.received(),
            Mode::Stream => self.course.closed(),
        };
        let in_reach = tick <= known + MAX_INPUT_LEAD_TICKS;
        let in_match = self.last_tick.is_none_or(|last| tick <= last);
        (due.contains(&tick) && in_reach && in_match).then_some(tick)
    }

    fn run_to(&mut self, goal: Tick, budget: &mut u64, out: &mut Output<G>) {
        let steps = goal.saturating_since(self.course.head()).min(*budget);
        for _ in 0..steps {
            self.course.step(self.outbox.as_ref());
        }
        *budget -= steps;
        out.stats.steps += steps;
    }
}

impl<G: Game> Output<G> {
    pub(super) fn note_rollback(&mut self, from: Tick, to: Tick) {
        self.stats.rollbacks += 1;
        self.stats.max_rollback = self.stats.max_rollback.max(from.saturating_since(to));
        self.events.push(ClientEvent::Rewound { from, to });
    }
}
