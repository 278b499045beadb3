//! A predictor together with its link.

mod following;
mod linking;
mod lobby;

use std::collections::VecDeque;
use std::fmt;
use std::sync::Arc;
use std::task::Waker;
use std::time::Duration;

use retick::ecs::Touched;
use retick::{Game, Seat, Simulation, Tick};
use retick_protocol::{
    ClientEvent, ClientOptions, ClientStats, InputDelay, Name, PlayerKey, Predictor, Roster,
};
use retick_transport::{Connector, Transport};

use self::linking::Stage;
use crate::bandwidth::Bandwidth;
use crate::controls::Controls;
use crate::reports::Reports;
use crate::retry::{DEFAULT_RECONNECT_WINDOW, Outage};
use crate::{DataDir, Error, SavedReport, Status};

type PollHook<G> = Box<dyn FnMut(&mut Connection<G>) + Send>;

/// A client's connection to one match. It is given the time, and does not block, except that its
/// end waits for a desync report that is still being saved.
///
/// Call [`poll`](Self::poll) whenever the [waker](Self::set_waker) is woken and by
/// [`next_deadline`](Self::next_deadline), or simply every frame. Dropping it leaves the match.
pub struct Connection<G: Game> {
    name: Name,
    /// It asked to be streamed, or the log has said why it is.
    expects_stream: bool,
    predictor: Predictor<G>,
    connector: Box<dyn Connector>,
    /// Both by local player.
    controls: Vec<Controls<G>>,
    seats: Vec<Seat>,
    poll_hooks: Vec<PollHook<G>>,
    bandwidth: Bandwidth,
    waker: Waker,
    stage: Stage,
    transport: Option<Transport>,
    last_poll: Duration,
    status: Status,
    reconnect_window: Duration,
    outage: Option<Outage>,
    /// Before the match starts there is nothing to lose, so any match in the room will do.
    played_match: Option<u64>,
    stats: ClientStats,
    events: VecDeque<ClientEvent<G::Outcome>>,
    reports: Reports,
    /// When the desync that is being healed was found.
    desynced_at: Option<Duration>,
}

impl<G: Game> Connection<G> {
    /// A connection that starts connecting at its first poll, and takes its inputs from
    /// [`submit`](Self::submit). It fails only if the game itself cannot be set up.
    pub fn new(
        game: Arc<G>,
        connector: impl Connector + 'static,
        key: PlayerKey,
        options: ClientOptions,
    ) -> Result<Self, Error> {
        Ok(Self {
            name: options.name().clone(),
            expects_stream: options.asks_for_stream(),
            controls: (0..options.local_player_count()).map(|_| Controls::player()).collect(),
            predictor: Predictor::new(game, key, options)?,
            connector: Box::new(connector),
            seats: Vec::new(),
            poll_hooks: Vec::new(),
            bandwidth: Bandwidth::default(),
            waker: Waker::noop().clone(),
            stage: Stage::Pausing { until: Duration::ZERO },
            transport: None,
            last_poll: Duration::ZERO,
            status: Status::Connecting,
            reconnect_window: DEFAULT_RECONNECT_WINDOW,
            outage: None,
            played_match: None,
            stats: ClientStats::default(),
            events: VecDeque::new(),
            reports: Reports::default(),
            desynced_at: None,
        })
    }

    /// Lets the game's bot play each local seat. Its choices come from `seed` and the seat's number.
    #[must_use]
    pub fn with_bot(mut self, seed: u64) -> Self {
        self.controls.fill_with(|| Controls::bot(seed));
        self
    }

    /// How long to go on trying after a lost link, in place of 45 seconds. Zero
    /// turns reconnecting off. The first connection always gets a single attempt.
    #[must_use]
    pub fn with_reconnect_window(mut self, window: Duration) -> Self {
        self.reconnect_window = window;
        self
    }

    /// Saves each desync report in this folder. Without one, reports are not saved. Nor are they in
    /// a web page, where `SavedReport::download` does that.
    #[must_use]
    pub fn with_data_dir(mut self, data_dir: DataDir) -> Self {
        self.reports.data_dir = Some(data_dir);
        self
    }

    /// Adds a callback for each desync report, once it is saved. Healing does not wait for it.
    ///
    /// It runs inside [`poll`](Self::poll) or [`leave`](Self::leave). On a connection's thread the
    /// lock is held then, so it must be brief, and must not use the connection.
    #[must_use]
    pub fn on_desync(mut self, callback: impl FnMut(&SavedReport) + Send + 'static) -> Self {
        self.reports.callbacks.push(Box::new(callback));
        self
    }

    /// Adds a hook that runs at the end of every [`poll`](Self::poll), for work that must not wait
    /// for a frame. The simulation still holds every tick that the poll confirmed.
    ///
    /// On a connection's thread the lock is held then, so it must be brief.
    #[must_use]
    #[doc(hidden)]
    pub fn on_poll(mut self, hook: impl FnMut(&mut Self) + Send + 'static) -> Self {
        self.poll_hooks.push(Box::new(hook));
        self
    }

