//! The Penguin. It wears its seat's colour on its scarf and its bobble hat.

use bevy::prelude::*;

use super::species::{ARM_LENGTH, SIDES, Species, scarf};
use crate::view::sculpt::Sculpt;

const COAT: Color = Color::srgb(0.16, 0.22, 0.4);
const BELLY: Color = Color::srgb(1.0, 0.99, 0.96);
const ORANGE: Color = Color::srgb(1.0, 0.58, 0.10);

pub(super) const PENGUIN: Species = Species {
    name: "penguin",
    torso,
    head,
    arm,
    foot,
    wing: None,
    shoulder: vec3(0.03, 0.93, 0.44),
    eye: vec3(0.39, 1.38, 0.155),
    chest: vec3(0.56, 0.76, 0.0),
    hover: 0.0,
    waddle: 0.2,
};

fn torso(it: &mut Sculpt, seat: Color) {
    it.inked(|it| {
        it.egg(vec3(0.0, 0.64, 0.0), vec3(0.5, 0.58, 0.52), COAT);
        it.rod([vec3(-0.34, 0.34, 0.0), vec3(-0.74, 0.16, 0.0)], [0.19, 0.0], COAT);
        scarf(it, vec3(0.02, 1.03, 0.0), 0.37, seat);
    });
    it.egg(vec3(0.16, 0.6, 0.0), vec3(0.42, 0.47, 0.43), BELLY);
}

fn head(it: &mut Sculpt, seat: Color) {
    it.inked(|it| {
        it.egg(vec3(0.03, 1.32, 0.0), vec3(0.39, 0.37, 0.4), COAT);
        it.at(Transform::from_xyz(0.36, 1.23, 0.0).with_scale(vec3(1.0, 0.75, 1.15)), |it| {
            it.rod([Vec3::ZERO, vec3(0.4, -0.04, 0.0)], [0.14, 0.01], ORANGE);
        });
        let tipped_back = Quat::from_rotation_z(0.42);
        it.at(Transform::from_xyz(-0.07, 1.56, 0.0).with_rotation(tipped_back), |it| {
            it.egg(Vec3::Y * 0.02, vec3(0.29, 0.25, 0.29), seat);
            it.hoop(Vec3::ZERO, 0.28, 0.065, seat).ball(Vec3::Y * 0.32, 0.11, BELLY);
        });
    });
    for side in SIDES {
        it.egg(vec3(0.19, 1.32, 0.13 * side), vec3(0.23, 0.25, 0.22), BELLY);
    }
}

fn arm(it: &mut Sculpt, _: Color) {
    let half = ARM_LENGTH * 0.62;
    it.inked(|it| _ = it.egg(Vec3::NEG_Y * (half - 0.05), vec3(0.16, half, 0.07), COAT));
}

fn foot(it: &mut Sculpt, _: Color) {
    it.inked(|it| _ = it.egg(vec3(0.16, 0.06, 0.0), vec3(0.27, 0.07, 0.17), ORANGE));
}
