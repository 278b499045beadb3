//! The rules of a top-down shooter for up to 64 hunters, each of whom is sent only what it sees.
//!
//! Lengths are in metres, and the middle of the map is the origin. Each mechanic has a file,
//! `game.rs` lists the systems of a tick in order, and `view.rs` says who is sent what. Begin at
//! [`Hunt`]. These pages show what it takes to host, play and draw a match.
//!
//! ```
//! use retick::prelude::*;
//! use retick::{Simulation, TickInputs};
//! use retick_hunt::{Config, Hunt};
//!
//! let mut simulation = Simulation::new(Hunt, Setup::new(4, 7, Config::default().with_goal(1)))?;
//! let mut rng = Rng::new(1);
//! while simulation.outcome().is_none() {
//!     let bots = Seat::all(4).map(|seat| Some(simulation.bot_input(seat, &mut rng)));
//!     simulation.step(&TickInputs::new(bots.collect()));
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bot;
mod bow;
mod config;
mod controls;
mod cover;
mod event;
mod game;
mod health;
mod hunter;
mod loot;
mod map;
mod movement;
mod rifle;
mod score;
mod view;

pub use bow::{Arrow, Quiver};
pub use config::Config;
pub use controls::Controls;
pub use event::Event;
pub use game::Hunt;
pub use health::{Down, Health};
pub use hunter::Hunter;
pub use map::Scenery;
pub use movement::{Aim, Position};
pub use rifle::{Magazine, Rifle};
pub use score::{Outcome, Scores};
#[doc(hidden)]
pub use {
    cover::Concealed,
    game::TICKS_PER_SECOND,
    loot::{Empty, Loot},
    map::Map,
};
