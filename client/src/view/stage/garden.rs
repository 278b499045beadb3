//! A lawn in a lily pond, on a summer's day, seen at the size of a bee.

use std::f32::consts::TAU;

use bevy::prelude::*;

use super::backdrop::{Site, along_horizon, cloud, disc};
use super::theme::{Paving, Theme};
use crate::view::outline::{on_level, polygon, scatter};
use crate::view::paint::Lighting;
use crate::view::sculpt::Sculpt;
use crate::view::{rgb, sized};

const LEAF: Color = rgb(0x3FA84A);
const POLLEN: Color = rgb(0xFFC926);
const PETALS: [Color; 4] = [rgb(0xFFFFFF), rgb(0xFF8FB8), rgb(0xFFE066), rgb(0xC9A0FF)];

pub(super) const GARDEN: Theme = Theme {
    name: "garden",
    lighting: Lighting { sun: rgb(0xFFFCF2), shade: rgb(0xA0A4CC), crest: rgb(0xB8F4F4) },
    sky: [rgb(0xF2FBEA), rgb(0xA6E2FF), rgb(0x4FA8F5)],
    sea: [rgb(0x1E9CC4), rgb(0x9CE4E6)],
    surf: rgb(0xD8FAFA),
    paving: Paving::Chequered,
    tiles: [rgb(0x86CF55), rgb(0x6FBF4A)],
    raised_tiles: [rgb(0x3FAE6A), rgb(0x35A060)],
    rim: [rgb(0xF7E7B4), rgb(0xD9B878)],
    cliff: [rgb(0x8A5A38), rgb(0xB07C4C), rgb(0x6B5050)],
    motes: ([rgb(0xFFFFFF), rgb(0xFFC2DA)], -0.5),
    litter,
    fringe,
    scenery,
    skyline,
};

fn litter(it: &mut Sculpt, index: u32) {
    if index.is_multiple_of(2) {
        for lean in [-0.13, 0.0, 0.14] {
            it.rod(
                [Vec3::X * 0.4 * lean, vec3(lean, 0.24 - 0.4 * lean.abs(), 0.0)],
                [0.04, 0.0],
                LEAF,
            );
        }
    } else {
        for petal in polygon(Vec2::ZERO, 0.1, 5) {
            it.tile(&polygon(petal, 0.07, 6), 0.01, PETALS[index as usize / 2 % 3]);
        }
        it.tile(&polygon(Vec2::ZERO, 0.06, 6), 0.014, POLLEN);
    }
}

fn fringe(it: &mut Sculpt, index: u32) {
    let size = 0.3 + 0.2 * scatter(index, 0);
    it.egg(
        Vec3::NEG_Y * 0.2,
        vec3(1.2, 0.6 + scatter(index, 1), 1.0) * size * 0.8,
        LEAF.lighter(0.06 * scatter(index, 2)),
    );
}

fn scenery(it: &mut Sculpt, site: &Site) {
    for (index, place) in site.offshore(26, 1.5, 1) {
        it.at(place, |it| lily(it, index));
    }
    for (index, place) in site.wings(17, 2.5, 2) {
        let height = 3.6 + 2.0 * scatter(index, 4);
        it.at(place, |it| flower(it, height, PETALS[index as usize % PETALS.len()]));
    }
    for (index, place) in site.wings(7, 6.0, 3) {
        it.at(place, |it| toadstool(it, index));
    }
}

fn lily(it: &mut Sculpt, index: u32) {
    let mut pad = polygon(Vec2::ZERO, 1.4, 16);
    pad.rotate_left(index as usize % 16);
    pad.push(Vec2::ZERO);
    it.tile(&pad, 0.06 + 0.004 * index as f32, LEAF.lighter(0.1 * scatter(index, 0)));
    if index.is_multiple_of(3) {
        for petal in polygon(Vec2::ZERO, 0.6, 7) {
            it.rod(
                [on_level(petal * 0.3, 0.25), on_level(petal * 1.2, 0.7)],
                [0.26, 0.0],
                PETALS[1],
            );
        }
        it.ball(Vec3::Y * 0.45, 0.22, POLLEN);
    }
}

fn flower(it: &mut Sculpt, height: f32, color: Color) {
    let top = vec3(0.3, height, 0.3);
    it.rod([Vec3::ZERO, top - Vec3::Y * 0.1], [0.16, 0.1], LEAF);
    for side in [-1.0, 1.0] {
        let leaf =
            sized(top * (0.4 + 0.1 * side), 1.0).with_rotation(Quat::from_rotation_z(0.5 * side));
        it.at(leaf, |it| {
            _ = it.egg(Vec3::X * 0.75 * side, vec3(0.8, 0.08, 0.36), LEAF.lighter(0.05))
        });
    }
    it.at(sized(top, 1.0).with_rotation(Quat::from_rotation_x(0.6)), |it| {
        it.egg(
            Vec3::Y * 0.08,
            vec3(0.45, 0.25, 0.45),
            if color == PETALS[2] { rgb(0x8A5A38) } else { POLLEN },
        );
        for petal in 0..9_u8 {
            let around =
                Transform::from_rotation(Quat::from_rotation_y(TAU * f32::from(petal) / 9.0));
            it.at(around, |it| _ = it.egg(Vec3::X * 0.85, vec3(0.55, 0.07, 0.27), color));
        }
    });
}

fn toadstool(it: &mut Sculpt, index: u32) {
    let (cream, red, height) = (rgb(0xFFF1D6), rgb(0xF0483C), 1.6 + scatter(index, 0));
    it.egg(Vec3::ZERO, vec3(2.2, 0.6, 1.9), rgb(0x6FBF4A));
    it.rod([Vec3::ZERO, Vec3::Y * height], [0.6, 0.42], cream);
    let cap = [(0.0, 0.0), (1.6, 0.0), (1.55, 0.35), (1.2, 0.8), (0.65, 1.08), (0.0, 1.15)];
    it.lathe(Vec3::Y * height, &cap.map(|(radius, up)| (radius, up, red)));
    for (ring, up, count) in [(1.25, 0.6, 7), (0.55, 1.02, 3)] {
        for spot in polygon(Vec2::ZERO, ring, count) {
            it.egg(on_level(spot, height + up), vec3(0.24, 0.16, 0.24), cream);
        }
    }
}

fn skyline(it: &mut Sculpt) {
    for (x, chance) in along_horizon(11.0, 1) {
        cloud(it, vec3(x, 3.6 + 7.0 * chance * chance, -0.8), 0.9 + chance, Color::WHITE);
    }
    for (depth, spacing, height, color) in
        [(-0.6, 9.0, 2.6, 0xA4DCC4), (-0.4, 6.0, 1.5, 0x7CCB9C), (-0.2, 1.7, 0.7, 0x5DB884)]
    {
        for (x, chance) in along_horizon(spacing, height as u32 + 2) {
            disc(
                it,
                vec3(x, -0.2, depth),
                vec2(0.8 * spacing, height * (0.7 + 0.6 * chance)),
                rgb(color),
            );
        }
    }
}
