//! A relay and its clients on a seeded network in virtual time.
//!
//! The clock jumps from one event to the next, so a minute of play takes a fraction of a second,
//! and one seed always gives the same match.
//!
//! ```
//! use std::time::Duration;
//!
//! use retick::{Game, Tick};
//! use retick_protocol::rig::{Conditions, Rig};
//! use retick_protocol::{ClientOptions, Name};
//!
//! fn stays_in_sync<G: Game>(game: G) -> Result<bool, Box<dyn std::error::Error>> {
//!     let mut rig = Rig::new(game, 7)?;
//!     let link = Conditions::default().rtt_ms(150).jitter_ms(20).loss_percent(5.0);
//!     let ada = rig.add(ClientOptions::new(Name::new("ada")?).stop_at(Tick(600)), link);
//!     let bob = rig.add(ClientOptions::new(Name::new("bob")?).stop_at(Tick(600)), link);
//!     rig.run_until(Duration::from_secs(30), Rig::is_over)?;
//!     let stats = [ada, bob].map(|id| rig[id].predictor().stats());
//!     Ok(stats.iter().all(|stats| stats.checked_ticks == 600 && stats.desyncs == 0))
//! }
//! ```

mod audit;
mod client;
mod disk;
mod network;
mod relay;
mod restart;
mod views;

use std::ops::{Index, IndexMut};
use std::sync::Arc;
use std::time::Duration;

use retick::math::Rng;
use retick::{Game, Identity, SetupError, Tick};

pub use self::audit::{ViewAudit, ViewFault};
pub use self::client::Client;
pub use self::disk::NotResumed;
pub use self::network::{Conditions, Direction, Traffic};
use self::relay::{FINGERPRINT, Relay};
use crate::{
    ClientOptions, CloseKind, CloseReason, ConnectionId, Name, PlayerKey, Predictor, Room,
    RoomEvent, RoomOptions, Transmit,
};

/// More steps than this at one instant are a busy loop.
const MAX_STEPS_PER_INSTANT: u32 = 1000;

/// Indexes a [`Rig`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClientId(usize);

/// What [`Rig::run_until`] waited for did not happen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the condition did not hold within {0:?} of virtual time")]
pub struct NotReached(Duration);

/// A relay with one room, and clients that all meet there. Once the room is empty, the next client
/// creates a new one.
pub struct Rig<G: Game> {
    now: Duration,
    steps_at_now: u32,
    rng: Rng,
    relay: Relay<G>,
    clients: Vec<Client<G>>,
    connections: u64,
}

impl<G: Game> Rig<G> {
    /// A relay with no clients. `seed` decides everything that is random.
    pub fn new(game: G, seed: u64) -> Result<Self, SetupError> {
        Self::sharing(Arc::new(game), seed)
    }

    /// [`new`](Self::new), for a game that several rigs share.
    pub fn sharing(game: Arc<G>, seed: u64) -> Result<Self, SetupError> {
        let mut rng = Rng::new(seed);
        let identity = Identity::of(&game)?;
        let relay = Relay::new(game, identity, rng.fork());
        Ok(Self {
            now: Duration::ZERO,
            steps_at_now: 0,
            rng,
            relay,
            clients: Vec::new(),
            connections: 0,
        })
    }

    /// The key that [`add`](Self::add) gives to a client of this name.
    pub fn key_of(name: &Name) -> PlayerKey {
        let seed =
            name.as_str().bytes().fold(0, |seed, byte| Rng::new(seed ^ u64::from(byte)).next_u64());
        PlayerKey::from_secret(random_bytes(&mut Rng::new(seed)))
    }

    /// Connects a client of the relay's game, played by the game's bot.
    pub fn add(&mut self, options: ClientOptions, conditions: Conditions) -> ClientId {
        let (game, key) = (self.relay.game.clone(), Self::key_of(options.name()));
        let predictor = Predictor::new(game, key, options).expect("the relay set this game up");
        self.add_predictor(predictor, conditions)
    }

    /// Connects a client with a game or a key of its own.
    pub fn add_predictor(&mut self, predictor: Predictor<G>, conditions: Conditions) -> ClientId {
        self.clients.push(Client::new(predictor, conditions, self.rng.fork()));
        let id = ClientId(self.clients.len() - 1);
        if self.relay.truths.is_some() {
            self[id].predictor.keep_applied_views();
        }
        self.reconnect(id);
        id
    }

    /// Gives a client a new link. The relay is not told that the old one is gone.
    pub fn reconnect(&mut self, id: ClientId) {
        self.connections += 1;
        let client = &mut self.clients[id.0];
        self.relay.forget_truths(client.connection);
        client.connection = ConnectionId(self.connections);
        client.pipes.iter_mut().for_each(|pipe| pipe.clear());
        client.predictor.handle_connected(client.clock(self.now), FINGERPRINT);
        self.relay.accept(self.now, client.connection);
    }

    /// Stops a client's process without a word to the relay.
    pub fn kill(&mut self, id: ClientId) {
        self[id].predictor.handle_closed(CloseReason::new(CloseKind::LinkLost));
    }

    /// [`kill`](Self::kill), and whatever is on its way is lost too.
    pub fn crash(&mut self, id: ClientId) {
        self.kill(id);
        self[id].pipes.iter_mut().for_each(|pipe| pipe.clear());
    }

