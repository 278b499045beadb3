//! Stingers and shards, with a trail in their owner's colour. A model flies towards its -Z.

use bevy::prelude::*;
use retick_arena::Projectile;
use retick_bridge::{Sim, Vanished};

use super::draw_shadow;
use crate::theme::seat_color;
use crate::view::canvas::Canvas;
use crate::view::paint::Finish;
use crate::view::{Fight, rgb};

pub(super) fn draw(
    fight: Fight,
    projectiles: Query<(&Sim<Projectile>, &Transform), Without<Vanished>>,
    mut canvas: ResMut<Canvas>,
) {
    for (projectile, place) in &projectiles {
        let Some(shot) = projectile.shot(&fight.data) else { continue };
        let (radius, color) = (projectile.radius.to_f32(), seat_color(projectile.owner));
        let stamp =
            canvas.stamp(("shot", &shot.look, shot.radius, projectile.owner), Finish::Toy, |it| {
                let along = |from: f32, to: f32| [from, to].map(|it| Vec3::Z * it * radius);
                it.rod(along(0.8, 5.0), [0.36 * radius, 0.0], color);
                it.inked(|it| match shot.look.as_str() {
                    "stinger" => {
                        it.rod(along(0.0, -1.9), [0.45 * radius, 0.0], Color::WHITE);
                        it.rod(along(0.0, 0.6), [0.55 * radius; 2], rgb(0xFFCC1A));
                        it.rod(along(0.6, 1.1), [0.55 * radius, 0.4 * radius], rgb(0x2B1C1A));
                    }
                    "shard" => {
                        it.rod(along(0.0, -2.0), [0.75 * radius, 0.0], rgb(0xE2FAFF));
                        it.rod(along(0.0, 1.3), [0.75 * radius, 0.2 * radius], rgb(0x62CCFF));
                    }
                    _ => _ = it.ball(Vec3::ZERO, radius, color),
                });
            });
        stamp.at(*place);
        if let Some(ground) = fight.ground(projectile.position, place.translation) {
            draw_shadow(&mut canvas, ground, radius, place.translation.y - ground.y);
        }
    }
}
