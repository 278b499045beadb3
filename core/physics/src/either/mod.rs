//! The source of both dimensions. Each includes it, and gives it a `backend` and its `math`.

mod body;
mod collider;
mod contact;
mod joint;
mod math;
mod motion;
mod physics;
mod queries;
mod shape;
mod solver;
mod systems;

pub use body::{Asleep, Body, BodyKind, Locks};
pub use collider::{Collider, Combine, Layers};
pub use contact::{Contact, ContactEvent};
pub use joint::{Joint, JointKind, Motor};
pub use motion::{Force, Impulse, Pose, Velocity};
pub use physics::Physics;
pub use queries::{Filter, Hit};
pub use shape::Shape;
pub use systems::{PhysicsStep, register};

use super::backend::{self, rapier};
use super::{Rotation, Spin, Vector};
pub use crate::common::fault::Fault;
pub use crate::common::shared::Shared;

/// `with_x` for each field that is named.
macro_rules! setters {
    ($($name:ident($field:ident: $kind:ty);)*) => {$(
        #[doc = concat!("Sets [`", stringify!($field), "`](field@Self::", stringify!($field), ").")]
        #[must_use]
        pub fn $name(self, $field: $kind) -> Self {
            Self { $field, ..self }
        }
    )*};
}

use setters;
