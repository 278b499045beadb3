//! Puts a fighter's parts together in a pose.

use bevy::prelude::*;
use retick::Seat;
use retick_arena::{Data, Loadout};

use super::gear::Gear;
use super::pose::Pose;
use super::species::{ARM_LENGTH, MODEL_HEIGHT, SIDES, Species};
use crate::theme::seat_color;
use crate::view::canvas::Canvas;
use crate::view::paint::Finish;
use crate::view::sculpt::{Detail, Sculpt};

/// A model is a little larger than its hurtbox, so that it reads from afar.
const EXAGGERATION: f32 = 1.08;
/// What the body and the head turn about.
const WAIST: Vec3 = vec3(0.0, 0.7, 0.0);
const NECK: Vec3 = vec3(0.03, 1.1, 0.0);
const HIP_WIDTH: f32 = 0.22;
const WING_ROOT: Vec3 = vec3(-0.24, 0.98, 0.12);

pub(super) struct Figure {
    pub(super) species: &'static Species,
    gear: Gear,
    seat: Seat,
    scale: f32,
    pub(super) is_close_up: bool,
}

impl Figure {
    pub(super) fn of(loadout: Loadout, seat: Seat, data: &Data) -> Option<Self> {
        let character = data.get(loadout.character)?;
        let scale = EXAGGERATION * character.height.to_f32() / MODEL_HEIGHT;
        Some(Self {
            species: Species::of(&character.look),
            gear: Gear::of(loadout, data),
            seat,
            scale,
            is_close_up: false,
        })
    }

    /// Returns the place of the right hand, whose Y points away from the shoulder.
    pub(super) fn draw(
        &self,
        canvas: &mut Canvas,
        pose: &Pose,
        place: Transform,
        wash: Color,
        seconds: f32,
    ) -> Transform {
        let (species, gear, color) = (self.species, self.gear, seat_color(self.seat));
        let mut part = |name: (&str, u8), at: Transform, carve: &dyn Fn(&mut Sculpt)| {
            let key = (name, species.name, gear, self.seat, self.is_close_up);
            let stamp = canvas.stamp(key, Finish::Toy, |it| {
                if self.is_close_up {
                    it.detail = Detail::CloseUp;
                }
                carve(it);
            });
            stamp.tinted(at, wash);
        };

        let angles = pose.tilt + pose.spin;
        let turned = Quat::from_euler(EulerRot::YZX, angles.y, -angles.x, angles.z);
        let girth = pose.stretch.sqrt().recip();
        let body = place
            * Transform::from_scale(Vec3::splat(self.scale))
            * Transform::from_translation(pose.shift.extend(0.0))
            * about(WAIST * pose.stretch, turned)
            * Transform::from_scale(vec3(girth, pose.stretch, girth));
        part(("torso", 0), body, &|it| {
            (species.torso)(it, color);
            gear.on_torso(it, species);
        });

        let head = body * about(NECK, Quat::from_rotation_z(-pose.nod));
        part(("head", pose.face as u8), head, &|it| {
            (species.head)(it, color);
            pose.face.carve(it, species.eye);
            gear.on_head(it, species);
        });

        let mut hand = body;
        for (index, side) in SIDES.into_iter().enumerate() {
            let mirrored = vec3(1.0, 1.0, side);
            let (shoulder, reach) = (species.shoulder * mirrored, pose.hands[index] * mirrored);
            let towards = reach.normalize_or(Vec3::NEG_Y);
            let length = (reach.length() / ARM_LENGTH).max(0.8);
            let arm = Transform {
                translation: shoulder,
                rotation: Quat::from_rotation_arc(Vec3::NEG_Y, towards),
                scale: vec3(length.sqrt(), length, length.sqrt()),
            };
            part(("arm", index as u8), body * arm, &|it| {
                (species.arm)(it, color);
                gear.on_arm(it, side);
            });
            hand = body
                * Transform::from_translation(shoulder + towards * length * ARM_LENGTH)
                    .with_rotation(Quat::from_rotation_arc(
                        Vec3::Y,
                        (towards + Vec3::Y * 0.8).normalize_or(Vec3::X),
                    ));

            let foot = Transform::from_translation(pose.feet[index].extend(HIP_WIDTH * side))
                .with_rotation(Quat::from_rotation_y(-0.25 * side));
            part(("foot", 0), body * foot, &|it| {
                (species.foot)(it, color);
                gear.on_foot(it);
            });

            if let Some(wing) = species.wing {
                let flap = Quat::from_rotation_x(side * (0.55 + 0.25 * (47.0 * seconds).sin()));
                let root = Transform::from_translation(WING_ROOT * mirrored).with_rotation(
                    Quat::from_rotation_z(0.35) * flap * Quat::from_rotation_y(0.85 * side),
                );
                part(("wing", 0), body * root, &|it| wing(it, color));
            }
        }
        hand.with_scale(Vec3::ONE)
    }
}

fn about(pivot: Vec3, rotation: Quat) -> Transform {
    Transform::from_translation(pivot - rotation * pivot).with_rotation(rotation)
}
