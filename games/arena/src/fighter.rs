//! What a fighter is made of. Its entity lasts for the round, and has a [`Body`] and an [`Action`]
//! while on stage.

use retick::math::Capsule;
use retick::prelude::*;

use crate::{Action, Invulnerable, Loadout};

/// Marks the entity that a seat controls.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fighter {
    /// Whose it is.
    pub seat: Seat,
    /// Its character, style and equipment.
    pub loadout: Loadout,
}

/// What is left of the current life.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Health {
    /// Zero from a knockout until the respawn.
    pub points: u16,
    /// Full health.
    pub max: u16,
}

impl Health {
    /// From 0 to 1.
    pub fn fraction(&self) -> Fixed {
        Fixed::ratio(self.points.into(), self.max.max(1).into()).min(Fixed::ONE)
    }
}

/// A fighter's lives. They never change under [`Rule::Timed`](crate::Rule::Timed).
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stocks {
    /// Counts the one in use. At zero the fighter is out.
    pub left: u8,
    /// When the last one was lost.
    pub(crate) out_at: Option<Tick>,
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
    /// Whether it stands on a platform.
    pub grounded: bool,
    /// Half its width.
    pub radius: Fixed,
    /// From the feet to the top of the head.
    pub height: Fixed,
    /// The jumps made since it last stood, apart from the one that left the ground.
    pub air_jumps: u8,
}

impl Body {
    /// The direction of `heading`.
    pub fn facing(&self) -> Vec2 {
        Vec2::from_angle(self.heading)
    }

    /// The point at half its height.
    pub fn middle(&self) -> Vec3 {
        self.above_feet(self.height * Fixed::HALF)
    }

    /// Where it can be hit.
    pub fn hurtbox(&self) -> Capsule {
        let top = (self.height - self.radius).max(self.radius);
        Capsule::new(self.above_feet(self.radius), self.above_feet(top), self.radius)
    }

    /// The point `distance` in front of its middle.
    pub(crate) fn ahead(&self, distance: Fixed) -> Vec3 {
        self.middle() + (self.facing() * distance).at_height(Fixed::ZERO)
    }

    pub(crate) fn set_ground_velocity(&mut self, velocity: Vec2) {
        self.velocity = velocity.at_height(self.velocity.y);
    }

    fn above_feet(&self, height: Fixed) -> Vec3 {
        Vec3 { y: self.position.y + height, ..self.position }
    }
}

/// The entity of the fighter in `seat`.
pub(crate) fn in_seat(fighters: Lookup<'_, Fighter>, seat: Seat) -> Option<Entity> {
    fighters.iter().find(|(_, fighter)| fighter.seat == seat).map(|(entity, _)| entity)
}

pub(crate) fn take_off_stage(fighter: Entity, commands: &mut Commands) {
    commands.remove::<Body>(fighter);
    commands.remove::<Action>(fighter);
    commands.remove::<Invulnerable>(fighter);
}
