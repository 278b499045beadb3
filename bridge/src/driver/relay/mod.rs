//! A match through a relay.

mod private_room;
mod running;
mod start;
mod watch;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use retick::{Game, Tick};
use retick_connection::{ClientOptions, ClientStats, Connection, ConnectionThread, DataDir};
#[cfg(feature = "host")]
use retick_relay::{Relay, RelayOptions};
use retick_transport::memory::MemoryConnector;

use self::private_room::PrivateRoom;
use self::running::Running;
use self::start::Plan;
use crate::{
    Choice, ConnectionState, Driver, Frame, LocalInput, Notice, SessionError, SessionStatus,
};

/// Plays or watches through a relay, which may be its own. The connection has its own thread and
/// clock, so a slow frame or a hidden window makes no input late. In a browser it runs between
/// frames instead, on the page's timers.
///
/// Whatever goes wrong, from a mistyped address on, arrives as a [`SessionError`].
pub struct RelayDriver<G: Game> {
    /// Until the first frame.
    plan: Option<Plan<G>>,
    data_dir: Option<DataDir>,
    running: Option<Running<G>>,
    inputs: LocalInput<G>,
    choices: Vec<Choice<G>>,
    status: SessionStatus,
    notices: VecDeque<Notice<G>>,
}

impl<G: Game> RelayDriver<G> {
    /// Joins the relay at `address`, which is `host`, `host:port` or `[v6]:port`.
    pub fn join(game: G, address: impl ToString, options: ClientOptions) -> Self {
        let (address, options) = (address.to_string(), Box::new(options));
        Self::planned(Some(Plan::Join { game, address, options }))
    }

    /// As [`join`](Self::join), for a spectator.
    pub fn watch(game: G, address: impl ToString, options: ClientOptions) -> Self {
        Self::join(game, address, options.spectate(true))
    }

    /// Starts a relay that others can join, and plays on it. It starts once earlier sessions have
    /// let go of their ports, and [`SessionStatus::join_addresses`] then says where it is.
    #[cfg(feature = "host")]
    pub fn host(game: G, relay: RelayOptions, options: ClientOptions) -> Self {
        let game = Arc::new(game);
        let connect = start::in_process(game.clone(), options);
        Self::planned(Some(Plan::Host { game, relay: Box::new(relay), connect }))
    }

    /// As [`host`](Self::host), with the connection that `connect` makes once the relay runs.
    #[cfg(feature = "host")]
    pub fn host_with(
        game: Arc<G>,
        relay: RelayOptions,
        connect: impl FnOnce(&Relay) -> Result<Connection<G>, SessionError> + Send + Sync + 'static,
    ) -> Self {
        let connect: start::Connect<G> = Box::new(|relay, _| connect(relay));
        Self::planned(Some(Plan::Host { game, relay: Box::new(relay), connect }))
    }

    /// Plays in a room for this client alone, with the lobby and the bots that it asks for, on the
    /// connection that `connect` makes. It needs no relay, socket or thread, so it works in a
    /// browser too. Nothing is recorded.
    pub fn alone(
        game: Arc<G>,
        connect: impl FnOnce(MemoryConnector) -> Result<Connection<G>, SessionError>,
    ) -> Self {
        let mut driver = Self::planned(None);
        driver.begin(PrivateRoom::open(game).and_then(|(mut room, connector)| {
            Running::start(connect(connector)?.on_poll(move |_| room.poll()))
        }));
        driver
    }

    /// Starts a connection of your own making, which must not have been polled. The bridge takes
    /// its events and its touched set.
    pub fn new(connection: Connection<G>) -> Self {
        let mut driver = Self::planned(None);
        driver.begin(Running::start(connection));
        driver
    }

    /// As [`new`](Self::new), and keeps `relay` running for as long as this driver lives.
    #[cfg(feature = "host")]
    pub fn hosting(relay: Relay, connection: Connection<G>) -> Self {
        let mut driver = Self::planned(None);
        driver.begin(Running::start(connection).map(|running| running.hosting(relay)));
        driver
    }

    /// Where the player's key, the relays' pinned keys and desync reports are kept, in place of
    /// the platform's data folder. A host has a new player key each time unless given this.
    #[must_use]
    pub fn with_data_dir(self, data_dir: DataDir) -> Self {
        Self { data_dir: Some(data_dir), ..self }
    }

    /// The connection, once it has started.
    pub fn connection(&self) -> Option<&ConnectionThread<G>> {
        self.running.as_ref().map(Running::connection)
    }

    /// The embedded relay, once it has started.
    #[cfg(feature = "host")]
    pub fn relay(&self) -> Option<&Relay> {
        self.running.as_ref()?.relay()
    }

    fn planned(plan: Option<Plan<G>>) -> Self {
        Self {
            plan,
            data_dir: None,
            running: None,
            inputs: LocalInput::default(),
            choices: Vec::new(),
            status: ConnectionState::Connecting.into(),
            notices: VecDeque::new(),
        }
    }

    fn begin(&mut self, started: Result<Running<G>, SessionError>) {
        match started {
            Ok(running) => self.running = Some(running),
            Err(error) => {
                self.status = SessionStatus::new(ConnectionState::Failed, &error);
                self.notices.push_back(Notice::Error(error));
            }
        }
    }
}

impl<G: Game> Driver<G> for RelayDriver<G> {
    fn submit(&mut self, player: usize, input: G::Input) {
        if self.running.is_some() {
            self.inputs.submit_for(player, input);
        }
    }

    fn set_drawn(&mut self, tick: Tick, fraction: f32) {
        if let Some(connection) = self.connection() {
            connection.set_drawn(tick, fraction);
        }
    }

    fn choose(&mut self, choice: Choice<G>) {
        if !self.status.state.is_over() {
            self.choices.push(choice);
        }
    }

    fn frame(&mut self, _: Duration, show: &mut dyn FnMut(Frame<'_, G>)) {
        if let Some(plan) = self.plan.take() {
            let data_dir = self.data_dir.take();
            self.begin(plan.start(data_dir));
        }
        let Some(running) = &mut self.running else { return };
        let refused = self.choices.drain(..).filter_map(|choice| running.choose(choice).err());
        self.notices.extend(refused.map(|error| Notice::Error(error.into())));
        running.submit(self.inputs.take_all());
        self.status = running.frame(show, &mut self.notices);
    }

    fn poll_notice(&mut self) -> Option<Notice<G>> {
        self.notices.pop_front()
    }

    fn status(&self) -> SessionStatus {
        self.status.clone()
    }

    fn stats(&self) -> Option<ClientStats> {
        self.running.as_ref().map(Running::stats)
    }

    fn leave(&mut self) {
        if self.plan.take().is_some() {
            self.status = SessionStatus::new(ConnectionState::Ended, "left the match");
        }
        if let Some(connection) = self.connection() {
            connection.leave();
        }
    }

    fn awaits_predecessors(&self) -> bool {
        self.plan.as_ref().is_some_and(|plan| !matches!(plan, Plan::Join { .. }))
    }
}
