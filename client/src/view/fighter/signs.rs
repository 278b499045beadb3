//! What is drawn around a fighter to show where it is and what it does.

use std::f32::consts::{PI, TAU};

use bevy::prelude::*;
use retick_arena::{Effect, Slot};

use super::OnStageItem;
use super::pose::Act;
use crate::mirror::point;
use crate::theme::seat_color;
use crate::view::canvas::Canvas;
use crate::view::effects::Shape;
use crate::view::outline::on_level;
use crate::view::paint::Finish;
use crate::view::sculpt::Sculpt;
use crate::view::{Fight, framing, props, rgb, sized};

const GOLD: Color = rgb(0xFFDD33);
/// How long the trail of a strike stays.
const SWOOSH_SECONDS: f32 = 0.2;

pub(super) fn draw(canvas: &mut Canvas, it: &OnStageItem, act: Act, fight: &Fight) {
    let (feet, seconds) = (it.place.translation, fight.seconds());
    let (radius, height) = (it.body.radius.to_f32(), it.body.height.to_f32());
    let (middle, color) = (feet + Vec3::Y * 0.6 * height, seat_color(it.fighter.seat));

    if let Some(ground) = fight.ground(it.body.position, feet) {
        props::draw_shadow(canvas, ground, 1.3 * radius, feet.y - ground.y);
        let is_local = fight.timeline.is_local(it.fighter.seat);
        let place = sized(ground + Vec3::Y * 0.07, radius + 0.3).with_rotation(it.place.rotation);
        let key = ("marker", it.fighter.seat, is_local);
        canvas.stamp(key, Finish::Flat, |it| marker(it, color, is_local)).at(place);
    }

    let mut orbit = |count: u8, centre: Vec3, reach: f32, size: f32| {
        for star in 0..count {
            let angle = 5.0 * seconds + TAU * f32::from(star) / f32::from(count);
            let place = sized(centre + on_level(Vec2::from_angle(angle) * reach, 0.0), size);
            Shape::Star.stamp(canvas).tinted(place.with_rotation(framing::rotation()), GOLD);
        }
    };
    match act {
        Act::GuardBroken => orbit(4, feet + Vec3::Y * 1.2 * height, 0.6, 0.2),
        Act::Charge(share) => orbit(5, middle, radius + 1.2 - 0.8 * share, 0.08 + 0.14 * share),
        _ if it.meter.is_full() => orbit(2, feet + Vec3::Y * 0.5, radius + 0.45, 0.17),
        _ => {}
    }

    if act == Act::Guard {
        // It shrinks and reddens as it nears breaking.
        let left = it.stamina.fraction().to_f32();
        let tint = rgb(0xFF4040).mix(&rgb(0x4FD8FF), (2.0 * left).min(1.0));
        bubble(canvas, middle, height * (0.62 + 0.16 * left), tint);
    } else if it.is_invulnerable && act != Act::Dash {
        bubble(canvas, middle, 0.8 * height, rgb(0xFFF0A0).with_alpha(0.6));
    }

    let velocity = point(it.body.velocity);
    if velocity.length() > 9.0 && !matches!(act, Act::Jump | Act::Fall | Act::Run(_)) {
        for step in [1.0, 2.0, 3.0] {
            let behind = middle - Vec3::Y * 0.4 - velocity.normalize() * (radius + 0.5 * step);
            let size = 0.34 - 0.07 * step + 0.03 * (40.0 * seconds + 2.0 * step).sin();
            Shape::Puff.stamp(canvas).at(sized(behind, size));
        }
    }
    swooshes(canvas, it, color, fight);
}

fn bubble(canvas: &mut Canvas, centre: Vec3, radius: f32, tint: Color) {
    canvas.stamp("bubble", Finish::Bubble, |it| globe(it, 0)).tinted(sized(centre, radius), tint);
}

