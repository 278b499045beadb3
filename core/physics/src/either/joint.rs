use retick::prelude::*;

use super::backend::{HINGE_AXIS, JOINT_SPIN_AXES};
use super::{Rotation, Vector, rapier};
use crate::common::fault::{Problem, Quantity};

/// Ties two bodies together. Any entity can hold it, so a body can have many. To tie a body to the
/// world, tie it to a fixed one.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[state(name = "physics.Joint")]
#[non_exhaustive]
pub struct Joint {
    /// How they may move.
    pub kind: JointKind,
    /// The two bodies.
    pub bodies: [Entity; 2],
    /// Where it holds each of them, in that body's own axes. The default is their origins.
    pub anchors: [Vector; 2],
    /// What a prismatic joint slides along, and a revolute one in 3D turns about, in the first
    /// body's axes. The defaults are X and Z.
    pub axis: Vector,
    /// How the second body is turned relative to the first, when the joint's angle is 0.
    pub rest: Rotation,
    /// The least and the greatest angle or distance. A spherical joint has them about each axis.
    pub limits: Option<[f32; 2]>,
    /// What drives it. A spherical joint has it about each axis.
    pub motor: Option<Motor>,
    /// Whether the two bodies still bump into each other. The default is true for a rope and a
    /// spring, and false for the others.
    pub collide: bool,
}

/// How a [`Joint`] lets its bodies move.
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum JointKind {
    /// Not at all.
    Fixed,
    /// They turn about the axis.
    Revolute,
    /// They slide along the axis.
    Prismatic,
    /// They turn freely about the anchor. In 2D that is a revolute joint.
    Spherical,
    /// Freely, while the anchors are close enough.
    #[non_exhaustive]
    Rope {
        /// The greatest distance between them.
        length: f32,
    },
    /// Freely, but a spring joins the anchors.
    #[non_exhaustive]
    Spring {
        /// Its length at rest.
        length: f32,
        /// The force for each unit of stretch.
        stiffness: f32,
        /// The force for each unit of speed.
        damping: f32,
    },
}

/// Drives a [`Joint`] as a damped spring would. Stiffness and damping give accelerations, so they
/// need no change when a mass does.
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Motor {
    /// The angle or distance to reach.
    pub position: f32,
    /// The speed to reach.
    pub velocity: f32,
    /// How hard it pulls towards the position.
    pub stiffness: f32,
    /// How hard it pulls towards the velocity.
    pub damping: f32,
    /// The greatest force or torque. The default is no limit.
    pub max_force: Option<f32>,
}

impl Motor {
    /// Runs at a speed, as a wheel's does.
    pub const fn velocity(velocity: f32, damping: f32) -> Self {
        Self { position: 0.0, velocity, stiffness: 0.0, damping, max_force: None }
    }

    /// Goes to an angle or a distance, as a servo does.
    pub const fn position(position: f32, stiffness: f32, damping: f32) -> Self {
        Self { position, velocity: 0.0, stiffness, damping, max_force: None }
    }

    /// Limits its force or torque.
    #[must_use]
    pub const fn with_max_force(self, force: f32) -> Self {
        Self { max_force: Some(force), ..self }
    }
}

impl Joint {
    fn new(kind: JointKind, first: Entity, second: Entity) -> Self {
        Self {
            kind,
            bodies: [first, second],
            anchors: [Vector::ZERO; 2],
            axis: if kind == JointKind::Revolute { HINGE_AXIS } else { Vector::X },
            rest: Rotation::IDENTITY,
            limits: None,
            motor: None,
            collide: matches!(kind, JointKind::Rope { .. } | JointKind::Spring { .. }),
        }
    }

    /// A weld.
    pub fn fixed(first: Entity, second: Entity) -> Self {
        Self::new(JointKind::Fixed, first, second)
    }

    /// A hinge.
    pub fn revolute(first: Entity, second: Entity) -> Self {
        Self::new(JointKind::Revolute, first, second)
    }

    /// A slider.
    pub fn prismatic(first: Entity, second: Entity) -> Self {
        Self::new(JointKind::Prismatic, first, second)
    }

    /// A ball and socket.
    pub fn spherical(first: Entity, second: Entity) -> Self {
        Self::new(JointKind::Spherical, first, second)
    }

