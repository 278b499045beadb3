use std::array;

use retick::prelude::*;

use super::backend::{AXES, SPIN_AXES, raw_spin, spin_parts};
use super::{Vector, Velocity, rapier};
use crate::common::fault::{Problem, Quantity};

/// Makes an entity a rigid body. Its colliders give it a shape and a mass.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[state(name = "physics.Body")]
#[non_exhaustive]
pub struct Body {
    /// What moves it.
    pub kind: BodyKind,
    /// How quickly it slows, per second. The default is 0.
    pub linear_damping: f32,
    /// How quickly it stops turning, per second. The default is 0.
    pub angular_damping: f32,
    /// Multiplies gravity. The default is 1.
    pub gravity_scale: f32,
    /// Mass beyond that of its colliders. With none of either, no force moves it.
    pub extra_mass: f32,
    /// The ways in which it cannot move.
    pub locks: Locks,
    /// Whether a dynamic body is kept from passing through moving bodies at speed, as a bullet must
    /// be, unless they have this too. Every body is kept from passing through fixed ones.
    pub ccd: bool,
    /// Whether it may make more than an eighth of a turn in a step, as a wheel must. Its corners can
    /// then pass through things.
    pub fast_rotation: bool,
    /// Whether it falls [`Asleep`] at rest. The default is true.
    pub can_sleep: bool,
}

/// What moves a [`Body`].
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BodyKind {
    /// Gravity, forces, contacts and joints.
    Dynamic,
    /// Nothing.
    Fixed,
    /// Its [`Velocity`] alone. It pushes dynamic bodies, and nothing stops it.
    Kinematic,
    /// As a kinematic body, but each step takes it to the [`Pose`](super::Pose) that the game wrote.
    Animated,
}

/// The world's axes along and about which a [`Body`] cannot move.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Locks {
    /// X and Y, and in 3D, Z.
    pub position: [bool; AXES],
    /// The one way to turn in 2D; X, Y and Z in 3D.
    pub rotation: [bool; SPIN_AXES],
}

/// Held by each body that has come to rest, and costs nothing until something disturbs it. Each step
/// inserts and removes it. Removing it wakes the body; inserting it does not put one to sleep.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[state(name = "physics.Asleep")]
#[non_exhaustive]
pub struct Asleep;

impl Body {
    /// A body of this kind, with the defaults.
    pub const fn new(kind: BodyKind) -> Self {
        Self {
            kind,
            linear_damping: 0.0,
            angular_damping: 0.0,
            gravity_scale: 1.0,
            extra_mass: 0.0,
            locks: Locks::NONE,
            ccd: false,
            fast_rotation: false,
            can_sleep: true,
        }
    }

    /// See [`BodyKind::Dynamic`].
    pub const fn dynamic() -> Self {
        Self::new(BodyKind::Dynamic)
    }

    /// See [`BodyKind::Fixed`].
    pub const fn fixed() -> Self {
        Self::new(BodyKind::Fixed)
    }

    /// See [`BodyKind::Kinematic`].
    pub const fn kinematic() -> Self {
        Self::new(BodyKind::Kinematic)
    }

    /// See [`BodyKind::Animated`].
    pub const fn animated() -> Self {
        Self::new(BodyKind::Animated)
    }

    super::setters! {
        with_linear_damping(linear_damping: f32);
        with_angular_damping(angular_damping: f32);
        with_gravity_scale(gravity_scale: f32);
        with_extra_mass(extra_mass: f32);
        with_locks(locks: Locks);
        with_ccd(ccd: bool);
        with_fast_rotation(fast_rotation: bool);
        with_can_sleep(can_sleep: bool);
    }

    pub(super) fn check(&self) -> Result<(), Problem> {
        Quantity::Damping.check([self.linear_damping, self.angular_damping])?;
        Quantity::GravityScale.check([self.gravity_scale])?;
        Quantity::ExtraMass.check_unless_zero(self.extra_mass)
    }

    pub(super) fn builder(&self) -> rapier::RigidBodyBuilder {
        rapier::RigidBodyBuilder::new(match self.kind {
            BodyKind::Dynamic => rapier::RigidBodyType::Dynamic,
            BodyKind::Fixed => rapier::RigidBodyType::Fixed,
            BodyKind::Kinematic => rapier::RigidBodyType::KinematicVelocityBased,
            BodyKind::Animated => rapier::RigidBodyType::KinematicPositionBased,
        })
    }

    /// Sets all but the kind, and wakes the body.
    pub(super) fn configure(&self, raw: &mut rapier::RigidBody) {
        raw.wake_up(true);
        raw.set_linear_damping(self.linear_damping);
        raw.set_angular_damping(self.angular_damping);
        raw.set_gravity_scale(self.gravity_scale, true);
        raw.set_additional_mass(self.extra_mass, true);
        raw.set_locked_axes(self.locks.raw(), true);
        raw.enable_ccd(self.ccd);
        raw.set_allow_fast_rotation(self.fast_rotation);
        *raw.activation_mut() = match self.can_sleep {
            true => rapier::RigidBodyActivation::active(),
            false => rapier::RigidBodyActivation::cannot_sleep(),
        };
    }

    /// Rapier's locks only stop acceleration, so what they forbid is taken out here.
    pub(super) fn set_velocity(&self, raw: &mut rapier::RigidBody, velocity: Velocity) {
        let linear = unlocked(velocity.linear.to_array(), self.locks.position);
        raw.set_linvel(Vector::from(linear).raw(), true);
        raw.set_angvel(raw_spin(unlocked(spin_parts(velocity.angular), self.locks.rotation)), true);
    }
}

fn unlocked<const N: usize>(parts: [f32; N], locks: [bool; N]) -> [f32; N] {
    array::from_fn(|axis| if locks[axis] { 0.0 } else { parts[axis] })
}

impl Locks {
    /// It moves freely.
    pub const NONE: Self = Self { position: [false; AXES], rotation: [false; SPIN_AXES] };
    /// It cannot turn, as a character cannot fall over.
    pub const ROTATION: Self = Self { rotation: [true; SPIN_AXES], ..Self::NONE };
    /// It can only turn.
    pub const POSITION: Self = Self { position: [true; AXES], ..Self::NONE };

    /// Rapier has a bit for each of X, Y and Z, then one for turning about each. In 2D a body turns
    /// about Z.
    fn raw(self) -> rapier::LockedAxes {
        let bits = (0..).zip(self.position).chain((6 - SPIN_AXES..).zip(self.rotation));
        let bits = bits.fold(0, |all, (bit, is_locked)| all | u8::from(is_locked) << bit);
        rapier::LockedAxes::from_bits_truncate(bits)
    }
}