/// A sphere of 16 rows, from the row `lowest` up.
fn globe(it: &mut Sculpt, lowest: u8) {
    let arc = (lowest..=16).map(|row| Vec2::from_angle(PI * (f32::from(row) / 16.0 - 0.5)));
    it.lathe(Vec3::ZERO, &arc.map(|at| (at.x, at.y, Color::WHITE)).collect::<Vec<_>>());
}

/// A ring on the ground, with a tip that shows the facing.
fn marker(it: &mut Sculpt, color: Color, is_local: bool) {
    let tip = |length: f32, width: f32| [vec2(0.88, -width), vec2(length, 0.0), vec2(0.88, width)];
    it.ring(Vec3::ZERO, 0.86, 1.0, color).tile(&tip(1.35, 0.3), 0.0, color);
    if is_local {
        it.ring(Vec3::NEG_Y * 0.005, 0.95, 1.11, Color::WHITE);
        it.tile(&tip(1.52, 0.46), -0.005, Color::WHITE);
    }
}

/// A trail along the far edge of each strike's hitbox, so that players learn a move's reach.
fn swooshes(canvas: &mut Canvas, it: &OnStageItem, color: Color, fight: &Fight) {
    let Some(performance) = it.action.performance() else { return };
    let Some(timing) = fight.data.get(performance.id) else { return };
    for part in &timing.parts {
        let (Effect::Strike(strike) | Effect::Grab(strike)) = &part.effect else { continue };
        let begins = it.action.since + u64::from(timing.startup_ticks) + u64::from(part.at);
        let share = fight.clock(it.entity).seconds_since(begins) / SWOOSH_SECONDS;
        let (ahead, radius) = (strike.hitbox.ahead.to_f32(), strike.hitbox.radius.to_f32());
        let feet = it.place.translation;
        // A strike to all sides warns of its reach, and then fills it.
        if ahead < 0.25 * radius {
            if share < 0.0
                && let Some(ground) = fight.ground(it.body.position, feet)
            {
                let place = sized(ground + Vec3::Y * 0.08, radius);
                Shape::Ripple.stamp(canvas).tinted(place, color.with_alpha(0.7));
            } else if (0.0..2.0).contains(&share) {
                let place = sized(feet + Vec3::Y * 0.3, radius * (0.8 + 0.15 * share));
                Shape::Ripple
                    .stamp(canvas)
                    .tinted(place, Color::WHITE.with_alpha(1.0 - share / 2.0));
                let dome = canvas.stamp("dome", Finish::Bubble, |it| globe(it, 8));
                dome.tinted(sized(feet, place.scale.x), color.with_alpha(1.0 - share / 2.0));
            }
        } else if (0.0..1.0).contains(&share) {
            let roll = if performance.slot == Slot::Light(1) { -0.25 } else { 0.25 };
            let swept = Quat::from_rotation_x(roll) * Quat::from_rotation_y(0.7 * share - 0.3);
            let place = sized(feet + Vec3::Y * 0.55 * it.body.height.to_f32(), ahead + radius)
                .with_rotation(it.place.rotation * swept);
            canvas
                .stamp(("swoosh", it.fighter.seat), Finish::Glass, |it| crescent(it, color))
                .tinted(place, Color::WHITE.with_alpha(1.0 - share * share));
        }
    }
}

fn crescent(it: &mut Sculpt, color: Color) {
    const STEPS: u8 = 12;
    let rib = |step: u8, depth: f32| {
        let share = f32::from(step) / f32::from(STEPS);
        on_level(Vec2::from_angle(2.2 * (share - 0.5)) * (1.0 - depth * (PI * share).sin()), 0.0)
    };
    let bands =
        [(0.0, Color::WHITE), (0.14, Color::WHITE), (0.2, color), (0.5, color.with_alpha(0.0))];
    for step in 0..STEPS {
        for (&(outer, pale), &(inner, deep)) in bands.iter().zip(&bands[1..]) {
            it.face(&[
                (rib(step + 1, outer), pale),
                (rib(step, outer), pale),
                (rib(step, inner), deep),
                (rib(step + 1, inner), deep),
            ]);
        }
    }
}
