//! A Retick client's live connection to a relay.
//!
//! A Bevy game gets this through `retick-bridge`. Use it directly for another engine, a bot or a
//! tool, and for a matchmaking service, which mints tokens with a [`TokenSigner`].
//!
//! Begin with a [`Connection`]. It predicts, rolls back, checks every tick, and reconnects when its
//! link is lost. It never blocks: call [`poll`](Connection::poll) from your own loop, or
//! [`spawn`](Connection::spawn) it on a thread, where a slow frame makes no input late.
//!
//! ```no_run
//! use std::sync::Arc;
//! use retick::{Game, Input, ecs::Touched};
//! use retick_connection::{ClientOptions, Connection, DataDir, Name};
//!
//! # fn with<G: Game>(game: G) -> Result<(), Box<dyn std::error::Error>> {
//! let data_dir = DataDir::of::<G>()?;
//! let connector = data_dir.connector("localhost".parse()?);
//! let options = ClientOptions::new(Name::new("ada")?);
//! let thread = Connection::new(Arc::new(game), connector, data_dir.player_key()?, options)?
//!     .with_data_dir(data_dir)
//!     .on_desync(|saved| eprintln!("please send us {:?}", saved.path))
//!     .spawn()?;
//!
//! let mut touched = Touched::default();
//! while !thread.status().is_over() {
//!     thread.submit(G::Input::neutral());
//!     let mut connection = thread.lock();
//!     touched.clear();
//!     connection.drain_touched(&mut touched);
//!     // Copy what changed out of `connection.simulation()`.
//!     drop(connection);
//!     // Draw.
//! }
//! # Ok(())
//! # }
//! ```
//!
//! An [`Enquiry`] lists a relay's rooms without joining one. For a web page, see [`browser`].
//!
//! Any [`Connector`] will do, such as an embedded relay's in-memory one. The `cli` feature adds
//! the flags, the JSON summary and the exit codes that all networked clients share. The crate logs
//! through [`tracing`].

mod bandwidth;
pub mod browser;
#[cfg(feature = "cli")]
pub mod cli;
mod connection;
mod controls;
#[cfg(not(target_family = "wasm"))]
mod data_dir;
mod enquiry;
mod error;
#[cfg(not(target_family = "wasm"))]
mod files;
#[cfg(not(target_family = "wasm"))]
mod key_file;
#[cfg(any(target_family = "wasm", test))]
mod page_secret;
mod readings;
mod reports;
mod retry;
#[cfg(not(target_family = "wasm"))]
mod route;
#[cfg(all(test, not(target_family = "wasm")))]
mod samples;
mod secret;
mod status;
mod thread;
mod wire;

/// For Retick's other crates. It is no promise.
#[doc(hidden)]
pub mod __private {
    pub use crate::controls::Controls;
    pub use crate::readings::Readings;
    pub use crate::wire::{receive, send};
}

#[cfg(target_family = "wasm")]
pub use browser::storage::DataDir;
pub use connection::Connection;
#[cfg(not(target_family = "wasm"))]
pub use data_dir::DataDir;
pub use enquiry::{Answer, Enquiry};
pub use error::{Error, KeyChange};
#[cfg(not(target_family = "wasm"))]
#[doc(hidden)]
pub use files::{MAX_REPORT_FILES, MAX_REPORT_FOLDER_BYTES};
pub use reports::SavedReport;
pub use retick_protocol::admission::{
    Claims, Password, RelayInfo, RoomPhase, RoomSummary, Token, TokenError, TokenSigner,
    TokenVerifier, VerifierError,
};
pub use retick_protocol::limits::MAX_LOCAL_PLAYERS;
pub use retick_protocol::{
    Checkpoint, ChoiceError, ClientEvent, ClientOptions, ClientStats, CloseKind, CloseReason,
    Desync, InputDelay, Lobby, LobbySeat, Machine, MatchId, Member, Mode, Name, NameError,
    PlayerKey, PublicKey, RoomRequest, Roster, RoundResult, SnapshotCause,
};
#[cfg(not(target_family = "wasm"))]
pub use retick_transport::quic::{Conditions, ConditionsError, PinError, PinStore, Trust};
pub use retick_transport::{
    Address, AddressError, ConnectError, Connector, DEFAULT_PORT, Fingerprint, FingerprintError,
    Limits, Transport,
};

#[cfg(not(target_family = "wasm"))]
pub use route::Route;
pub use secret::guest;
pub use status::Status;
pub use thread::{ConnectionGuard, ConnectionThread};

#[cfg(all(doctest, feature = "cli"))]
#[doc = include_str!("../../../docs/clients.md")]
struct Manual;
