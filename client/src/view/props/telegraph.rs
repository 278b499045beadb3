//! Warnings. Every danger is marked in the same red, which fills as its time comes.

use bevy::prelude::*;

use crate::view::canvas::Canvas;
use crate::view::outline::rectangle;
use crate::view::paint::Finish;
use crate::view::sculpt::INK;
use crate::view::{framing, rgb, sized};

pub(super) const DANGER: Color = rgb(0xFF2A2A);
const LIFT: Vec3 = vec3(0.0, 0.065, 0.0);

/// `share` of the warning is over.
pub(super) fn circle(canvas: &mut Canvas, ground: Vec3, radius: f32, share: f32) {
    let rim = canvas.stamp("danger rim", Finish::Glass, |it| {
        it.ring(Vec3::ZERO, 0.0, 0.9, DANGER.with_alpha(0.22)).ring(Vec3::ZERO, 0.9, 0.97, DANGER);
        it.ring(Vec3::ZERO, 0.97, 1.01, Color::WHITE);
    });
    rim.at(Transform::from_translation(ground + LIFT).with_scale(vec3(radius, 1.0, radius)));
    let fill = canvas.stamp("danger fill", Finish::Glass, |it| {
        it.ring(Vec3::ZERO, 0.0, 0.9, DANGER.with_alpha(0.5));
    });
    fill.at(sized(ground + LIFT, radius * share.clamp(0.0, 1.0)));
}

/// A strip with arrows that run along it.
pub(super) fn lane(canvas: &mut Canvas, [from, to]: [Vec3; 2], half_width: f32, seconds: f32) {
    const SPACING_METRES: f32 = 1.6;
    const MAX_ARROWS: f32 = 24.0;
    let (length, way) = (from.distance(to).max(0.001), (to - from).normalize_or(Vec3::X));
    let strip = canvas.stamp("danger lane", Finish::Glass, |it| {
        it.tile(&rectangle(vec2(0.0, -0.5), vec2(0.9, 0.5)), 0.0, DANGER.with_alpha(0.3));
        for side in [-0.95, 0.95] {
            it.tile(&rectangle(vec2(side, -0.5), vec2(0.05, 0.5)), 0.0, DANGER);
        }
    });
    let start = Transform::from_translation(from + LIFT).looking_to(way, Vec3::Y);
    strip.at(start.with_scale(vec3(half_width, 1.0, length)));
    for index in 0..(length / SPACING_METRES).min(MAX_ARROWS) as u8 {
        let left = SPACING_METRES * (f32::from(index) + 1.0 - (2.0 * seconds).fract());
        arrow(canvas, to - way * left, way, 0.6 * half_width, DANGER);
    }
}

pub(super) fn arrow(canvas: &mut Canvas, ground: Vec3, way: Vec3, size: f32, color: Color) {
    let stamp = canvas.stamp("arrow", Finish::Flat, |it| {
        let corners = [(0.0, 0.0), (-1.0, 0.8), (-1.0, 0.2), (0.0, -0.6), (1.0, 0.2), (1.0, 0.8)];
        let [notch, rest @ ..] = corners.map(Vec2::from);
        let corners = rest.into_iter().chain([notch]).collect::<Vec<_>>();
        it.tile(&corners, 0.0, Color::WHITE);
    });
    stamp.tinted(sized(ground + LIFT * 1.1, size).looking_to(way, Vec3::Y), color);
}

/// An exclamation mark in a triangle.
pub(super) fn sign(canvas: &mut Canvas, at: Vec3, seconds: f32) {
    let stamp = canvas.stamp("danger sign", Finish::Flat, |it| {
        for (size, depth, color) in [(1.0, 0.0, INK), (0.8, 0.02, rgb(0xFFD21F))] {
            let corners = [vec2(0.0, 1.1), vec2(-1.0, -0.6), vec2(1.0, -0.6)];
            it.face(&corners.map(|corner| ((corner * size).extend(depth), color)));
        }
        it.block(vec3(0.0, 0.22, 0.04), vec3(0.17, 0.55, 0.01), INK);
        it.block(vec3(0.0, -0.25, 0.04), vec3(0.17, 0.17, 0.01), INK);
    });
    stamp.at(sized(at, 0.4 + 0.04 * (14.0 * seconds).sin()).with_rotation(framing::rotation()));
}
