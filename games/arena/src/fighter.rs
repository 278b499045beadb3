//! What a fighter is made of. Its entity lasts for the round, and has a [`Body`] while on stage.

use retick::math::Capsule;
use retick::prelude::*;

use crate::{Attack, FighterTuning, Invulnerable, Stun};

/// Marks the entity that a seat controls.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fighter {
    /// Whose it is.
    pub seat: Seat,
}

/// What is left of the current stock.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Health {
    /// Zero from losing a stock until the respawn.
    pub points: u16,
}

/// A fighter's lives.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stocks {
    /// Counts the one in use. At zero the fighter is out.
    pub left: u8,
}

/// A fighter's presence on the stage, or in the air around it.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Body {
    /// Where the feet are.
    pub position: Vec3,
    /// In metres a second.
    pub velocity: Vec3,
    /// The angle on the ground from X towards Z, in radians.
    pub heading: Fixed,
    /// Whether it stands on the stage.
    pub grounded: bool,
}

impl Body {
    /// The direction of `heading`.
    pub fn facing(&self) -> Vec2 {
        Vec2::from_angle(self.heading)
    }

    pub(crate) fn hurtbox(&self, size: &FighterTuning) -> Capsule {
        let above_feet = |height| self.position + Vec3::Y * height;
        Capsule::new(above_feet(size.radius), above_feet(size.height - size.radius), size.radius)
    }
}

pub(crate) fn take_off_stage(fighter: Entity, commands: &mut Commands) {
    commands.remove::<Body>(fighter);
    commands.remove::<Attack>(fighter);
    commands.remove::<Stun>(fighter);
    commands.remove::<Invulnerable>(fighter);
}
