//! Players push a ball through a stack of crates and a hanging gate, and into the goal, before the
//! time is up. It shows `retick-physics`, and one source gives both [`Tumble2d`] and [`Tumble3d`].
//!
//! Lengths are in metres. The lane runs along X, Y is up, and in 3D, Z goes across the lane.
//!
//! ```
//! use retick::prelude::*;
//! use retick::{Simulation, TickInputs};
//! use retick_tumble::{Config, Outcome, Tumble3d};
//!
//! let mut simulation = Simulation::new(Tumble3d, Setup::new(2, 7, Config::default()))?;
//! let mut rng = Rng::new(1);
//! while simulation.outcome().is_none() {
//!     let bots = Seat::all(2).map(|seat| Some(simulation.bot_input(seat, &mut rng)));
//!     simulation.step(&TickInputs::new(bots.collect()));
//! }
//! assert!(matches!(simulation.outcome(), Some(Outcome::Scored { .. })));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod config;
mod controls;
mod dim2;
mod dim3;
mod state;

pub use config::Config;
pub use controls::Controls;
pub use dim2::Tumble2d;
pub use dim3::Tumble3d;
pub use state::{Event, Outcome, Part, Progress};

/// The tick rate.
pub const TICKS_PER_SECOND: u32 = 60;
