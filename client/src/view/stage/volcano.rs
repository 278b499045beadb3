//! Basalt in a lake of lava, at dusk.

use bevy::prelude::*;

use super::backdrop::{Site, along_horizon, cloud, disc, peak};
use super::theme::{Paving, Theme};
use crate::view::outline::{on_level, polygon, scatter};
use crate::view::paint::Lighting;
use crate::view::rgb;
use crate::view::sculpt::Sculpt;

const BASALT: Color = rgb(0x3C2F48);
const ASH: Color = rgb(0x6E5C78);
const GLOW: Color = rgb(0xFF7A24);
const EMBER: Color = rgb(0xFFD24A);

pub(super) const VOLCANO: Theme = Theme {
    name: "volcano",
    lighting: Lighting { sun: rgb(0xFFF4E8), shade: rgb(0xD09CA0), crest: rgb(0xFFC23A) },
    sky: [rgb(0xFF9440), rgb(0x8A2848), rgb(0x24122E)],
    sea: [rgb(0xA81C14), rgb(0xF2601E)],
    surf: rgb(0xFFC23A),
    paving: Paving::Cracked(rgb(0x5A2C3C)),
    tiles: [rgb(0x84728C), rgb(0x6C5C78)],
    raised_tiles: [rgb(0xB08C8C), rgb(0x9C7A80)],
    rim: [rgb(0xE8C4A4), rgb(0x6E5668)],
    cliff: [rgb(0x2A2036), BASALT, rgb(0xD9481C)],
    motes: ([EMBER, GLOW], 1.1),
    litter,
    fringe,
    scenery,
    skyline,
};

fn litter(it: &mut Sculpt, index: u32) {
    let size = 0.08 + 0.1 * scatter(index, 0);
    it.column((Vec3::ZERO, 0.6 * size), 5, [(size, BASALT), (0.6 * size, ASH.lighter(0.05))]);
}

fn fringe(it: &mut Sculpt, index: u32) {
    let length = 0.5 + 1.2 * scatter(index, 0);
    it.column((Vec3::NEG_Y * length, length), 5, [(0.12, BASALT), (0.26, BASALT.lighter(0.03))]);
}

fn scenery(it: &mut Sculpt, site: &Site) {
    for (index, place) in site.offshore(34, 0.0, 1) {
        let (radius, height) = (0.5 + 1.1 * scatter(index, 5), 0.15 + 0.005 * index as f32);
        it.at(place, |it| {
            _ = it.column(
                (Vec3::ZERO, height),
                5 + index % 3,
                [(radius, GLOW), (0.88 * radius, BASALT)],
            )
        });
    }
    for (index, place) in site.wings(15, 3.0, 2) {
        it.at(place, |it| {
            it.tile(&polygon(Vec2::ZERO, 2.3, 9), 0.04, EMBER);
            for (pillar, at) in
                (0..).zip(polygon(Vec2::ZERO, 1.15, 5).into_iter().chain([Vec2::ZERO]))
            {
                let height = 1.0 + 0.3 * pillar as f32 + 1.3 * scatter(index, pillar);
                it.column((on_level(at, 0.0), 0.7), 6, [(0.78, GLOW), (0.74, BASALT)]);
                it.column(
                    (on_level(at, 0.7), height - 0.7),
                    6,
                    [(0.74, BASALT), (0.68, ASH.darker(0.04))],
                );
            }
        });
    }
}

fn skyline(it: &mut Sculpt) {
    for (x, chance) in along_horizon(10.0, 1) {
        cloud(it, vec3(x, 5.0 + 7.0 * chance, -0.9), 1.0 + chance, rgb(0x54203E));
    }
    for (x, chance) in along_horizon(21.0, 4) {
        let height = 2.5 + 0.8 * chance;
        let at = |across: f32, up: f32, depth: f32| vec3(x + across, up * height, depth);
        let (foot, top) = (rgb(0x9A3440), rgb(0x3E1C38));
        for step in [1.0, 2.0, 3.0] {
            disc(
                it,
                at(0.35 * step * step, 1.0 + 0.2 * step, -0.8),
                vec2(0.6, 0.45) * (0.6 + 0.5 * step),
                rgb(0x40203A),
            );
        }
        disc(it, at(0.0, 1.0, -0.7), vec2(0.9, 0.35), EMBER);
        it.face(&[
            (at(-6.0, 0.0, -0.6), foot),
            (at(6.0, 0.0, -0.6), foot),
            (at(1.0, 1.0, -0.6), top),
            (at(-1.0, 1.0, -0.6), top),
        ]);
        for (start, end, low) in [(-0.55, -1.7, 0.35), (0.0, 0.3, 0.1), (0.6, 1.4, 0.55)] {
            it.face(&[
                (at(end, low, -0.55), GLOW),
                (at(start + 0.25, 1.0, -0.55), EMBER),
                (at(start - 0.25, 1.0, -0.55), EMBER),
            ]);
        }
    }
    for (x, chance) in along_horizon(3.6, 3) {
        let size = vec2(2.6, 1.5) * (0.6 + 0.7 * chance);
        peak(it, vec3(x, 0.0, 0.2 * chance - 0.3), size, [0x54284A, 0x301830, 0xA83830].map(rgb));
    }
}
