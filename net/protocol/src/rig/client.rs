//! One client process, with its link.

use std::time::Duration;

use retick::math::Rng;
use retick::{Game, Seat, Simulation};

use super::network::Pipe;
use super::{Conditions, Direction, Traffic, ViewAudit};
use crate::{ClientEvent, ConnectionId, Predictor, Transmit};

const MILLION: u128 = 1_000_000;

type InputSource<G> = Box<dyn FnMut(&Simulation<G>, Seat) -> <G as Game>::Input>;
type Tap = Box<dyn FnMut(Direction, Transmit) -> Vec<Transmit>>;

/// A client in a [`Rig`](super::Rig): its predictor, its link, and the machine that it runs on.
pub struct Client<G: Game> {
    pub(super) predictor: Predictor<G>,
    pub(super) connection: ConnectionId,
    /// Indexed by [`Direction`].
    pub(super) pipes: [Pipe; 2],
    pub(super) view_audit: ViewAudit,
    events: Vec<ClientEvent<G::Outcome>>,
    inputs: InputSource<G>,
    tap: Option<Tap>,
    /// Its clock reads this much when the rig's reads zero, and runs this many parts per million.
    clock_origin: Duration,
    clock_speed: u128,
    frame_interval: Option<Duration>,
    /// In the rig's time. It does nothing before then.
    asleep_until: Duration,
}

impl<G: Game> Client<G> {
    pub(super) fn new(predictor: Predictor<G>, conditions: Conditions, mut rng: Rng) -> Self {
        Self {
            predictor,
            connection: ConnectionId(0),
            pipes: [Pipe::new(conditions, rng.fork()), Pipe::new(conditions, rng.fork())],
            view_audit: ViewAudit::default(),
            events: Vec::new(),
            clock_origin: Duration::from_micros(rng.next_u32().into()),
            inputs: Box::new(move |simulation, seat| simulation.bot_input(seat, &mut rng)),
            tap: None,
            clock_speed: MILLION,
            frame_interval: None,
            asleep_until: Duration::ZERO,
        }
    }

    /// Its predictor.
    pub fn predictor(&self) -> &Predictor<G> {
        &self.predictor
    }

    /// Its predictor, to change.
    pub fn predictor_mut(&mut self) -> &mut Predictor<G> {
        &mut self.predictor
    }

    /// Every event so far.
    pub fn events(&self) -> &[ClientEvent<G::Outcome>] {
        &self.events
    }

    /// What [`Rig::audit_views`](super::Rig::audit_views) has found of it.
    pub fn view_audit(&self) -> &ViewAudit {
        &self.view_audit
    }

    /// What has been sent one way so far.
    pub fn traffic(&self, direction: Direction) -> Traffic {
        self.pipes[direction as usize].traffic
    }

    /// What its own clock reads at the rig's time `now`.
    pub fn clock(&self, now: Duration) -> Duration {
        self.clock_origin
            + Duration::from_nanos((now.as_nanos() * self.clock_speed / MILLION) as u64)
    }

    /// Replaces the game's bot as the source of its inputs.
    pub fn set_inputs(&mut self, inputs: impl FnMut(&Simulation<G>, Seat) -> G::Input + 'static) {
        self.inputs = Box::new(inputs);
    }

    /// Changes both directions of its link.
    pub fn set_conditions(&mut self, conditions: Conditions) {
        self.pipes.iter_mut().for_each(|pipe| pipe.conditions = conditions);
    }

    /// Changes one direction of its link.
    pub fn set_conditions_one_way(&mut self, direction: Direction, conditions: Conditions) {
        self.pipes[direction as usize].conditions = conditions;
    }

    /// Passes everything that enters its link through `tap`, and sends what that returns instead.
    pub fn set_tap(&mut self, tap: impl FnMut(Direction, Transmit) -> Vec<Transmit> + 'static) {
        self.tap = Some(Box::new(tap));
    }

    /// Makes it run once a frame. With `None`, it runs whenever it has something to do.
    pub fn set_frame_interval(&mut self, interval: Option<Duration>) {
        self.frame_interval = interval;
    }

    /// Makes its clock gain this many parts per million. Call it before the rig runs the client.
    pub fn set_clock_drift(&mut self, parts_per_million: i16) {
        self.clock_speed = MILLION.saturating_add_signed(parts_per_million.into());
    }

    /// Freezes it until the rig's time `wakes`. What arrives meanwhile waits.
    pub fn sleep_until(&mut self, wakes: Duration) {
        self.asleep_until = wakes;
    }

    pub(super) fn send(&mut self, now: Duration, direction: Direction, transmit: Transmit) {
        let pipe = &mut self.pipes[direction as usize];
        match &mut self.tap {
            Some(tap) => tap(direction, transmit).into_iter().for_each(|sent| pipe.send(now, sent)),
            None => pipe.send(now, transmit),
        }
    }

    pub(super) fn next_wake(&self) -> Option<Duration> {
        let deadline = self.predictor.next_deadline()?.saturating_sub(self.clock_origin);
        if self.frame_interval.is_some() {
            return Some(self.asleep_until);
        }
        let nanos = (deadline.as_nanos() * MILLION).div_ceil(self.clock_speed);
        let arrival = self.pipes[Direction::Down as usize].next_arrival();
        let wake = arrival.into_iter().fold(Duration::from_nanos(nanos as u64), Duration::min);
        Some(wake.max(self.asleep_until))
    }

    pub(super) fn run(&mut self, now: Duration) {
        let clock = self.clock(now);
        while let Some(transmit) = self.pipes[Direction::Down as usize].receive(now) {
            match transmit {
                Transmit::Datagram(bytes) => self.predictor.handle_datagram(clock, &bytes),
                Transmit::Message(bytes) => self.predictor.handle_message(clock, &bytes),
                Transmit::Close(reason) => self.predictor.handle_closed(reason),
            }
        }
        self.predictor.poll(clock, &mut self.inputs);
        self.asleep_until = now + self.frame_interval.unwrap_or_default();
        self.flush(now);
    }

    pub(super) fn flush(&mut self, now: Duration) {
        while let Some(transmit) = self.predictor.poll_transmit() {
            self.send(now, Direction::Up, transmit);
        }
        self.events.extend(std::iter::from_fn(|| self.predictor.poll_event()));
    }
}