    /// See [`JointKind::Rope`].
    pub fn rope(first: Entity, second: Entity, length: f32) -> Self {
        Self::new(JointKind::Rope { length }, first, second)
    }

    /// See [`JointKind::Spring`].
    pub fn spring(
        first: Entity,
        second: Entity,
        length: f32,
        stiffness: f32,
        damping: f32,
    ) -> Self {
        Self::new(JointKind::Spring { length, stiffness, damping }, first, second)
    }

    /// Sets [`anchors`](Self::anchors).
    #[must_use]
    pub fn with_anchors(self, on_first: Vector, on_second: Vector) -> Self {
        Self { anchors: [on_first, on_second], ..self }
    }

    /// Sets [`limits`](Self::limits).
    #[must_use]
    pub fn with_limits(self, least: f32, greatest: f32) -> Self {
        Self { limits: Some([least, greatest]), ..self }
    }

    /// Sets [`motor`](Self::motor).
    #[must_use]
    pub fn with_motor(self, motor: Motor) -> Self {
        Self { motor: Some(motor), ..self }
    }

    super::setters! {
        with_axis(axis: Vector);
        with_rest(rest: Rotation);
        with_collide(collide: bool);
    }

    pub(super) fn build(&self) -> Result<rapier::GenericJoint, Problem> {
        if self.bodies[0] == self.bodies[1] {
            return Err(Problem::JointToItself);
        }
        Quantity::Position.check(self.anchors.into_iter().flat_map(Vector::to_array))?;
        let axis = self.axis.normalized().ok_or(Problem::JointAxis)?;
        // Rapier's joints slide along and turn about the X axis of their frames.
        let turn = rapier::GenericJoint::complete_ang_frame(axis.raw());
        let turns = [turn, self.rest.checked()?.inverse() * turn];
        let frame = |side: usize| rapier::Pose::from_parts(self.anchors[side].raw(), turns[side]);

        let (mut raw, free_axes) = self.kind.build()?;
        raw.set_local_frame1(frame(0)).set_local_frame2(frame(1));
        raw.set_contacts_enabled(self.collide);
        if free_axes.is_empty() && (self.limits.is_some() || self.motor.is_some()) {
            return Err(Problem::NoFreeAxis);
        }
        free_axes.iter().try_for_each(|axis| self.drive(&mut raw, *axis))?;
        Ok(raw)
    }

    fn drive(
        &self,
        raw: &mut rapier::GenericJoint,
        axis: rapier::JointAxis,
    ) -> Result<(), Problem> {
        if let Some(limits) = self.limits {
            Quantity::Target.check(limits)?;
            if limits[0] > limits[1] {
                return Err(Problem::LimitsOrder);
            }
            raw.set_limits(axis, limits);
        }
        if let Some(Motor { position, velocity, stiffness, damping, max_force }) = self.motor {
            Quantity::Target.check([position, velocity])?;
            Quantity::Strength.check([stiffness, damping].into_iter().chain(max_force))?;
            raw.set_motor(axis, position, velocity, stiffness, damping);
            raw.set_motor_max_force(axis, max_force.unwrap_or(f32::MAX));
        }
        Ok(())
    }
}

impl JointKind {
    /// The joint, and the axes that its limits and motor act on.
    fn build(self) -> Result<(rapier::GenericJoint, &'static [rapier::JointAxis]), Problem> {
        use rapier::{JointAxesMask as Mask, JointAxis as Axis};
        let locking = rapier::GenericJoint::new;
        Ok(match self {
            Self::Fixed => (locking(Mask::LOCKED_FIXED_AXES), &[]),
            Self::Revolute => (locking(Mask::LOCKED_REVOLUTE_AXES), &[Axis::AngX]),
            Self::Prismatic => (locking(Mask::LOCKED_PRISMATIC_AXES), &[Axis::LinX]),
            Self::Spherical => (locking(Mask::LIN_AXES), &JOINT_SPIN_AXES),
            Self::Rope { length } => {
                Quantity::Length.check([length])?;
                (rapier::RopeJoint::new(length).into(), &[])
            }
            Self::Spring { length, stiffness, damping } => {
                Quantity::Length.check([length])?;
                Quantity::Strength.check([stiffness, damping])?;
                (rapier::SpringJoint::new(length, stiffness, damping).into(), &[])
            }
        })
    }
}
