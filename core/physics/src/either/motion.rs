//! Where a body is, how it moves, and what pushes it.

use retick::prelude::*;

use super::backend::{NO_SPIN, spin_parts};
use super::{Rotation, Spin, Vector, rapier};
use crate::common::fault::{Problem, Quantity};

/// Where a body or a collider is. Each step writes it, and writing it moves the body there at once.
/// A body or collider that has none is given the default.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[state(name = "physics.Pose")]
pub struct Pose {
    /// Where its origin is.
    pub position: Vector,
    /// How it is turned about that.
    pub rotation: Rotation,
}

impl Pose {
    /// At `position`, and not turned.
    pub const fn at(position: Vector) -> Self {
        Self { position, rotation: Rotation::IDENTITY }
    }

    super::setters! {
        with_rotation(rotation: Rotation);
    }

    /// Where a point of the body is in the world.
    pub fn to_world(self, point: Vector) -> Vector {
        self.position + self.rotation * point
    }

    /// Where a point of the world is on the body.
    pub fn to_local(self, point: Vector) -> Vector {
        self.rotation.inverse() * (point - self.position)
    }

    pub(super) fn checked(self) -> Result<rapier::Pose, Problem> {
        Quantity::Position.check(self.position.to_array())?;
        Ok(rapier::Pose::from_parts(self.position.raw(), self.rotation.checked()?))
    }

    pub(super) fn from_raw(raw: &rapier::Pose) -> Self {
        let position = Vector::from_raw(raw.translation);
        Self { position, rotation: Rotation::from_raw(raw.rotation) }
    }
}

macro_rules! linear_and_angular {
    ($($(#[$attribute:meta])* $name:ident { $(#[$linear:meta])* linear, $(#[$angular:meta])* angular })*) => {$(
        #[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
        $(#[$attribute])*
        pub struct $name {
            $(#[$linear])*
            pub linear: Vector,
            $(#[$angular])*
            pub angular: Spin,
        }

        impl $name {
            /// None at all.
            pub const ZERO: Self = Self::linear(Vector::ZERO);

            /// With no turning.
            pub const fn linear(linear: Vector) -> Self {
                Self { linear, angular: NO_SPIN }
            }

            /// With only turning.
            pub const fn angular(angular: Spin) -> Self {
                Self { linear: Vector::ZERO, angular }
            }

            pub(super) fn check(self) -> Result<(), Problem> {
                Quantity::$name.check(self.linear.to_array())?;
                Quantity::$name.check(spin_parts(self.angular))
            }
        }
    )*};
}

linear_and_angular! {
    /// How a body moves, in the world's axes. Each step writes it, and a game may too. A body that
    /// has none is given the default.
    #[state(name = "physics.Velocity")]
    Velocity {
        /// Of its centre of mass, in units per second.
        linear,
        /// In radians per second.
        angular
    }

    /// Pushes a dynamic body in every step, until it is changed or removed.
    #[state(name = "physics.Force")]
    Force {
        /// Through its centre of mass, in the world's axes.
        linear,
        /// The torque.
        angular
    }

    /// Strikes a dynamic body once: the next step applies it, and sets it to zero.
    #[state(name = "physics.Impulse")]
    Impulse {
        /// The change in momentum, in the world's axes.
        linear,
        /// The change in angular momentum.
        angular
    }
}

impl Force {
    /// Adds a force that acts at `offset` from the centre of mass, in the world's axes.
    pub fn add_at(&mut self, force: Vector, offset: Vector) {
        self.linear += force;
        self.angular += offset.cross(force);
    }
}

impl Impulse {
    /// Adds an impulse that acts at `offset` from the centre of mass, in the world's axes.
    pub fn add_at(&mut self, impulse: Vector, offset: Vector) {
        self.linear += impulse;
        self.angular += offset.cross(impulse);
    }
}
