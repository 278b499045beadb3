//! The one crate that a Retick game depends on.
//!
//! A game implements [`Game`]. [`Simulation`] steps it with everyone's inputs, rewinds it, and
//! gives the CRC and the events of each tick. Nothing here touches a clock, a socket or the
//! operating system's randomness.
//!
//! Begin with `use retick::prelude::*` and the example below. [`ecs`] has the syntax of systems, and
//! [`math`] the numbers that are the same everywhere. The other crates each take a `Game`:
//!
//! | Crate | Gives |
//! |---|---|
//! | `retick-bridge` | a view in Bevy, offline or online |
//! | `retick-connection` | a live match, for any other engine |
//! | `retick-relay` | the server |
//! | `retick-check` | determinism tests, and the tools that read replays and desync reports |
//!
//! In all of them, an item that these pages do not show is no promise: it is public only for the
//! other crates of the same release.
//!
//! ```
//! use retick::prelude::*;
//! use retick::{Setup, Simulation, TickInputs};
//!
//! #[derive(State, Clone, Debug, Default, PartialEq)]
//! struct Pull { held: bool }
//!
//! impl Input for Pull {
//!     fn neutral() -> Self { Self::default() }
//!     fn repeat(previous: &Self) -> Self { previous.clone() }
//! }
//!
//! #[derive(Resource, Clone, Default)]
//! struct Rope { offset: i32 }
//!
//! system! {
//!     Tug {
//!         query! {
//!             fn tug(inputs: Res<Inputs<Pull>>, rope: &mut ResMut<Rope>) {
//!                 rope.offset += i32::from(inputs.get(Seat::new(1)).held);
//!                 rope.offset -= i32::from(inputs.get(Seat::new(0)).held);
//!             }
//!         }
//!     }
//! }
//!
//! struct TugOfWar;
//!
//! impl Game for TugOfWar {
//!     const NAME: &'static str = "tug-of-war";
//!     type Input = Pull;
//!     type Config = ();
//!     type Loadout = ();
//!     type Event = ();
//!     type Outcome = Seat;
//!
//!     fn register(&self, world: &mut World) { world.add_system::<Tug>(); }
//!     fn setup(&self, world: &mut World, _: &Setup<()>) { world.set_resource(Rope::default()); }
//!     fn outcome(&self, world: &World) -> Option<Seat> {
//!         let offset = world.resource::<Rope>()?.offset;
//!         (offset != 0).then(|| Seat::new(u8::from(offset > 0)))
//!     }
//! }
//!
//! let mut simulation = Simulation::new(TugOfWar, Setup::new(2, 7, ()))?;
//! let start = simulation.tick();
//! simulation.step(&TickInputs::new(vec![None, Some(Pull { held: true })]));
//! assert_eq!(simulation.outcome(), Some(Seat::new(1)));
//! simulation.rewind(start)?;
//! assert_eq!(simulation.outcome(), None);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[doc(hidden)]
pub mod bits;
mod build_info;
pub mod desync;
mod game;
mod identity;
mod input;
mod key;
mod loadout;
pub mod replay;
mod sample;
mod saved;
mod seat;
mod simulation;
pub mod stream;
mod text;

pub use build_info::Build;
pub use game::{Game, Round, Setup};
pub use identity::{Identity, IdentityDifference, Tuning};
pub use input::{Input, InputTooLong, Inputs, TickInputs};
pub use key::{EventKey, SpawnKey};
pub use loadout::Loadouts;
pub use retick_math as math;
pub use rollback_ecs::Tick;
pub use saved::LoadError;
pub use seat::{MAX_SEATS, Seat};
pub use simulation::{SetupError, Simulation, SimulationBuilder};

/// All of `rollback_ecs`, with macros that work in a crate that depends on `retick` alone.
pub mod ecs {
    pub use rollback_ecs::*;
    pub use rollback_ecs_macros::{
        RetickComponent as Component, RetickResource as Resource, RetickState as State,
        retick_group as group, retick_query as query, retick_system as system,
    };
}

/// What a game's rules need.
pub mod prelude {
    pub use crate::ecs::{
        Commands, Component, Edit, Emit, Entity, Lookup, LookupMut, Res, ResMut, Resource, State,
        Tick, View, ViewMut, World, group, query, system,
    };
    pub use crate::math::{Fixed, Rng, Vec2, Vec3};
    pub use crate::stream::Streaming;
    pub use crate::{EventKey, Game, Input, Inputs, Loadouts, Round, Seat, Setup, SpawnKey};
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/streaming.md")]
struct StreamingManual;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/inputs.md")]
struct InputsManual;
