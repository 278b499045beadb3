//! The rules of a 3D brawler for 2 to 8 fighters.
//!
//! Y is up, a stage's main floor is at height 0, and lengths are in metres. Each mechanic has a
//! file, `game.rs` lists the systems of a tick in order, and the numbers are in [`Data`].
//!
//! Begin at [`Arena`]. These pages show what it takes to host, play and score a match. The details
//! that only the bundled client draws are left out, since they change with the rules.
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

mod action;
mod aim;
mod assets;
mod attendance;
mod blow;
mod bomb;
mod bot;
mod combo;
mod config;
mod controls;
mod crowd;
mod dash;
mod data;
mod event;
mod fighter;
mod game;
mod grab;
mod guard;
mod hazard;
mod heavy;
mod hitbox;
mod intent;
mod item;
mod item_use;
mod jump;
mod knockout;
mod loadout;
mod movement;
mod moves;
mod phase;
mod pickup;
mod projectile;
mod respawn;
mod score;
mod seats;
mod special;
mod streaming;
mod strike;
mod surface;
mod terrain;
mod ultimate;
mod verdict;

pub use assets::AssetError;
pub use blow::Cause;
pub use config::{Config, Rule};
pub use controls::{Button, Controls};
pub use data::{CharacterId, Data, EquipmentId, Id, ItemId, MoveId, StageId, StyleId};
pub use event::Event;
pub use fighter::{Body, Fighter, Health, Stocks};
pub use game::{Arena, MAX_FIGHTERS};
pub use loadout::Loadout;
pub use moves::{PartId, Slot};
pub use score::Score;
pub use seats::Seats;
pub use verdict::{Outcome, Standing};
#[doc(hidden)]
pub use {
    action::{Action, Activity},
    attendance::Away,
    bomb::Fuse,
    data::*,
    game::TICKS_PER_SECOND,
    guard::Stamina,
    hazard::{Hazard, HazardState},
    hitbox::{Hitbox, HitboxKind, hitboxes},
    item::{Carrying, Item, ItemState, MAX_ITEMS},
    moves::{MovePhase, Performance},
    phase::Phase,
    projectile::Projectile,
    respawn::{Invulnerable, Respawn},
    special::Cooldown,
    surface::Surface,
    ultimate::Meter,
};
