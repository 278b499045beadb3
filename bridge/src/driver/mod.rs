//! What runs the simulation that the bridge shows.

mod backlog;
mod frame;
mod local;
#[cfg(feature = "p2p")]
mod p2p;
mod pacer;
mod relay;
mod replay;
mod results;

use std::any::Any;
use std::time::Duration;

pub use backlog::Backlog;
pub use frame::Frame;
pub use local::LocalDriver;
#[cfg(feature = "p2p")]
pub use p2p::{
    GgrsBridgePlugin, GgrsDriver, PeerDriver, PeerPlugin, StepSimulation, SyncTestDriver,
};
pub use relay::RelayDriver;
pub use replay::ReplayDriver;
use retick::{Game, Tick};
use retick_connection::{ClientStats, Lobby, SavedReport};

use crate::{Choice, ConnectionState, SessionError, SessionStatus};

/// Owns a simulation, and decides when it steps and rewinds.
///
/// In each Bevy frame it is given the input and the choices, is asked for a [`frame`](Self::frame),
/// and then for its notices, status and figures. None of these may block. Dropping it may, since
/// that happens on another thread, except in a browser.
pub trait Driver<G: Game>: Any + Send + Sync {
    /// Takes a reading of a local player's controls, to be latched until a tick uses it.
    fn submit(&mut self, player: usize, input: G::Input) {
        let _ = (player, input);
    }

    /// Takes the moment at which a streamed client's last frame drew what it does not predict:
    /// `fraction` of the way from `tick` to the next. It comes before the readings that the player
    /// made while looking at that frame.
    fn set_drawn(&mut self, tick: Tick, fraction: f32) {
        let _ = (tick, fraction);
    }

    /// Takes a choice made on the [`MatchLobby`](crate::MatchLobby).
    fn choose(&mut self, choice: Choice<G>) {
        let _ = choice;
    }

    /// Called with the real time since the last call. Calls `show` once if there is a simulation
    /// to show. Otherwise the last picture stays.
    fn frame(&mut self, elapsed: Duration, show: &mut dyn FnMut(Frame<'_, G>));

    /// The next thing to tell the app. Called until it gives none.
    fn poll_notice(&mut self) -> Option<Notice<G>> {
        None
    }

    /// Where it stands.
    fn status(&self) -> SessionStatus {
        ConnectionState::Playing.into()
    }

    /// The network's figures, if it has a network.
    fn stats(&self) -> Option<ClientStats> {
        None
    }

    /// Stops for good, and keeps the last state. It may be called more than once.
    fn leave(&mut self) {}

    /// Whether its frames must wait until all earlier drivers have been dropped, because it needs a
    /// port or a file that one of them may hold.
    fn awaits_predecessors(&self) -> bool {
        false
    }
}

/// What a [`Driver`] tells the app.
#[non_exhaustive]
pub enum Notice<G: Game> {
    /// Becomes a [`SessionError`] message.
    Error(SessionError),
    /// Becomes a [`RoundEnded`](crate::RoundEnded) message.
    RoundEnded {
        /// Which round, counted from 1.
        round: u32,
        /// The first tick with the outcome, which is confirmed.
        tick: Tick,
        /// The result.
        outcome: G::Outcome,
    },
    /// Becomes a [`Rewound`](crate::Rewound) message.
    Rewound {
        /// The tick that the simulation had reached.
        from: Tick,
        /// The last tick that was kept.
        to: Tick,
    },
    /// Becomes a [`DesyncReported`](crate::DesyncReported) message.
    Desync(Box<SavedReport>),
    /// Goes into the [`MatchLobby`](crate::MatchLobby).
    Lobby(Box<Lobby<G::Config, G::Loadout>>),
}
