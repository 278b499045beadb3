//! The shapes that the rules test, where the last tick had them. H shows and hides them.

use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;
use retick::math::Capsule;
use retick_arena::{Action, Body, Hazard, HitboxKind, Invulnerable, Item, Projectile};
use retick_bridge::{Sim, Vanished};

use super::canvas::Canvas;
use super::paint::Finish;
use super::{Draw, Fight, rgb};
use crate::mirror::point;

const KEY: KeyCode = KeyCode::KeyH;

#[derive(Resource, Default, PartialEq)]
struct Shown(bool);

pub(super) fn plugin(app: &mut App) {
    let systems = (toggle, draw.run_if(resource_equals(Shown(true)))).chain();
    app.init_resource::<Shown>().add_systems(Update, systems.in_set(Draw::Match));
}

fn toggle(keys: Res<ButtonInput<KeyCode>>, mut shown: ResMut<Shown>) {
    shown.0 ^= keys.just_pressed(KEY);
}

type Combatant<'a> = (Entity, &'a Sim<Body>, &'a Sim<Action>, Has<Sim<Invulnerable>>);

fn draw(
    fight: Fight,
    fighters: Query<Combatant, Without<Vanished>>,
    projectiles: Query<&Sim<Projectile>, Without<Vanished>>,
    items: Query<&Sim<Item>, Without<Vanished>>,
    hazards: Query<&Sim<Hazard>, Without<Vanished>>,
    mut canvas: ResMut<Canvas>,
) {
    for (entity, body, action, is_invulnerable) in &fighters {
        if !is_invulnerable {
            cage(&mut canvas, HitboxKind::Hurt, body.hurtbox());
        }
        // A streamed client has a rival's state only as far as it is confirmed.
        let clock = fight.clock(entity);
        for hitbox in action.hitboxes(body, clock.tick.max(clock.confirmed), &fight.data) {
            cage(&mut canvas, hitbox.kind, hitbox.shape);
        }
    }
    let items = items.iter().filter_map(|it| it.hitbox(&fight.data));
    let hazards = hazards.iter().filter_map(|it| it.hitbox(&fight.data));
    for shape in projectiles.iter().map(|it| it.hitbox()).chain(items).chain(hazards) {
        cage(&mut canvas, HitboxKind::Hit, shape);
    }
}

fn cage(canvas: &mut Canvas, kind: HitboxKind, shape: Capsule) {
    let color = rgb(match kind {
        HitboxKind::Hurt => 0x20F0FF,
        HitboxKind::Hit => 0xFF1030,
        HitboxKind::Grab => 0xE040FF,
    });
    let length = shape.end.y - shape.start.y;
    let stamp = canvas.stamp(("hitbox", shape.radius, length), Finish::Xray, |it| {
        let (radius, length) = (shape.radius.to_f32(), length.to_f32());
        let quarter = |first: f32, height: f32| {
            (0..=6_u8).map(move |step| {
                let at = Vec2::from_angle(FRAC_PI_2 * (first + f32::from(step) / 6.0)) * radius;
                (at.x, at.y + height, Color::WHITE.with_alpha(0.3))
            })
        };
        let profile: Vec<_> = quarter(-1.0, 0.0).chain(quarter(0.0, length)).collect();
        it.lathe(Vec3::ZERO, &profile);
        for (&(from, low, _), &(to, high, _)) in profile.iter().zip(&profile[1..]) {
            for side in [Vec3::X, Vec3::NEG_X, Vec3::Z] {
                let ends = [side * from + Vec3::Y * low, side * to + Vec3::Y * high];
                if ends[0].distance(ends[1]) > 0.001 {
                    it.rod(ends, [0.022; 2], Color::WHITE);
                }
            }
        }
        for height in [0.0, length] {
            it.hoop(Vec3::Y * height, radius, 0.022, Color::WHITE);
        }
    });
    stamp.tinted(Transform::from_translation(point(shape.start)), color);
}
