//! A simulation under a ggrs session that is not the bridge's.

mod plugin;

use std::collections::VecDeque;
use std::time::Duration;

use bevy_ggrs::ggrs;
use retick::ecs::Touched;
use retick::{Game, Seat, Setup, SetupError, Simulation, Tick};
use retick_connection::ClientStats;
use retick_p2p::Error;

pub use self::plugin::{GgrsBridgePlugin, StepSimulation};
use super::notice_of;
use super::progress::{Overstep, PluginWatch};
use crate::{Backlog, ConnectionState, Driver, Frame, Notice, SessionError, SessionStatus};

/// Steps and rewinds a simulation with the app's own bevy_ggrs session, beside the components that
/// bevy_ggrs rolls back. The app needs the [`GgrsBridgePlugin`].
///
/// Insert it no later than the ggrs session, and a new one for each match. A player's handle is its
/// seat's number. Input comes from ggrs, and not from [`LocalInput`](crate::LocalInput).
pub struct GgrsDriver<G: Game> {
    driver: retick_p2p::Stepper<G>,
    first_tick: Tick,
    touched: Touched,
    backlog: Backlog<G>,
    overstep: Overstep,
    plugin: PluginWatch,
    without_plugin: &'static str,
    /// The frame that is confirmed once ggrs's present requests are done.
    confirmable: ggrs::Frame,
    seats: Vec<Seat>,
    status: SessionStatus,
    stats: ClientStats,
    notices: VecDeque<Notice<G>>,
}

impl<G: Game> GgrsDriver<G> {
    /// A new match of one round. Every peer must give the same `setup`.
    pub fn start(game: G, setup: Setup<G::Config>) -> Result<Self, SetupError> {
        Ok(Self::new(retick_p2p::Stepper::new(Simulation::new(game, setup)?)))
    }

    /// For a saved game, loadouts, a longer history, further rounds or a replay. `driver` must be
    /// at frame 0.
    pub fn new(driver: retick_p2p::Stepper<G>) -> Self {
        Self::under(driver, "a GgrsDriver needs the GgrsBridgePlugin in the app")
    }

    /// The world at the frame that ggrs stands at. Unlike the mirror it is right in `GgrsSchedule`
    /// too, where it has had the frame's tick after [`StepSimulation`].
    pub fn simulation(&self) -> &Simulation<G> {
        self.driver.simulation()
    }

    pub(super) fn under(driver: retick_p2p::Stepper<G>, without_plugin: &'static str) -> Self {
        let first_tick = driver.simulation().tick();
        let mut stats = ClientStats::default();
        stats.first_tick = first_tick;
        Self {
            driver,
            first_tick,
            touched: Touched::default(),
            backlog: Backlog::after(first_tick),
            overstep: Overstep::default(),
            plugin: PluginWatch::default(),
            without_plugin,
            confirmable: 0,
            seats: Vec::new(),
            status: SessionStatus::new(ConnectionState::Connecting, "waiting for a ggrs session"),
            stats,
            notices: VecDeque::new(),
        }
    }

    pub(super) fn is_over(&self) -> bool {
        self.status.state.is_over()
    }

    pub(super) fn note_sync_test(&mut self, seats: Vec<Seat>) {
        self.note(SessionStatus::new(ConnectionState::Playing, "in a sync test"), seats);
    }

    pub(super) fn ggrs_frame(&self) -> ggrs::Frame {
        self.driver.frame()
    }

    pub(super) fn checksum(&self) -> u128 {
        self.driver.checksum()
    }

    pub(super) fn load(&mut self, frame: ggrs::Frame) {
        if self.is_over() {
            return;
        }
        let depth = u64::try_from(self.driver.frame() - frame).unwrap_or(0);
        if let Err(error) = self.driver.load(frame) {
            return self.fail(error);
        }
        self.stats.rollbacks += u64::from(depth > 0);
        self.stats.max_rollback = self.stats.max_rollback.max(depth);
    }

    pub(super) fn advance(&mut self, seats: Vec<Option<G::Input>>) {
        if !self.is_over() {
            self.driver.advance(seats);
            self.stats.steps += 1;
        }
    }

    pub(super) fn confirm(&mut self, frame: ggrs::Frame) {
        if !self.is_over() {
            self.driver.confirm(frame);
            self.backlog.collect(self.driver.simulation(), self.driver.confirmed_tick());
        }
    }

    pub(super) fn mismatch(&mut self, frame: ggrs::Frame) {
        let tick = self.first_tick + u64::try_from(frame).unwrap_or(0);
        self.stats.desyncs += u64::from(!self.is_over());
        self.fail(SessionError::NotDeterministic { tick });
    }

    fn note(&mut self, status: SessionStatus, seats: Vec<Seat>) {
        self.plugin.note_plugin();
        if !self.is_over() {
            (self.status, self.seats) = (status, seats);
        }
    }

    fn fail(&mut self, error: impl Into<SessionError>) {
        if !self.is_over() {
            let error = error.into();
            self.end(SessionStatus::new(ConnectionState::Failed, &error));
            self.notices.push_back(Notice::Error(error));
        }
    }

    fn end(&mut self, status: SessionStatus) {
        if !self.is_over() {
            self.driver.finish_replay();
            self.status = SessionStatus { is_peer_to_peer: self.status.is_peer_to_peer, ..status };
        }
    }
}

impl<G: Game> Driver<G> for GgrsDriver<G> {
    fn frame(&mut self, elapsed: Duration, show: &mut dyn FnMut(Frame<'_, G>)) {
        if self.plugin.is_missing() {
            self.fail(Error::Usage(self.without_plugin.to_owned()));
        }
        self.confirm(self.confirmable);
        self.touched.clear();
        self.driver.drain_touched(&mut self.touched);
        let (simulation, confirmed) = (self.driver.simulation(), self.driver.confirmed_tick());
        let frame = Frame::new(simulation, &self.touched).confirmed(confirmed);
        let frame = frame.overstep(self.overstep.after(elapsed, simulation)).backlog(&self.backlog);
        show(frame.seats(self.seats.iter().copied()));
        self.backlog.clear();

        self.stats.seat = self.seats.first().copied();
        if let Ok(crc) = simulation.checksum_at(confirmed) {
            (self.stats.last_tick, self.stats.crc) = (confirmed, crc);
        }
        self.notices.extend(std::iter::from_fn(|| self.driver.poll_event()).filter_map(notice_of));
    }

    fn poll_notice(&mut self) -> Option<Notice<G>> {
        self.notices.pop_front()
    }

    fn status(&self) -> SessionStatus {
        self.status.clone()
    }

    fn stats(&self) -> Option<ClientStats> {
        Some(self.stats)
    }

    fn leave(&mut self) {
        self.end(SessionStatus::new(ConnectionState::Ended, "left the match"));
    }
}
