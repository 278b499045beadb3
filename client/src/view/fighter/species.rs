//! What a kind of fighter is made of. A model stands on its origin and faces X, so Z is its right.

use bevy::prelude::*;

use super::{bee, penguin};
use crate::view::sculpt::{INK, Sculpt};

/// The left and the right.
pub(super) const SIDES: [f32; 2] = [-1.0, 1.0];
/// That of every model. It is scaled to its character's.
pub(super) const MODEL_HEIGHT: f32 = 1.7;
pub(super) const ARM_LENGTH: f32 = 0.5;

/// Makes a part, given the seat's colour.
type Carve = fn(&mut Sculpt, Color);

pub(super) struct Species {
    pub(super) name: &'static str,
    pub(super) torso: Carve,
    pub(super) head: Carve,
    /// It hangs from the origin.
    pub(super) arm: Carve,
    pub(super) foot: Carve,
    /// It rises from the origin.
    pub(super) wing: Option<Carve>,
    /// The right one.
    pub(super) shoulder: Vec3,
    /// The right one.
    pub(super) eye: Vec3,
    /// Where a medal hangs.
    pub(super) chest: Vec3,
    /// How far it floats above the ground.
    pub(super) hover: f32,
    /// How far it rocks as it runs, in radians.
    pub(super) waddle: f32,
}

impl Species {
    /// A look that this client does not know is drawn as a penguin.
    pub(super) fn of(look: &str) -> &'static Self {
        if look == bee::BEE.name { &bee::BEE } else { &penguin::PENGUIN }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Face {
    #[default]
    Calm,
    Fierce,
    Dazed,
    Happy,
}

impl Face {
    pub(super) fn carve(self, sculpt: &mut Sculpt, eye: Vec3) {
        for side in SIDES {
            let place = Transform::from_translation(eye * vec3(1.0, 1.0, side))
                .with_rotation(Quat::from_rotation_y(-0.4 * side) * Quat::from_rotation_z(0.2));
            sculpt.at(place, |it| self.eye(it, side));
        }
    }

    fn eye(self, it: &mut Sculpt, side: f32) {
        let stroke = |it: &mut Sculpt, from: Vec2, to: Vec2| {
            it.rod([from, to].map(|at| vec3(0.07, at.y, at.x * side)), [0.03; 2], INK);
        };
        match self {
            Self::Calm | Self::Fierce => {
                it.egg(Vec3::NEG_X * 0.012, vec3(0.06, 0.155, 0.13), INK)
                    .egg(Vec3::ZERO, vec3(0.06, 0.135, 0.11), Color::WHITE)
                    .egg(vec3(0.03, -0.005, -0.018 * side), vec3(0.048, 0.105, 0.082), INK)
                    .ball(vec3(0.07, 0.04, -0.03), 0.026, Color::WHITE);
                if self == Self::Fierce {
                    stroke(it, vec2(-0.12, 0.06), vec2(0.13, 0.18));
                }
            }
            Self::Dazed => {
                stroke(it, Vec2::splat(-0.09), Vec2::splat(0.09));
                stroke(it, vec2(-0.09, 0.09), vec2(0.09, -0.09));
            }
            Self::Happy => SIDES.into_iter().for_each(|end| {
                stroke(it, vec2(0.085 * end, -0.06), vec2(0.0, 0.03));
            }),
        }
    }
}

/// A scarf whose ends fly behind.
pub(super) fn scarf(it: &mut Sculpt, neck: Vec3, radius: f32, color: Color) {
    it.hoop(neck, radius, 0.1, color);
    for (turn, droop) in [(0.35, 0.15), (-0.3, 0.5)] {
        let flying = Quat::from_rotation_y(turn) * Quat::from_rotation_z(droop);
        it.at(Transform::from_translation(neck - Vec3::X * radius).with_rotation(flying), |it| {
            it.egg(vec3(-0.22, 0.0, 0.0), vec3(0.27, 0.05, 0.11), color);
        });
    }
}
