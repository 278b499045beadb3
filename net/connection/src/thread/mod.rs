//! A connection that polls itself.

#[cfg(not(target_family = "wasm"))]
mod native;
#[cfg(target_family = "wasm")]
mod page;

use std::fmt;
use std::ops::Deref;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
#[cfg(not(target_family = "wasm"))]
use std::time::Instant;

use retick::ecs::Touched;
use retick::{Game, Tick};
use retick_protocol::{ChoiceError, ClientEvent, ClientStats, InputDelay, Lobby};
#[cfg(target_family = "wasm")]
use web_time::Instant;

#[cfg(not(target_family = "wasm"))]
use self::native::Runner;
#[cfg(target_family = "wasm")]
use self::page::Runner;
use crate::{Connection, Error, Status};

/// A [`Connection`] that polls itself on its own thread, so that a slow frame makes no input late.
///
/// Dropping it leaves the match, and blocks until the relay has heard. That takes a round trip or
/// two, and 3 seconds at most.
///
/// A web page has one thread. There it runs from the page's timers and the link's events, between
/// frames, and dropping it does not block.
#[must_use = "dropping it leaves the match"]
pub struct ConnectionThread<G: Game> {
    shared: Arc<Shared<G>>,
    runner: Runner,
}

struct Shared<G: Game> {
    connection: Mutex<Connection<G>>,
    /// Waits here for the next poll.
    drawn: Mutex<Option<(Tick, f32)>>,
    origin: Instant,
}

impl<G: Game> Connection<G> {
    /// Moves it to a thread of its own, with a clock of its own: do not poll it first.
    pub fn spawn(self) -> Result<ConnectionThread<G>, Error> {
        let (connection, drawn) = (Mutex::new(self), Mutex::default());
        let shared = Arc::new(Shared { connection, drawn, origin: Instant::now() });
        Ok(ConnectionThread { runner: Runner::start(&shared)?, shared })
    }
}

impl<G: Game> ConnectionThread<G> {
    /// Holds the connection still, at a whole and corrected tick. No input is sent meanwhile, so
    /// copy what you need and let go before drawing. The other methods here take the same lock.
    ///
    /// In a web page it first polls if that is due, since a frame holds the timers up.
    pub fn lock(&self) -> ConnectionGuard<'_, G> {
        #[cfg(target_family = "wasm")]
        self.poll();
        ConnectionGuard { connection: self.shared.lock(), origin: self.shared.origin }
    }

    /// See [`Connection::submit`].
    pub fn submit(&self, input: G::Input) {
        self.shared.lock().submit(input);
    }

    /// See [`Connection::submit_for`].
    pub fn submit_for(&self, player: usize, input: G::Input) {
        self.shared.lock().submit_for(player, input);
    }

    /// See [`Connection::set_drawn`]. It alone takes no part in the [lock](Self::lock), so it can
    /// be called with the guard in hand. The next input gets the latest value.
    pub fn set_drawn(&self, tick: Tick, fraction: f32) {
        *self.shared.drawn() = Some((tick, fraction));
    }

    /// Where the connection stands.
    pub fn status(&self) -> Status {
        self.shared.lock().status().clone()
    }

    /// The figures so far.
    pub fn stats(&self) -> ClientStats {
        self.shared.lock().stats()
    }

    /// A copy of [`Connection::lobby`].
    pub fn lobby(&self) -> Option<Lobby<G::Config, G::Loadout>> {
        self.shared.lock().lobby().cloned()
    }

    /// See [`Connection::set_loadout`].
    pub fn set_loadout(&self, loadout: &G::Loadout) -> Result<(), ChoiceError> {
        self.shared.lock().set_loadout(loadout)
    }

    /// See [`Connection::set_loadout_for`].
    pub fn set_loadout_for(&self, player: usize, loadout: &G::Loadout) -> Result<(), ChoiceError> {
        self.shared.lock().set_loadout_for(player, loadout)
    }

    /// See [`Connection::set_config`].
    pub fn set_config(&self, config: &G::Config) -> Result<(), ChoiceError> {
        self.shared.lock().set_config(config)
    }

    /// See [`Connection::set_ready`].
    pub fn set_ready(&self, is_ready: bool) {
        self.shared.lock().set_ready(is_ready);
    }

    /// See [`Connection::start_now`].
    pub fn start_now(&self) {
        self.shared.lock().start_now();
    }

    /// Gives up the seat without waiting for the relay. The last state and the figures can still be
    /// read.
    pub fn leave(&self) {
        self.shared.lock().leave();
        self.runner.wake();
    }
}

impl<G: Game> Drop for ConnectionThread<G> {
    fn drop(&mut self) {
        self.leave();
    }
}

impl<G: Game> fmt::Debug for ConnectionThread<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ConnectionThread").finish_non_exhaustive()
    }
}

impl<G: Game> Shared<G> {
    /// A reader that panics with the guard has changed nothing, so the poison means nothing.
    fn lock(&self) -> MutexGuard<'_, Connection<G>> {
        self.connection.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn drawn(&self) -> MutexGuard<'_, Option<(Tick, f32)>> {
        self.drawn.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn poll(&self, connection: &mut Connection<G>, now: Duration) {
        if let Some((tick, fraction)) = self.drawn().take() {
            connection.set_drawn(tick, fraction);
        }
        connection.poll(now);
    }
}

/// Brief access to a [`ConnectionThread`]'s connection. It dereferences to the [`Connection`].
pub struct ConnectionGuard<'a, G: Game> {
    connection: MutexGuard<'a, Connection<G>>,
    origin: Instant,
}

impl<G: Game> ConnectionGuard<'_, G> {
    /// See [`Connection::drain_touched`].
    pub fn drain_touched(&mut self, touched: &mut Touched) {
        self.connection.drain_touched(touched);
    }

    /// See [`Connection::poll_event`].
    pub fn poll_event(&mut self) -> Option<ClientEvent<G::Outcome>> {
        self.connection.poll_event()
    }

    /// See [`Connection::set_input_delay`].
    pub fn set_input_delay(&mut self, delay: InputDelay) {
        self.connection.set_input_delay(delay);
    }

    /// [`Connection::tick_fraction`] at this moment.
    pub fn tick_fraction(&self) -> f32 {
        self.connection.tick_fraction(self.origin.elapsed())
    }
}

impl<G: Game> Deref for ConnectionGuard<'_, G> {
    type Target = Connection<G>;

    fn deref(&self) -> &Connection<G> {
        &self.connection
    }
}

impl<G: Game> fmt::Debug for ConnectionGuard<'_, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.connection.fmt(f)
    }
}
