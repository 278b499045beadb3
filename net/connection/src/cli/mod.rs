//! The flags, the JSON summary and the exit codes that all networked clients share.
//!
//! ```no_run
//! use std::{sync::Arc, time::Duration};
//! use retick_connection::cli::{Args, Exit, Summary};
//!
//! # fn with<G: retick::Game>(game: G, args: Args) -> Result<Exit, retick_connection::Error> {
//! let Some(connector) = args.connector::<G>()? else { return Ok(Exit::Usage) };
//! let stop_at = retick::Tick(600);
//! let connection = args.connection(Arc::new(game), connector, |options| options.stop_at(stop_at))?;
//! let thread = connection.with_bot(7).spawn()?;
//! thread.wait_until_over(Duration::MAX);
//! let connection = thread.lock();
//! println!("{}", Summary::of(&connection));
//! Ok(Exit::of(&connection))
//! # }
//! ```

#[cfg(not(target_family = "wasm"))]
mod args;
mod exit;
#[cfg(not(target_family = "wasm"))]
mod flags;
#[cfg(not(target_family = "wasm"))]
mod route;
mod summary;

#[cfg(not(target_family = "wasm"))]
pub use args::Args;
#[cfg(not(target_family = "wasm"))]
pub use clap;
pub use exit::Exit;
#[cfg(not(target_family = "wasm"))]
pub use route::RouteArgs;
#[doc(hidden)]
pub use summary::ReportSummary;
pub use summary::Summary;
