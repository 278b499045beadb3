//! The rules of a 3D brawler for 2 to 8 fighters on a round stage.
//!
//! Y is up, the stage's top is at height 0, and lengths are in metres.
//!
//! ```
//! use retick::prelude::*;
//! use retick::{Simulation, TickInputs};
//! use retick_arena::{Arena, Config};
//!
//! let mut simulation = Simulation::new(Arena::default(), Setup::new(2, 7, Config::default()))?;
//! let mut rng = Rng::new(1);
//! while simulation.outcome().is_none() {
//!     let bots = Seat::all(2).map(|seat| Some(simulation.bot_input(seat, &mut rng)));
//!     simulation.step(&TickInputs::new(bots.collect()));
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod attack;
mod attendance;
mod bot;
mod controls;
mod event;
mod fighter;
mod game;
mod knockout;
mod movement;
mod phase;
mod pickup;
mod respawn;
mod tuning;
mod verdict;

pub use attack::{Attack, Stun};
pub use attendance::Away;
pub use controls::Controls;
pub use event::Event;
pub use fighter::{Body, Fighter, Health, Stocks};
pub use game::{Arena, Config};
pub use pickup::Pickup;
pub use respawn::{Invulnerable, Respawn};
pub use tuning::{AttackTuning, FighterTuning, PickupTuning, RoundTuning, StageTuning, Tuning};
pub use verdict::{Outcome, Verdict};
