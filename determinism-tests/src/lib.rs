//! Retick's desync harness, for any [`Game`](retick::Game).
//!
//! A game checks in one line that it survives rollback:
//!
//! ```no_run
//! # fn with(my_game: impl retick::Game) {
//! retick_check::SyncTest::new(my_game).assert();
//! # }
//! ```
//!
//! | Check | Asks |
//! |---|---|
//! | [`SyncTest`] | does the game survive rollbacks, wrong guesses and snapshots? |
//! | [`Recording`], [`verify`], [`diff`] | does another machine, or a later build, play a match alike? |
//! | [`inspect`], [`repro`] | what is in a replay or a desync report, and whose side is this build on? |
//! | `SimTest` | does a match survive a bad network? |
//! | `Across` | do these machines agree, over a relay? |
//!
//! A game's own harness program, with the whole command line, is one call to [`run`]:
//!
//! ```no_run
//! # fn with(my_game: impl retick::Game) -> std::process::ExitCode {
//! retick_check::run(my_game)
//! # }
//! ```
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `net` | yes | `Across`; `play`, `across`, `load`, `ping` and `rooms`. Without it, nothing opens a socket |
//! | `sim` | yes | `SimTest` and `sim`, which need no network |
//! | `p2p` | yes | `play --peer`, over plain UDP |
//! | `webrtc` | no | `play --p2p`. It takes minutes to build |
//!
//! The other features only put Retick's bundled games into the `retick-check` program. To save
//! compiling those games, write `default-features = false, features = ["net", "sim"]`.

#[cfg(feature = "net")]
mod across;
mod bots;
mod cli;
mod files;
#[cfg(feature = "net")]
mod load;
mod plant;
#[cfg(feature = "sim")]
mod sim;
mod synctest;
mod wording;

#[cfg(feature = "net")]
pub use across::{Across, AcrossSummary, MachineResult, MachineVerdict};
pub use cli::{Program, run};
pub use files::{
    Deviation, Disagreement, FileError, FileErrorKind, Recording, RecordingSummary, diff, inspect,
    repro, verify,
};
pub use plant::{Fault, Planted};
#[cfg(feature = "net")]
pub use retick_connection::{Error as ConnectionError, Name};
#[cfg(feature = "sim")]
pub use sim::{SimFailure, SimFailureKind, SimSummary, SimTest};
pub use synctest::{SyncError, SyncMismatch, SyncMismatchKind, SyncMode, SyncSummary, SyncTest};
