//! A shelf of ice in a polar sea, under the northern lights.

use bevy::prelude::*;

use super::backdrop::{Site, along_horizon, disc, peak};
use super::theme::{Paving, Theme};
use crate::view::outline::{polygon, scatter};
use crate::view::paint::Lighting;
use crate::view::sculpt::Sculpt;
use crate::view::{rgb, sized};

const SNOW: Color = rgb(0xFAFDFF);
const ICE: Color = rgb(0x8FDCF7);
const DEEP_ICE: Color = rgb(0x3C8FD9);
const SKY: [Color; 3] = [rgb(0xF5B8D0), rgb(0x5A5CB8), rgb(0x161A52)];

pub(super) const GLACIER: Theme = Theme {
    name: "glacier",
    lighting: Lighting { sun: rgb(0xFFFAFA), shade: rgb(0x98A4DE), crest: rgb(0x5FA8E8) },
    sky: SKY,
    sea: [rgb(0x12306E), rgb(0x6F7CCB)],
    surf: rgb(0x9FDCFA),
    paving: Paving::Cracked(rgb(0x78AEE6)),
    tiles: [rgb(0xC4E0F9), rgb(0xA5CDF3)],
    raised_tiles: [rgb(0x7CD4F5), rgb(0x5CBCEE)],
    rim: [SNOW, rgb(0xEAF6FF)],
    cliff: [ICE, rgb(0x62BCEE), DEEP_ICE],
    motes: ([SNOW, rgb(0xDCEEFF)], -1.3),
    litter,
    fringe,
    scenery,
    skyline,
};

fn litter(it: &mut Sculpt, index: u32) {
    if index.is_multiple_of(2) {
        let size = 0.1 + 0.12 * scatter(index, 0);
        it.egg(Vec3::ZERO, vec3(1.4 * size, 0.04, size), SNOW);
        it.egg(vec3(size, 0.0, 0.5 * size), vec3(size, 0.03, 0.6 * size), SNOW);
    }
}

fn fringe(it: &mut Sculpt, index: u32) {
    it.rod([Vec3::ZERO, Vec3::NEG_Y * (0.5 + 1.1 * scatter(index, 0))], [0.22, 0.0], rgb(0xDDF6FF));
}

fn scenery(it: &mut Sculpt, site: &Site) {
    for (index, place) in site.offshore(30, 1.0, 1) {
        let (radius, height) = (0.5 + scatter(index, 5), 0.2 + 0.005 * index as f32);
        it.at(place, |it| {
            _ = it.column(
                (Vec3::ZERO, height),
                5 + index % 3,
                [(radius, ICE), (0.92 * radius, SNOW)],
            )
        });
    }
    for (index, place) in site.wings(15, 3.5, 2) {
        it.at(place, |it| if index % 2 == 0 { iceberg(it, index) } else { islet(it, index) });
    }
}

fn iceberg(it: &mut Sculpt, index: u32) {
    let height = 3.0 + 2.0 * scatter(index, 0);
    it.tile(&polygon(Vec2::ZERO, 2.7, 7), 0.04, GLACIER.surf);
    for (x, z, size) in [(0.0, 0.0, 1.0), (1.4, 0.6, 0.6), (-1.3, 0.8, 0.45)] {
        let (foot, waist) = (vec3(x, 0.0, z), 0.6 * height * size);
        it.column((foot, waist), 5, [(2.0 * size, DEEP_ICE), (1.3 * size, ICE)]);
        it.column(
            (foot + Vec3::Y * waist, 0.4 * height * size),
            5,
            [(1.3 * size, SNOW), (0.0, SNOW)],
        );
    }
}

/// A floe with firs, and now and then an igloo.
fn islet(it: &mut Sculpt, index: u32) {
    it.column((Vec3::ZERO, 1.2), 7, [(2.7, DEEP_ICE), (2.5, ICE)]);
    it.column((Vec3::Y * 1.2, 0.25), 7, [(2.6, SNOW), (2.45, SNOW)]);
    for (x, z, size) in [(-1.2, -0.6, 1.0), (0.4, -1.3, 0.75)] {
        it.at(sized(vec3(x, 1.45, z), size), |it| {
            for tier in [0.0, 1.0, 2.0] {
                let colors = [(1.1 - 0.26 * tier, rgb(0x1F7A78)), (0.0, rgb(0xCFF0EC))];
                it.column((Vec3::Y * (0.2 + 0.7 * tier), 1.3), 7, colors);
            }
        });
    }
    if index % 4 == 1 {
        let (centre, door) = (vec3(0.8, 1.45, 0.5), vec3(0.8, 1.6, 1.75));
        it.ball(centre, 1.05, SNOW).rod([centre + Vec3::Y * 0.15, door], [0.5; 2], SNOW);
        it.rod([door, door + Vec3::Z * 0.02], [0.34; 2], rgb(0xFFC04A));
    }
}

fn skyline(it: &mut Sculpt) {
    // The sky's own colour at a height, into which the lights fade.
    let sky = |height: f32| match height {
        ..4.5 => SKY[0].to_linear().mix(&SKY[1].to_linear(), height / 4.5),
        _ => SKY[1].to_linear().mix(&SKY[2].to_linear(), (height - 4.5) / 10.5),
    };
    let curtain = |x: f32, rise: f32, glow: f32| {
        let height = 4.0 + 0.7 * (0.21 * x).sin() + 0.4 * (0.57 * x).cos() + rise;
        let strength = glow * (0.55 + 0.25 * (0.33 * x).cos() + 0.1 * (2.3 * x).sin());
        (
            vec3(x + 0.3 * rise, height, -0.9),
            sky(height).mix(&rgb(0x58FFC0).to_linear(), strength).into(),
        )
    };
    for x in (-70..70_i8).map(f32::from) {
        for [(low, below), (high, above)] in
            [[(-0.4, 0.0), (0.0, 1.0)], [(0.0, 1.0), (1.2, 0.3)], [(1.2, 0.3), (4.0, 0.0)]]
        {
            it.face(&[
                curtain(x, low, below),
                curtain(x + 1.0, low, below),
                curtain(x + 1.0, high, above),
                curtain(x, high, above),
            ]);
        }
    }
    for (x, chance) in along_horizon(1.1, 1) {
        disc(it, vec3(x, 3.5 + 14.0 * chance, -0.8), Vec2::splat(0.06), SNOW);
    }
    for (depth, spacing, height, colors) in [
        (-0.6, 6.5, 3.0, [0xF0E4FA, 0x8C8CD6, 0xB0A0DC]),
        (-0.3, 4.5, 1.9, [0xFFFFFF, 0x6F86D6, 0x8890D6]),
    ] {
        for (x, chance) in along_horizon(spacing, height as u32) {
            let size = vec2(1.6, 1.0) * height * (0.6 + 0.6 * chance);
            peak(it, vec3(x, 0.0, depth + 0.2 * chance), size, colors.map(rgb));
        }
    }
}
