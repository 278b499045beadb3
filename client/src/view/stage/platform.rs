//! Platforms of any shape, in any theme.

use bevy::prelude::*;
use retick_arena::{Platform, Stage};

use super::backdrop::Site;
use super::theme::{Paving, Theme};
use crate::mirror::point;
use crate::view::outline::{
    clip, edge, half_size, is_inside, on_level, polygon, rectangle, scatter,
};
use crate::view::props::SHADOW;
use crate::view::sculpt::Sculpt;
use crate::view::{framing, sized};

/// The rules carry a fighter a little past the edge, so it is drawn a little larger.
const OVERHANG_METRES: f32 = 0.15;
const RIM_METRES: f32 = 0.3;
const TILE_METRES: f32 = 1.9;
/// A larger platform gets larger tiles.
const MAX_TILES_ACROSS: f32 = 24.0;
const MAX_LITTER: f32 = 80.0;

pub(super) fn carve(it: &mut Sculpt, platform: &Platform, theme: &Theme, site: &Site) {
    let (top, thickness) = (point(platform.top), platform.thickness.to_f32());
    let [outer, inner] = [0.0, RIM_METRES].map(|inset| edge(platform, OVERHANG_METRES - inset));
    let lip = top.y - if has_cliff(platform) { 0.4 } else { thickness };
    it.wall((&inner, top.y, theme.rim[0]), (&outer, top.y, theme.rim[0]));
    it.wall((&outer, top.y, theme.rim[1]), (&outer, lip, theme.rim[1]));
    pave(it, platform, &inner, theme);

    let half = half_size(platform);
    for index in 0..(0.7 * half.x * half.y).min(MAX_LITTER) as u32 {
        let at = top.xz() + half * (vec2(scatter(index, 7), scatter(index, 8)) * 2.0 - 1.0);
        if is_inside(at, &inner) {
            it.at(sized(on_level(at, top.y), 1.0), |it| (theme.litter)(it, index));
        }
    }
    if platform.floating || has_cliff(platform) {
        for (index, corner) in (0..).zip(edge(platform, 0.0)) {
            let size = if platform.floating { 0.45 } else { 1.0 };
            it.at(sized(on_level(corner, lip), size), |it| (theme.fringe)(it, index));
        }
    }
    if has_cliff(platform) {
        cliff(it, platform, lip, theme, site);
    }
}

/// A floating platform, as it is drawn while somebody is under or behind it.
pub(super) fn ghost(it: &mut Sculpt, platform: &Platform, theme: &Theme) {
    let top = platform.top.y.to_f32();
    let [outer, inner] = [0.0, RIM_METRES].map(|inset| edge(platform, OVERHANG_METRES - inset));
    let [upper, side] = theme.rim.map(|color| color.with_alpha(0.6));
    it.tile(&inner, top, theme.raised_tiles[0].with_alpha(0.35));
    it.wall((&inner, top, upper), (&outer, top, upper));
    it.wall((&outer, top, side), (&outer, top - platform.thickness.to_f32(), side));
}

/// Whether it would hide the middle of a fighter whose feet are here.
pub(super) fn hides(platform: &Platform, feet: Vec3) -> bool {
    let (top, to_camera) = (point(platform.top), framing::rotation() * Vec3::Z);
    let middle = feet + Vec3::Y * 0.8;
    let crossing = middle + to_camera * (top.y - middle.y) / to_camera.y;
    middle.y < top.y && is_inside(crossing.xz(), &edge(platform, 0.6))
}

