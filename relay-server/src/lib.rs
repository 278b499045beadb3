//! Retick's relay: it owns the clock, steps its own copy of each match, and sends every player the
//! confirmed inputs and each tick's CRC. It is generic over [`Game`](retick::Game).
//!
//! A game's own relay program, with the whole command line, is one call to [`run`]:
//!
//! ```no_run
//! # use retick::prelude::*;
//! # fn main() {}
//! # fn with(my_game: impl Game) -> std::process::ExitCode {
//! retick_relay::run(my_game)
//! # }
//! ```
//!
//! A game that lets a player host starts a [`Relay`] on background threads instead:
//!
//! ```no_run
//! use retick_relay::{Relay, RelayOptions};
//!
//! # fn with(my_game: impl retick::Game) -> Result<(), retick_relay::StartError> {
//! let relay = Relay::start(my_game, RelayOptions::new().max_players(4))?;
//! for address in relay.join_addresses() {
//!     println!("friends can join at {address}");
//! }
//! let connector = relay.connector(); // for the hosting player
//! drop(relay); // tells every client, and frees the port
//! # Ok(())
//! # }
//! ```
//!
//! The first client to name a room creates it, and its request says how many seats there are and
//! how many of them the relay's bots fill. So a hosting player asks for bots when it connects.
//!
//! Each match is recorded to `replays/` in the data folder, and each desync report is saved in
//! `reports/`. The library logs through [`tracing`].
//!
//! The crate's features only put Retick's bundled games into the `retick-relay` program. The library
//! is the same without them, and `default-features = false` saves compiling those games.

mod addresses;
mod admission;
mod cli;
mod limits;
mod metrics;
mod options;
mod ports;
mod relay;
#[cfg(test)]
mod samples;
mod service;
mod storage;
mod web;

pub use cli::{Program, run};
pub use limits::RelayLimits;
pub use options::RelayOptions;
pub use relay::{Relay, StartError};
pub use retick_connection::{Address, Fingerprint, Password, TokenVerifier};
pub use retick_transport::memory::MemoryConnector;
pub use retick_transport::quic::{BindError, CertificateError, KeyError};
pub use retick_transport::{OriginError, Origins};
pub use service::{RelayHandle, RelayStatus};
