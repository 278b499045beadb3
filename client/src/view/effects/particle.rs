//! Particles. Each one's place is a function of the ticks since its event, so it stands still in a
//! paused replay and keeps pace in a fast one.

use std::f32::consts::{FRAC_PI_2, TAU};

use bevy::prelude::*;

use crate::view::canvas::{Canvas, Stamp};
use crate::view::framing;
use crate::view::outline::scatter;
use crate::view::paint::Finish;
use crate::view::sculpt::Sculpt;

/// Each is white or nearly, to be tinted, and has a radius of 1.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub(in crate::view) enum Shape {
    Puff,
    /// Points the way that it flies.
    Spark,
    Star,
    /// A comic's bang.
    Flash,
    /// A ring that faces the camera.
    Halo,
    /// A ring on the ground.
    Ripple,
    /// A column of light.
    Beam,
    Plus,
}

impl Shape {
    pub(in crate::view) fn stamp(self, canvas: &mut Canvas) -> &mut Stamp {
        let finish = if self.is_see_through() { Finish::Glass } else { Finish::Flat };
        canvas.stamp(("particle", self), finish, |it| self.carve(it))
    }

    fn carve(self, it: &mut Sculpt) {
        let white = Color::WHITE;
        match self {
            Self::Puff => {
                it.at(Transform::from_scale(Vec3::splat(5.0)), |it| {
                    _ = it.ball(Vec3::ZERO, 0.2, white)
                });
                it.repaint(|_, normal, _| {
                    LinearRgba::rgb(0.78, 0.76, 0.88)
                        .mix(&LinearRgba::WHITE, (0.8 + normal.y).min(1.0))
                });
            }
            Self::Spark => {
                it.rod([Vec3::ZERO, Vec3::NEG_Z * 0.4], [0.13, 0.0], white);
                it.rod([Vec3::ZERO, Vec3::Z * 1.6], [0.13, 0.0], white);
            }
            Self::Star => _ = it.star(5, 0.48, [white; 2]),
            Self::Flash => _ = it.star(9, 0.52, [white; 2]),
            Self::Halo => {
                let upright = Transform::from_rotation(Quat::from_rotation_x(FRAC_PI_2));
                it.at(upright, |it| Self::Ripple.carve(it));
            }
            Self::Ripple => {
                _ = it.lathe(
                    Vec3::ZERO,
                    &[(1.0, 0.0, white), (0.92, 0.0, white), (0.7, 0.0, white.with_alpha(0.0))],
                )
            }
            Self::Beam => {
                _ = it.lathe(
                    Vec3::ZERO,
                    &[(0.6, 0.0, white.with_alpha(0.45)), (1.0, 1.0, white.with_alpha(0.0))],
                )
            }
            Self::Plus => {
                it.block(Vec3::ZERO, vec3(2.0, 0.7, 0.1), white).block(
                    Vec3::ZERO,
                    vec3(0.7, 2.0, 0.1),
                    white,
                );
            }
        }
    }

    fn is_see_through(self) -> bool {
        matches!(self, Self::Halo | Self::Ripple | Self::Beam)
    }
}

/// Where the particles of a spray go, with how far in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Spread {
    /// Stays, this far in front of the place as the camera sees it.
    Front(f32),
    Around(f32),
    Along(f32),
    Upwards(f32),
}

/// Particles of one kind.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Spray {
    pub(super) shape: Shape,
    pub(super) color: Color,
    pub(super) count: u32,
    pub(super) spread: Spread,
    pub(super) size: f32,
    pub(super) seconds: f32,
}

pub(super) struct Particle {
    shape: Shape,
    origin: Vec3,
    /// The whole way that it flies.
    travel: Vec3,
    size: f32,
    roll: f32,
}

impl Spray {
    /// Its colour when this share of its life is over.
    pub(super) fn tint(self, share: f32) -> Color {
        self.color.with_alpha(if self.shape.is_see_through() { 1.0 - share * share } else { 1.0 })
    }

    /// `seed` makes one event's spray differ from the next one's.
    pub(super) fn particles(self, at: Vec3, seed: u32) -> impl Iterator<Item = Particle> {
        (0..self.count).map(move |index| {
            let chance = |purpose| scatter(seed.wrapping_mul(64).wrapping_add(index), purpose);
            let around = Vec2::from_angle(TAU * (index as f32 + chance(0)) / self.count as f32);
            let (level, vigour) = (vec3(around.x, 0.0, around.y), 0.65 + 0.35 * chance(1));
            let (origin, travel, size) = match self.spread {
                Spread::Front(metres) => {
                    (at + framing::rotation() * Vec3::Z * metres, Vec3::ZERO, 1.0)
                }
                Spread::Around(metres) => {
                    let way = (level + Vec3::Y * (1.7 * chance(2) - 0.4)).normalize();
                    (at, way * metres * vigour, vigour)
                }
                Spread::Along(metres) => (at, (level + Vec3::Y * 0.15) * metres * vigour, vigour),
                Spread::Upwards(metres) => (
                    at + level * 0.4,
                    (level * 0.25 + Vec3::Y * (0.3 + 0.7 * chance(2))) * metres,
                    vigour,
                ),
            };
            let roll = TAU * scatter(seed.wrapping_add(index), 3);
            Particle { shape: self.shape, origin, travel, size: size * self.size, roll }
        })
    }
}

impl Particle {
    /// Where it is when this share of its life is over.
    pub(super) fn place(&self, share: f32) -> Transform {
        let eased = 1.0 - (1.0 - share).powi(3);
        let shrinking = (1.0 - share * share).max(0.001);
        let growing = Vec3::splat(0.3 + 0.7 * eased);
        let rolled = framing::rotation() * Quat::from_rotation_z(self.roll + share);
        let (rotation, scale) = match self.shape {
            Shape::Puff => (Quat::IDENTITY, growing * shrinking),
            Shape::Spark => (
                Transform::default().looking_to(self.travel, Vec3::Y).rotation,
                Vec3::splat(shrinking),
            ),
            Shape::Star => (rolled, Vec3::splat(shrinking)),
            Shape::Flash => (rolled, Vec3::splat((0.7 + 0.6 * eased) * shrinking)),
            Shape::Plus => (framing::rotation(), Vec3::splat(shrinking)),
            Shape::Halo => (framing::rotation(), growing),
            Shape::Ripple => (Quat::IDENTITY, growing),
            Shape::Beam => (Quat::IDENTITY, vec3(shrinking, 3.0 + 4.0 * eased, shrinking)),
        };
        let translation = self.origin + self.travel * (0.15 + 0.85 * eased);
        Transform { translation, rotation, scale: scale * self.size }
    }
}