fn pave(it: &mut Sculpt, platform: &Platform, floor: &[Vec2], theme: &Theme) {
    let (top, half) = (point(platform.top), half_size(platform));
    let size = TILE_METRES.max(2.0 * half.max_element() / MAX_TILES_ACROSS);
    let reach = (half / size * 1.2).ceil().as_ivec2() + 1;
    let [light, dark] = if platform.floating { theme.raised_tiles } else { theme.tiles };
    if let Paving::Cracked(color) = theme.paving {
        it.tile(floor, top.y - 0.01, color);
    }
    for (x, z) in (-reach.x..=reach.x).flat_map(|x| (-reach.y..=reach.y).map(move |z| (x, z))) {
        let (cell, chance) = (vec2(x as f32, z as f32), scatter((x * 97 + z) as u32, 5));
        let (corners, shade) = match theme.paving {
            Paving::Chequered => {
                let corners = rectangle(top.xz() + cell * size, Vec2::splat(size / 2.0));
                (corners.to_vec(), 0.8 * ((x + z) & 1) as f32 + 0.2 * chance)
            }
            Paving::Cracked(_) => {
                let centre = top.xz() + vec2(0.866 * cell.x, cell.y + 0.5 * (x & 1) as f32) * size;
                // Neighbours share corners, so a warp of the plane keeps them together.
                let warp = |at: Vec2| {
                    at + vec2((1.7 * at.y + at.x).sin(), (2.1 * at.x - 0.6 * at.y).cos()) * 0.24
                };
                let hexagon = polygon(centre, 0.577 * size - 0.04, 6);
                (hexagon.into_iter().map(warp).collect(), chance)
            }
        };
        it.tile(&clip(&corners, floor), top.y, light.mix(&dark, shade));
    }
}

/// Rough rock from the lip down to the sea. It narrows below the platform's solid part.
fn cliff(it: &mut Sculpt, platform: &Platform, lip: f32, theme: &Theme, site: &Site) {
    let bottom = (point(platform.top).y - platform.thickness.to_f32()).max(site.sea_level);
    let (centre, taper) = (point(platform.top).xz(), taper(platform));
    let [high, middle, low] = theme.cliff;
    let levels = [
        (lip, 0.0, high),
        (lip.midpoint(bottom), 0.1, middle),
        (bottom, 0.3, middle),
        (site.sea_level, taper + 0.3, low),
    ];
    let rings: Vec<Vec<_>> = (0..)
        .zip(levels)
        .map(|(level, (height, inset, color))| {
            let rough = |(index, at): (u32, Vec2)| {
                let (chance, roughness) = (scatter(index, level) - 0.5, level.min(1) as f32);
                let at = at + (at - centre).normalize_or_zero() * 0.55 * chance * roughness;
                let sag =
                    if level < 3 { (scatter(index, level + 9) - 0.5) * roughness } else { 0.0 };
                (on_level(at, height + 0.8 * sag), color)
            };
            (0..).zip(edge(platform, -inset)).map(rough).collect()
        })
        .collect();
    for (upper, lower) in rings.iter().zip(&rings[1..]) {
        for this in 0..upper.len() {
            let next = (this + 1) % upper.len();
            it.face(&[upper[this], upper[next], lower[next]]).face(&[
                upper[this],
                lower[next],
                lower[this],
            ]);
        }
    }
    it.tile(&edge(platform, 0.25 - taper), site.sea_level + 0.05, theme.surf);
}

/// What is thin stays open below, since fighters can pass there.
fn has_cliff(platform: &Platform) -> bool {
    !platform.floating && platform.thickness.to_f32() > 1.0
}

fn taper(platform: &Platform) -> f32 {
    0.12 * half_size(platform).min_element()
}

/// What each platform casts straight down, which shows where it is.
pub(super) fn shadows(it: &mut Sculpt, stage: &Stage, theme: &Theme, site: &Site) {
    for upper in &stage.platforms {
        let shadow = edge(upper, if upper.floating { 0.0 } else { 0.4 });
        for lower in stage.platforms.iter().filter(|lower| lower.top.y < upper.top.y) {
            let on_floor = clip(&shadow, &edge(lower, OVERHANG_METRES));
            it.tile(&on_floor, lower.top.y.to_f32() + 0.015, SHADOW.with_alpha(0.42));
        }
        if has_cliff(upper) {
            let [near, far] = [-taper(upper), 1.4].map(|margin| edge(upper, margin));
            let height = site.sea_level + 0.02;
            it.wall(
                (&near, height, theme.surf.with_alpha(0.5)),
                (&far, height, theme.surf.with_alpha(0.0)),
            );
        }
    }
}
