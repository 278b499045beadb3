//! The Bee. It wears its seat's colour on its scarf, gloves, boots and antennae.

use bevy::prelude::*;

use super::species::{ARM_LENGTH, SIDES, Species, scarf};
use crate::view::sculpt::{INK, Sculpt};

const YELLOW: Color = Color::srgb(1.0, 0.80, 0.10);
const BROWN: Color = Color::srgb(0.17, 0.11, 0.10);
const WING: Color = Color::srgb(0.86, 0.96, 1.0);
const BLUSH: Color = Color::srgb(1.0, 0.52, 0.25);

pub(super) const BEE: Species = Species {
    name: "bee",
    torso,
    head,
    arm,
    foot,
    wing: Some(wing),
    shoulder: vec3(0.08, 0.86, 0.3),
    eye: vec3(0.42, 1.38, 0.16),
    chest: vec3(0.36, 0.74, 0.0),
    hover: 0.14,
    waddle: 0.04,
};

fn torso(it: &mut Sculpt, seat: Color) {
    let (centre, tilt) = (vec3(-0.17, 0.62, 0.0), Quat::from_rotation_z(-0.85));
    let abdomen = Transform { translation: centre, rotation: tilt, scale: vec3(0.43, 0.6, 0.43) };
    let tail = |distance: f32| centre - tilt * Vec3::Y * distance;
    it.inked(|it| {
        it.striped(abdomen, &[BROWN, BROWN, YELLOW, BROWN, YELLOW, BROWN, YELLOW, YELLOW, BROWN]);
        it.rod([tail(0.54), tail(0.98)], [0.12, 0.0], Color::srgb(0.93, 0.93, 1.0));
        scarf(it, vec3(0.07, 0.97, 0.0), 0.28, seat);
    });
}

fn head(it: &mut Sculpt, seat: Color) {
    it.inked(|it| _ = it.egg(vec3(0.09, 1.31, 0.0), vec3(0.38, 0.37, 0.41), YELLOW));
    // A dark cap of fuzz makes the stripes go on over the head.
    it.egg(vec3(0.03, 1.47, 0.0), vec3(0.3, 0.25, 0.3), BROWN);
    for side in SIDES {
        let [root, bend, tip] = [(0.14, 1.62, 0.13), (0.17, 1.88, 0.21), (0.34, 2.0, 0.29)]
            .map(|(x, y, z)| vec3(x, y, z * side));
        it.rod([root, bend], [0.032; 2], INK).rod([bend, tip], [0.032; 2], INK);
        it.inked(|it| _ = it.ball(tip, 0.1, seat));
        it.egg(vec3(0.35, 1.2, 0.25 * side), vec3(0.05, 0.05, 0.07), BLUSH);
        it.rod([vec3(0.455, 1.15, 0.0), vec3(0.45, 1.19, 0.09 * side)], [0.018; 2], INK);
    }
}

fn arm(it: &mut Sculpt, seat: Color) {
    let hand = Vec3::NEG_Y * (ARM_LENGTH - 0.1);
    it.rod([Vec3::ZERO, hand], [0.05; 2], BROWN);
    it.hoop(hand + Vec3::Y * 0.13, 0.07, 0.04, Color::WHITE);
    it.inked(|it| _ = it.ball(hand, 0.15, seat));
}

fn foot(it: &mut Sculpt, seat: Color) {
    it.rod([vec3(0.0, 0.08, 0.0), vec3(-0.05, 0.4, 0.0)], [0.045; 2], BROWN);
    it.inked(|it| _ = it.egg(vec3(0.05, 0.08, 0.0), vec3(0.16, 0.09, 0.1), seat));
}

fn wing(it: &mut Sculpt, _: Color) {
    for (sweep, length) in [(0.25, 0.48), (1.0, 0.36)] {
        it.at(Transform::from_rotation(Quat::from_rotation_z(sweep)), |it| {
            it.inked(|it| _ = it.egg(Vec3::Y * length, vec3(0.55 * length, length, 0.035), WING));
        });
    }
}
