//! What surrounds the platforms. As in a theatre, the sky is a painted wall at the sea's far end,
//! so that it shows although the camera looks down.

use std::f32::consts::PI;

use bevy::prelude::*;

use super::theme::Theme;
use crate::view::outline::{on_level, polygon, scatter};
use crate::view::sculpt::Sculpt;
use crate::view::{framing, sized};

/// From the stage to the sky.
const DEPTH_METRES: f32 = 19.0;
/// The sea and the sky reach this far to each side.
const EXTENT_METRES: f32 = 400.0;
/// What is painted on the sky reaches this far.
const SKYLINE_METRES: f32 = 70.0;
/// The height of the block of motes that repeats.
const WEATHER_METRES: f32 = 14.0;

/// Where the stage is.
pub(super) struct Site {
    pub(super) bounds: Rect,
    pub(super) sea_level: f32,
}

impl Site {
    fn horizon(&self) -> f32 {
        self.bounds.min.y - DEPTH_METRES
    }

    /// Places in the sea that hide no platform: to its sides and behind it, this far off at least.
    pub(super) fn offshore(
        &self,
        count: u32,
        gap: f32,
        seed: u32,
    ) -> impl Iterator<Item = (u32, Transform)> {
        (0..count).map(move |index| {
            let chance = |purpose| scatter(index + 100 * seed, purpose);
            let around =
                Vec2::from_angle(PI * (0.88 + 1.24 * (index as f32 + chance(0)) / count as f32));
            let square = around / around.abs().max_element().sqrt();
            let at =
                self.bounds.center() + square * (self.bounds.half_size() + gap + 9.0 * chance(1));
            let place = sized(on_level(at, self.sea_level), 0.75 + 0.5 * chance(2));
            (index, place.with_rotation(Quat::from_rotation_y(chance(3) - 0.5)))
        })
    }

    /// The same for what is tall, which keeps to the sides so that fighters stand out against the sea.
    pub(super) fn wings(
        &self,
        count: u32,
        gap: f32,
        seed: u32,
    ) -> impl Iterator<Item = (u32, Transform)> {
        self.offshore(count, gap, seed).filter(|(_, place)| {
            (place.translation.x - self.bounds.center().x).abs() > 0.7 * self.bounds.half_size().x
        })
    }

    pub(super) fn fade_into_distance(&self, it: &mut Sculpt, theme: &Theme) {
        let haze = theme.sea[1].to_linear();
        it.repaint(|at, _, color| {
            let depth = ((self.bounds.min.y - at.z) / DEPTH_METRES).clamp(0.0, 1.0);
            color.mix(&haze, 0.03 + 0.3 * depth)
        });
    }

    pub(super) fn sea(&self, it: &mut Sculpt, theme: &Theme) {
        let [near, far] = theme.sea;
        let rows = [
            (EXTENT_METRES, near.with_alpha(0.4)),
            (self.bounds.center().y, near.with_alpha(0.4)),
            (self.horizon() + 7.0, near.mix(&far, 0.55).with_alpha(0.35)),
            (self.horizon(), far.with_alpha(0.0)),
        ];
        bands(it, &rows.map(|(z, color)| (vec3(0.0, self.sea_level, z), color)));
    }

    pub(super) fn sky(&self, it: &mut Sculpt, theme: &Theme) {
        let foot = vec3(self.bounds.center().x, self.sea_level, self.horizon());
        it.at(Transform::from_translation(foot), |it| {
            let [low, middle, high] = theme.sky;
            let rows = [(0.0, low), (4.5, middle), (15.0, high)];
            bands(it, &rows.map(|(height, color)| (vec3(0.0, height, -1.0), color)));
            bands(it, &[(Vec3::Z * 0.1, theme.sea[1]), (Vec3::NEG_Z, theme.sea[1])]);
            (theme.skyline)(it);
        });
    }

    pub(super) fn motes(&self, it: &mut Sculpt, theme: &Theme) {
        let area = self.bounds.inflate(8.0);
        for index in 0..90 {
            let chance = |purpose| scatter(index, purpose);
            let at = on_level(
                area.min + area.size() * vec2(chance(0), 0.6 * chance(1)),
                WEATHER_METRES * chance(2),
            );
            it.at(sized(at, 0.03 + 0.03 * chance(3)).with_rotation(framing::rotation()), |it| {
                disc(it, Vec3::ZERO, Vec2::ONE, theme.motes.0[index as usize % 2]);
            });
        }
    }
}

/// Where the blocks of motes are at this time.
pub(super) fn drift(theme: &Theme, seconds: f32) -> impl Iterator<Item = Transform> {
    let height = (theme.motes.1 * seconds).rem_euclid(WEATHER_METRES);
    let sway = 0.8 * (0.6 * seconds).sin();
    [-1.5, -0.5, 0.5]
        .into_iter()
        .map(move |block| Transform::from_xyz(sway, height + block * WEATHER_METRES, 0.0))
}

/// Strips from side to side, which blend from each row to the next.
fn bands(it: &mut Sculpt, rows: &[(Vec3, Color)]) {
    let side = Vec3::X * EXTENT_METRES;
    for (&(a, first), &(b, second)) in rows.iter().zip(&rows[1..]) {
        it.face(&[(a - side, first), (a + side, first), (b + side, second), (b - side, second)]);
    }
}

/// An upright ellipse.
pub(super) fn disc(it: &mut Sculpt, centre: Vec3, radii: Vec2, color: Color) {
    let corners = polygon(Vec2::ZERO, 1.0, 24).into_iter();
    it.face(&corners.map(|at| (centre + (at * radii).extend(0.0), color)).collect::<Vec<_>>());
}

/// Places along the horizon about this far apart, each with a number from 0 to 1.
pub(super) fn along_horizon(spacing: f32, seed: u32) -> impl Iterator<Item = (f32, f32)> {
    (0..(2.0 * SKYLINE_METRES / spacing) as u32).map(move |index| {
        let x = spacing * (index as f32 + 0.7 * scatter(index, seed)) - SKYLINE_METRES;
        (x, scatter(index, seed + 50))
    })
}

/// A painted peak, with a lit and a shaded side.
pub(super) fn peak(it: &mut Sculpt, foot: Vec3, size: Vec2, [lit, shaded, mist]: [Color; 3]) {
    let (top, ridge) = (foot + Vec3::Y * size.y, foot + Vec3::X * 0.25 * size.x);
    it.face(&[(foot - Vec3::X * size.x, mist), (ridge, mist), (top, lit)]);
    it.face(&[(ridge, mist.mix(&shaded, 0.4)), (foot + Vec3::X * size.x, mist), (top, shaded)]);
}

pub(super) fn cloud(it: &mut Sculpt, centre: Vec3, size: f32, color: Color) {
    for (x, y, radius) in
        [(-1.3, 0.0, 0.5), (-0.5, 0.3, 0.8), (0.5, 0.15, 0.65), (1.3, -0.05, 0.42)]
    {
        disc(it, centre + vec3(x, y, 0.0) * size, vec2(1.35, 0.9) * radius * size, color);
    }
}
