//! A deterministic ECS that rewinds and checksums at a cost in proportion to what changed.
//!
//! Begin at [`World`]. A Retick game reaches all of this through `retick::ecs`.
//!
//! ```
//! use rollback_ecs::prelude::*;
//!
//! #[derive(Component, Clone, Debug, PartialEq)]
//! struct Fuel(u32);
//! #[derive(Component, Clone)]
//! struct Burning;
//!
//! system! {
//!     Burn {
//!         query! {
//!             fn burn(fuel: &mut ViewMut<Fuel>) All=[Burning] {
//!                 fuel.0 -= 1;
//!             }
//!         }
//!     }
//! }
//!
//! let mut world = World::new();
//! world.add_system::<Burn>();
//! let torch = world.spawn();
//! world.set(torch, &Fuel(10));
//! world.set(torch, &Burning);
//!
//! let (start, crc) = (world.tick(), world.checksum());
//! world.run();
//! assert_eq!(world.get::<Fuel>(torch), Some(&Fuel(9)));
//! world.rollback(start)?;
//! assert_eq!((world.get::<Fuel>(torch), world.checksum()), (Some(&Fuel(10)), crc));
//! # Ok::<(), rollback_ecs::HistoryError>(())
//! ```
//!
//! # Syntax
//!
//! ```text
//! group!  { pub Physics; pub Combat After=[Physics] }
//! system! { pub Name Parent=Combat After=[…] Before=[…] { query! { fn name(parameters) lists { … } } … } }
//! query!(world, |parameters| lists { … })
//! ```
//!
//! | Parameter | Gives |
//! |---|---|
//! | [`View<T>`], `&mut` [`ViewMut<T>`] | the matched entity's `T`, which it must have |
//! | `Option<View<T>>`, `Option<&mut ViewMut<T>>` | its `T`, if it has one |
//! | [`Entity`], [`Tick`] | the matched entity; the tick that is running |
//! | [`Res<R>`], `Option<Res<R>>`, `&mut` [`ResMut<R>`] | a resource |
//! | [`Lookup<T>`], `&mut` [`LookupMut<T>`] | any entity's `T` |
//! | `&mut` [`Edit<T>`] | inserts and removals of `T` |
//! | `&mut` [`Commands`] | spawns, despawns, and inserts and removals of any type |
//! | `&mut` [`Emit<E>`] | events of this tick |
//!
//! | List | Matches an entity that |
//! |---|---|
//! | `All=[A, B]` | has all of them |
//! | `None=[A, B]` | has none of them |
//! | `Changed=[A, B]` | has all of them, and had one inserted or written by another since this query last ran |
//! | `Remove=[A, B]` | has all of them, and takes them off it when the system returns |
//!
//! A query visits its matches in order of index. One that names nothing of an entity runs once.
//!
//! | Attribute | Effect |
//! |---|---|
//! | `#[state(name = "…")]` on a type | its name in checksums, snapshots and reports |
//! | `#[state(unsaved)]` on a type | needs only `Clone`; it is rewound, but not checksummed or saved |
//! | `#[state(serde)]` on a field | admits a foreign serde type as one opaque value |

// The derives name this crate by its path, and are used inside it too.
extern crate self as rollback_ecs;

mod codec;
mod entity;
mod error;
mod query;
mod registry;
mod schedule;
mod schema;
mod snapshot;
mod state;
mod storage;
mod stored;
mod tick;
mod world;

pub use entity::{Entity, MAX_ENTITIES};
pub use error::{HistoryError, WorldError};
pub use query::{Commands, Edit, Emit, Lookup, LookupMut, Res, ResMut, View, ViewMut};
pub use rollback_ecs_macros::{Component, Resource, State, group, query, system};
pub use schedule::{Group, Label, LocalSystem, Order, Schedule, ScheduleError, System, SystemInfo};
pub use schema::{Kind, SchemaEntry};
pub use snapshot::{Contents, Difference, SnapshotError};
pub use state::{DecodeError, Field, FieldDifference, Layout, Reader, Shape, Sink, State};
pub use storage::HistoryBytes;
pub use stored::{Component, Resource, Stored};
pub use tick::Tick;
#[doc(hidden)]
pub use world::CHECKSUM_VERSION;
pub use world::{EncodedValue, Past, StorageMut, Touched, Untracked, World, WorldBuilder};

/// What most programs need.
pub mod prelude {
    pub use crate::{
        Commands, Component, Edit, Emit, Entity, Lookup, LookupMut, Res, ResMut, Resource, State,
        Tick, View, ViewMut, World, group, query, system,
    };
}

/// What the macros expand to, and what `retick` builds on. None of it is stable.
#[doc(hidden)]
pub mod __private {
    pub use crate::codec::{Codec, Saved, Unsaved};
    pub use crate::query::{Declaration, SystemContext};
    #[cfg(feature = "serde")]
    pub use crate::state::Opaque;
    pub use crate::world::RawType;
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/ecs.md")]
struct Manual;