    /// Fails a client's link, in a way that both ends notice at once.
    pub fn break_link(&mut self, id: ClientId) {
        self.kill(id);
        let lost = Transmit::Close(CloseReason::new(CloseKind::LinkLost));
        self.relay.receive(self.now, self.clients[id.0].connection, lost);
    }

    /// Sends something on a client's link, as if that direction's sender had.
    pub fn inject(&mut self, id: ClientId, direction: Direction, transmit: Transmit) {
        self.clients[id.0].pipes[direction as usize].send(self.now, transmit);
    }

    /// The options of the next room that is created.
    pub fn set_room_options(&mut self, options: RoomOptions) {
        self.relay.next_options = Some(options);
    }

    /// Passes the options of every room through `configure`, also those of a room that is resumed.
    pub fn configure_rooms(&mut self, configure: impl Fn(RoomOptions) -> RoomOptions + 'static) {
        self.relay.configure = Box::new(configure);
    }

    /// Freezes the relay for a while. What arrives meanwhile waits.
    pub fn pause_relay(&mut self, pause: Duration) {
        self.relay.paused_until = self.now + pause;
    }

    /// The virtual time, which is also the relay's clock.
    pub fn now(&self) -> Duration {
        self.now
    }

    /// The room, once a client has created it.
    pub fn room(&self) -> Option<&Room<G>> {
        self.relay.room.as_ref()
    }

    /// Every event so far, of this room and earlier ones.
    pub fn room_events(&self) -> &[RoomEvent<G::Outcome>] {
        &self.relay.events
    }

    /// The room's CRC of any tick that it has closed.
    pub fn relay_crc(&self, tick: Tick) -> Option<u32> {
        self.relay.crcs.get(&tick).copied()
    }

    /// How many ticks the match has run. Those that a restart lost do not count.
    pub fn closed_ticks(&self) -> u64 {
        self.relay.crcs.len().saturating_sub(1) as u64
    }

    /// Whether every client has finished or is closed.
    pub fn is_over(&self) -> bool {
        self.clients.iter().all(|client| client.predictor.status().is_over())
    }

    /// Lets virtual time pass.
    ///
    /// # Panics
    /// If a state machine keeps asking to be polled while no time passes.
    pub fn run_for(&mut self, duration: Duration) {
        let end = self.now + duration;
        while self.step(end) {}
    }

    /// Runs until `condition` holds, for at most `limit`. It is asked after every event, and each
    /// end is polled at most once in between.
    ///
    /// # Panics
    /// As [`run_for`](Self::run_for).
    pub fn run_until(
        &mut self,
        limit: Duration,
        mut condition: impl FnMut(&Self) -> bool,
    ) -> Result<(), NotReached> {
        let end = self.now + limit;
        while !condition(self) {
            if !self.step(end) {
                return Err(NotReached(limit));
            }
        }
        Ok(())
    }

    /// Goes to the next event, or to `end` if there is none before it.
    fn step(&mut self, end: Duration) -> bool {
        let now = self.now;
        self.clients.iter_mut().for_each(|client| client.flush(now));
        let uplinks = self.clients.iter().map(|client| &client.pipes[Direction::Up as usize]);
        let for_relay =
            uplinks.filter_map(|pipe| pipe.next_arrival()).chain(self.relay.next_deadline());
        let relay_wakes = for_relay.min().map(|wakes| wakes.max(self.relay.paused_until));
        let next = self.clients.iter().filter_map(Client::next_wake).chain(relay_wakes).min();
        let Some(next) = next.filter(|&next| next <= end) else {
            (self.now, self.steps_at_now) = (end, 0);
            return false;
        };
        self.steps_at_now = if next > now { 0 } else { self.steps_at_now + 1 };
        assert!(self.steps_at_now < MAX_STEPS_PER_INSTANT, "busy loop at {now:?}");
        self.now = next.max(now);

        if relay_wakes.is_some_and(|wakes| wakes <= self.now) {
            self.run_relay();
        }
        for client in &mut self.clients {
            if client.next_wake().is_some_and(|wakes| wakes <= self.now) {
                let known_events = client.events().len();
                client.run(self.now);
                self.relay.audit(client, known_events);
            }
        }
        true
    }

    fn run_relay(&mut self) {
        for client in &mut self.clients {
            while let Some(transmit) = client.pipes[Direction::Up as usize].receive(self.now) {
                self.relay.receive(self.now, client.connection, transmit);
            }
        }
        self.relay.poll(self.now);
        self.deliver();
    }

    fn deliver(&mut self) {
        for (connection, transmit) in self.relay.transmits.drain(..) {
            let is_listening = |client: &&mut Client<G>| {
                client.connection == connection && !client.predictor.status().is_over()
            };
            if let Some(client) = self.clients.iter_mut().find(is_listening) {
                client.send(self.now, Direction::Down, transmit);
            }
        }
    }
}

impl<G: Game> Index<ClientId> for Rig<G> {
    type Output = Client<G>;

    fn index(&self, id: ClientId) -> &Client<G> {
        &self.clients[id.0]
    }
}

impl<G: Game> IndexMut<ClientId> for Rig<G> {
    fn index_mut(&mut self, id: ClientId) -> &mut Client<G> {
        &mut self.clients[id.0]
    }
}

fn random_bytes<const N: usize>(rng: &mut Rng) -> [u8; N] {
    std::array::from_fn(|_| rng.next_u32() as u8)
}
