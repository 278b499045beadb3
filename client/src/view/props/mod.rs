//! Whatever is on the stage besides the fighters.

mod hazard;
mod item;
mod projectile;
mod surface;
mod telegraph;

use bevy::prelude::*;
pub(super) use hazard::Element;
pub(super) use item::draw_held;

use super::canvas::Canvas;
use super::paint::Finish;
use super::{Draw, rgb, sized};

pub(super) const SHADOW: Color = rgb(0x0C1458);

pub(super) fn plugin(app: &mut App) {
    let systems = (hazard::draw, item::draw, projectile::draw, surface::draw);
    app.add_systems(Update, systems.in_set(Draw::Match));
}

/// A blob on the ground, which is smaller and fainter the higher its owner is.
pub(super) fn draw_shadow(canvas: &mut Canvas, ground: Vec3, radius: f32, height: f32) {
    let nearness = 1.0 / (1.0 + 0.12 * height.max(0.0));
    let stamp = canvas.stamp("shadow", Finish::Glass, |it| {
        let profile = [(1.1, 0.0), (0.9, 0.55), (0.0, 0.62)];
        it.lathe(
            Vec3::ZERO,
            &profile.map(|(radius, alpha)| (radius, 0.0, SHADOW.with_alpha(alpha))),
        );
    });
    stamp.tinted(
        sized(ground + Vec3::Y * 0.06, radius * nearness),
        Color::WHITE.with_alpha(nearness),
    );
}