    /// Sets the waker to wake when there is something for [`poll`](Self::poll) to do.
    pub fn set_waker(&mut self, waker: Waker) {
        match &mut self.stage {
            Stage::Linked(link) | Stage::Over(Some(link)) => link.set_waker(waker.clone()),
            // An attempt learns of the waker only when it is polled.
            _ => waker.wake_by_ref(),
        }
        self.waker = waker;
    }

    /// Gives a reading of the controls. Readings are folded together with
    /// [`Input::latch`](retick::Input::latch) until a tick takes them, and a tick with no new one
    /// uses [`Input::repeat`](retick::Input::repeat). A bot or a spectator ignores them. One
    /// that is [too long](retick::Input::MAX_BYTES) is dropped, with an error in the log.
    pub fn submit(&mut self, input: G::Input) {
        self.submit_for(0, input);
    }

    /// The same for one of the [local players](ClientOptions::local_players), counted from 0. A
    /// reading for a player that the connection does not have is ignored.
    pub fn submit_for(&mut self, player: usize, input: G::Input) {
        if let Some(controls) = self.controls.get_mut(player) {
            controls.submit(input, self.played_match.is_some());
        }
    }

    /// The next thing that happened. [`ClientEvent::Closed`] is the end of one link, and
    /// [`status`](Self::status) says whether another follows. Past 1,024, the oldest are dropped.
    pub fn poll_event(&mut self) -> Option<ClientEvent<G::Outcome>> {
        self.events.pop_front()
    }

    /// Gives up the seat. It changes nothing once the status is over.
    pub fn leave(&mut self) {
        self.end(Status::Left);
    }

    /// Whether the status is over and the relay has been told. That takes 3 seconds at most. If
    /// the process exits sooner, the relay has to wait for a time-out.
    pub fn is_closed(&self) -> bool {
        matches!(&self.stage, Stage::Over(link) if link.as_ref().is_none_or(|link| link.is_finished()))
    }

    /// Changes the input delay. The simulation eases into it, and still takes one input per tick.
    pub fn set_input_delay(&mut self, delay: InputDelay) {
        self.predictor.set_input_delay(delay);
    }

    /// Says that others are drawn `fraction` of a tick after `tick`. A streamed client puts how far
    /// that is behind each new input in its [`view_delay`](retick::Input::view_delay). A
    /// [bot](Self::with_bot) ignores it, since it aims at the view and not at the picture.
    pub fn set_drawn(&mut self, tick: Tick, fraction: f32) {
        if !self.controls.first().is_some_and(Controls::is_bot) {
            self.predictor.set_drawn(tick, fraction);
        }
    }

    /// Where it stands.
    pub fn status(&self) -> &Status {
        &self.status
    }

    /// What carries the link, or carried the last one. `None` until there has been a link.
    pub fn transport(&self) -> Option<Transport> {
        self.transport
    }

    /// The figures so far. They add up across reconnections.
    pub fn stats(&self) -> ClientStats {
        let mut stats = self.stats;
        if matches!(self.stage, Stage::Linked(_)) {
            stats.sent_bytes_per_second = self.bandwidth.sent_per_second;
            stats.received_bytes_per_second = self.bandwidth.received_per_second;
        }
        stats
    }

    /// The first 64 desync reports, oldest first. The list is complete once the status is over. The
    /// first few desyncs get one, and then one every few minutes.
    pub fn reports(&self) -> &[SavedReport] {
        &self.reports.delivered
    }

    /// The room's latest roster, if [asked for](ClientOptions::roster). It stays after the end.
    pub fn roster(&self) -> Option<&Roster> {
        self.predictor.roster()
    }

    /// The player's name.
    pub fn name(&self) -> &Name {
        &self.name
    }

    /// The first local player's seat. `None` for a spectator, and until admitted.
    pub fn seat(&self) -> Option<Seat> {
        self.stats.seat
    }

    /// The seat of each [local player](ClientOptions::local_players). Empty for a spectator, and
    /// until admitted.
    pub fn seats(&self) -> &[Seat] {
        &self.seats
    }

    /// The predicted world, once admitted. It stays after the connection has ended.
    pub fn simulation(&self) -> Option<&Simulation<G>> {
        self.predictor.simulation()
    }

    /// See [`Simulation::drain_touched`]. Until admitted, it leaves `touched` alone.
    pub fn drain_touched(&mut self, touched: &mut Touched) {
        self.predictor.drain_touched(touched);
    }

    /// The last tick that has run with the relay's inputs, or that of a streamed view's last update,
    /// once admitted. No rewind goes behind it; only a snapshot can.
    pub fn confirmed_tick(&self) -> Option<Tick> {
        self.predictor.confirmed_tick()
    }

    /// How far `now` is from the current tick to the next, from 0 to 1. Draw the previous tick's
    /// state blended this far towards the current one's. It stays at 1 while the world stands still.
    pub fn tick_fraction(&self, now: Duration) -> f32 {
        self.predictor.tick_fraction(now)
    }
}

impl<G: Game> Drop for Connection<G> {
    fn drop(&mut self) {
        self.leave();
    }
}

impl<G: Game> fmt::Debug for Connection<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Connection")
            .field("connector", &self.connector)
            .field("status", &self.status)
            .finish_non_exhaustive()
    }
}
