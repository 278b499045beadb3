//! Shapes on the ground, as lists of corners that run from X towards Z.

use std::f32::consts::{FRAC_PI_2, TAU};

use bevy::prelude::*;
use retick_arena::{Footprint, Platform};

use crate::mirror::point;

pub(super) fn on_level(at: Vec2, height: f32) -> Vec3 {
    Vec3::new(at.x, height, at.y)
}

/// The corners of a regular polygon on the ground, from X towards Z.
pub(super) fn polygon(centre: Vec2, radius: f32, sides: u32) -> Vec<Vec2> {
    let corner = |index| centre + Vec2::from_angle(TAU * index as f32 / sides as f32) * radius;
    (0..sides).map(corner).collect()
}

pub(super) fn rectangle(centre: Vec2, half: Vec2) -> [Vec2; 4] {
    [vec2(1.0, 1.0), vec2(-1.0, 1.0), vec2(-1.0, -1.0), vec2(1.0, -1.0)]
        .map(|it| centre + it * half)
}

/// A number from 0 to 1 that looks random, and is always the same for an index and a purpose.
pub(super) fn scatter(index: u32, purpose: u32) -> f32 {
    let mut bits =
        index.wrapping_mul(0x9E37_79B9) ^ purpose.wrapping_add(1).wrapping_mul(0x85EB_CA6B);
    for _ in 0..2 {
        bits = (bits ^ (bits >> 15)).wrapping_mul(0x2C1B_3C6D);
    }
    (bits >> 8) as f32 / (1 << 24) as f32
}

/// A platform's edge, grown by `margin`. Any margin gives as many corners.
pub(super) fn edge(platform: &Platform, margin: f32) -> Vec<Vec2> {
    let centre = point(platform.top).xz();
    let half = (half_size(platform) + margin).max(Vec2::splat(0.02));
    if let Footprint::Disc { radius } = platform.shape {
        return polygon(centre, half.x, (16.0 + 4.0 * radius.to_f32()).min(64.0) as u32);
    }
    let bevel = half.min_element().min(0.3);
    let hubs = rectangle(centre, half - bevel);
    let mut corners = Vec::new();
    for (side, hub) in hubs.into_iter().enumerate() {
        let outwards = |turn: f32| Vec2::from_angle(FRAC_PI_2 * (side as f32 + turn)) * bevel;
        corners.extend([0.0, 0.5, 1.0].map(|turn| hub + outwards(turn)));
        // Long sides are divided, so that a cliff under them can be rough.
        let steps = (1.5 * half_size(platform)[side % 2]).clamp(1.0, 24.0) as u32;
        let along = |step| hub.lerp(hubs[(side + 1) % 4], step as f32 / steps as f32);
        corners.extend((1..steps).map(|step| along(step) + outwards(1.0)));
    }
    corners
}

pub(super) fn half_size(platform: &Platform) -> Vec2 {
    match platform.shape {
        Footprint::Disc { radius } => Vec2::splat(radius.to_f32()),
        Footprint::Box { width, depth } => vec2(width.to_f32(), depth.to_f32()) / 2.0,
    }
}

/// Whether `at` is inside a convex outline.
pub(super) fn is_inside(at: Vec2, convex: &[Vec2]) -> bool {
    sides(convex).all(|(from, to)| (to - from).perp_dot(at - from) >= 0.0)
}

/// The part of `shape` that is inside a convex outline.
pub(super) fn clip(shape: &[Vec2], convex: &[Vec2]) -> Vec<Vec2> {
    sides(convex).fold(shape.to_vec(), |shape, (from, to)| {
        let depth = |at: Vec2| (to - from).perp_dot(at - from);
        let mut kept = Vec::new();
        for (a, b) in sides(&shape) {
            let (depth_a, depth_b) = (depth(a), depth(b));
            if depth_a >= 0.0 {
                kept.push(a);
            }
            if depth_a * depth_b < 0.0 {
                kept.push(a.lerp(b, depth_a / (depth_a - depth_b)));
            }
        }
        kept
    })
}

fn sides(outline: &[Vec2]) -> impl Iterator<Item = (Vec2, Vec2)> {
    outline.iter().copied().zip(outline.iter().copied().cycle().skip(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn area(outline: &[Vec2]) -> f32 {
        sides(outline).map(|(a, b)| a.perp_dot(b) / 2.0).sum()
    }

    #[test]
    fn clipping_keeps_the_overlap() {
        let square = |x, y| rectangle(vec2(x, y), Vec2::ONE);
        assert_eq!(area(&clip(&square(1.0, 0.5), &square(0.0, 0.0))), 1.5);
        assert_eq!(area(&clip(&square(0.0, 0.0), &polygon(Vec2::ZERO, 9.0, 12))), 4.0);
        assert_eq!(clip(&square(5.0, 0.0), &square(0.0, 0.0)), []);
    }
}
