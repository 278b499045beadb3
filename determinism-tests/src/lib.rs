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
//! Its own harness program, with the whole command line, is one call to [`run`]:
//!
//! ```no_run
//! # fn with(my_game: impl retick::Game) -> std::process::ExitCode {
//! retick_check::run(my_game)
//! # }
//! ```
//!
//! | Feature | Adds |
//! |---|---|
//! | `net` | the `play` subcommand. Without it, no network crate is built |
//! | `arena` | the `retick-check` program, for the bundled game |

mod cli;
mod plant;
mod synctest;

pub use cli::{Program, run};
pub use plant::{Fault, Planted};
pub use synctest::{Mismatch, MismatchKind, SyncError, SyncSummary, SyncTest};
