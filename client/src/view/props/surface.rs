//! Honey and ice. The rim has the colour of the owner, whom the patch does not hinder.

use bevy::prelude::*;
use retick_arena::{Patch, Platform, Surface};
use retick_bridge::{Sim, Vanished};

use crate::mirror::point;
use crate::theme::seat_color;
use crate::view::canvas::Canvas;
use crate::view::outline::{clip, edge, is_inside, on_level, polygon, scatter};
use crate::view::paint::Finish;
use crate::view::sculpt::Sculpt;
use crate::view::{Fight, rgb};

const SPREAD_SECONDS: f32 = 0.15;
const DRY_SECONDS: f32 = 0.4;

pub(super) fn draw(
    fight: Fight,
    surfaces: Query<(Entity, &Sim<Surface>, &Transform), Without<Vanished>>,
    mut canvas: ResMut<Canvas>,
) {
    let Some(stage) = fight.stage() else { return };
    for (entity, surface, place) in &surfaces {
        let Some(patch) = surface.patch(&fight.data) else { continue };
        let clock = fight.clock(entity);
        let (age, left) = (clock.seconds_since(surface.since), -clock.seconds_since(surface.until));
        let size = (age / SPREAD_SECONDS).min(left / DRY_SECONDS).clamp(0.01, 1.0);
        let floors = stage.platforms.iter().filter(|it| it.top.y == surface.position.y);
        let key =
            (&patch.look, surface.position.to_array(), surface.radius, surface.owner, &stage.id);
        // It sinks as it ages, so that of two patches the newer one shows.
        let lift = Vec3::Y * (0.025 + 0.025 * left / (age + left).max(0.001));
        canvas
            .stamp(key, Finish::Flat, |it| {
                floors.for_each(|floor| carve(it, surface, patch, floor))
            })
            .at(Transform::from_translation(place.translation + lift)
                .with_scale(vec3(size, 1.0, size)));
    }
}

/// The part that lies on `floor`.
fn carve(it: &mut Sculpt, surface: &Surface, patch: &Patch, floor: &Platform) {
    let (centre, radius) = (point(surface.position).xz(), surface.radius.to_f32());
    let floor: Vec<_> = edge(floor, 0.0).into_iter().map(|corner| corner - centre).collect();
    let is_ice = match patch.look.as_str() {
        "ice" => true,
        "honey" => false,
        _ => patch.grip < patch.speed,
    };
    let [deep, body, glint] =
        if is_ice { [0x5FC8F5, 0xA8ECFF, 0xFFFFFF] } else { [0xE88A0C, 0xFFB81F, 0xFFE680] }
            .map(rgb);
    let shape = |inset: f32| -> Vec<_> {
        let corners = polygon(Vec2::ZERO, radius - inset, if is_ice { 11 } else { 40 });
        let wobble = |at: Vec2| 1.0 + 0.035 * (5.0 * at.to_angle() + centre.x).sin();
        corners.into_iter().map(|at| at * wobble(at)).collect()
    };
    for (inset, height, color) in
        [(0.0, 0.0, seat_color(surface.owner)), (0.07, 0.0004, deep), (0.26, 0.0008, body)]
    {
        it.tile(&clip(&shape(inset), &floor), height, color);
    }
    for index in 0..(5.0 * radius).min(40.0) as u32 {
        let at = Vec2::from_angle(2.4 * index as f32) * 0.8 * radius * scatter(index, 1).sqrt();
        let size = 0.1 + 0.14 * scatter(index, 2);
        if is_ice {
            let streak = [vec2(2.5, -2.0), vec2(0.4, 0.2), vec2(-2.5, 2.0), vec2(-0.4, -0.2)];
            it.tile(&clip(&streak.map(|it| at + it * size), &floor), 0.0012, glint);
        } else if is_inside(at, &floor) {
            it.egg(on_level(at, 0.0), vec3(size, 0.6 * size, size), deep);
            it.egg(on_level(at, 0.25 * size), vec3(0.7, 0.45, 0.7) * size, glint);
        }
    }
}
