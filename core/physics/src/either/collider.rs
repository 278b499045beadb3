use retick::prelude::*;

use super::{Pose, Shape, rapier};
use crate::common::fault::{Problem, Quantity};

/// A shape that things bump into. It is part of its entity's [`Body`](super::Body), or of the one
/// that it is [attached to](Self::attached_to). With neither, it stands fixed at its [`Pose`].
#[derive(Component, Clone, Debug, PartialEq)]
#[state(name = "physics.Collider")]
#[non_exhaustive]
pub struct Collider {
    /// Its form.
    pub shape: Shape,
    /// Where it is, relative to its body.
    pub offset: Pose,
    /// Another entity, of whose body it is a part. Each step then writes this one's [`Pose`].
    pub body: Option<Entity>,
    /// Mass per unit of area in 2D, and of volume in 3D. The default is 1.
    pub density: f32,
    /// 0 is ice. The default is 0.5.
    pub friction: f32,
    /// How its friction and another's make one.
    pub friction_combine: Combine,
    /// The share of its speed that a bounce keeps. The default is 0.
    pub restitution: f32,
    /// How its restitution and another's make one.
    pub restitution_combine: Combine,
    /// Whether it only reports what overlaps it. A sensor has no mass.
    pub sensor: bool,
    /// What it meets.
    pub layers: Layers,
}

/// How two colliders' frictions or restitutions make one. Where they disagree, the later variant wins.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Combine {
    /// Their mean.
    #[default]
    Average,
    /// The lower.
    Min,
    /// Their product.
    Multiply,
    /// The higher.
    Max,
}

/// Two colliders meet only if each is a member of a layer that the other meets. Each bit is a layer.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layers {
    /// The layers that it is in. The default is the first alone.
    pub member: u32,
    /// The layers that it meets. The default is all.
    pub meets: u32,
}

impl Default for Layers {
    fn default() -> Self {
        Self { member: 1, meets: u32::MAX }
    }
}

impl Collider {
    /// A solid collider with the defaults.
    pub fn new(shape: Shape) -> Self {
        Self {
            shape,
            offset: Pose::default(),
            body: None,
            density: 1.0,
            friction: 0.5,
            friction_combine: Combine::Average,
            restitution: 0.0,
            restitution_combine: Combine::Average,
            sensor: false,
            layers: Layers::default(),
        }
    }

    /// Makes it a part of another entity's body. This is how a body gets several colliders.
    #[must_use]
    pub fn attached_to(self, body: Entity) -> Self {
        Self { body: Some(body), ..self }
    }

    super::setters! {
        with_offset(offset: Pose);
        with_density(density: f32);
        with_friction(friction: f32);
        with_friction_combine(friction_combine: Combine);
        with_restitution(restitution: f32);
        with_restitution_combine(restitution_combine: Combine);
        with_sensor(sensor: bool);
        with_layers(layers: Layers);
    }

    /// Placed at its offset. `built` spares building the same shape again.
    pub(super) fn builder(
        &self,
        built: Option<rapier::SharedShape>,
    ) -> Result<rapier::ColliderBuilder, Problem> {
        Quantity::Density.check_unless_zero(self.density)?;
        Quantity::Friction.check([self.friction])?;
        Quantity::Restitution.check([self.restitution])?;
        let offset = self.offset.checked()?;
        let groups = rapier::InteractionGroups::new(
            rapier::Group::from_bits_retain(self.layers.member),
            rapier::Group::from_bits_retain(self.layers.meets),
            rapier::InteractionTestMode::And,
        );
        let builder = rapier::ColliderBuilder::new(built.map_or_else(|| self.shape.build(), Ok)?)
            .position(offset)
            .density(if self.shape.has_mass() && !self.sensor { self.density } else { 0.0 })
            .friction(self.friction)
            .friction_combine_rule(self.friction_combine.raw())
            .restitution(self.restitution)
            .restitution_combine_rule(self.restitution_combine.raw())
            .collision_groups(groups);
        if !self.sensor {
            return Ok(builder);
        }
        // A sensor also notices kinematic bodies, and those that cross it within one step.
        let kinds = rapier::ActiveCollisionTypes::default()
            | rapier::ActiveCollisionTypes::KINEMATIC_KINEMATIC
            | rapier::ActiveCollisionTypes::KINEMATIC_FIXED;
        let events = rapier::ActiveEvents::COLLISION_EVENTS;
        Ok(builder.sensor(true).active_collision_types(kinds).active_events(events))
    }
}

impl Combine {
    fn raw(self) -> rapier::CoefficientCombineRule {
        match self {
            Self::Average => rapier::CoefficientCombineRule::Average,
            Self::Min => rapier::CoefficientCombineRule::Min,
            Self::Multiply => rapier::CoefficientCombineRule::Multiply,
            Self::Max => rapier::CoefficientCombineRule::Max,
        }
    }
}
