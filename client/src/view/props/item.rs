//! Items, on the ground, in the air and in a hand.

use bevy::prelude::*;
use retick_arena::{Fuse, Item, ItemKind, ItemState, Purpose};
use retick_bridge::{Sim, Vanished};

use super::{draw_shadow, telegraph};
use crate::view::canvas::{Canvas, Stamp};
use crate::view::effects::Shape;
use crate::view::paint::Finish;
use crate::view::sculpt::Sculpt;
use crate::view::{Fight, framing, rgb, sized};

/// An item blinks for this long before it vanishes.
const BLINK_SECONDS: f32 = 2.0;
const WOOD: Color = rgb(0xC98A4B);
const GOLD: Color = rgb(0xFFDD33);

type Placed<'a> = (Entity, &'a Sim<Item>, &'a Transform, Option<&'a Sim<Fuse>>);

pub(super) fn draw(
    fight: Fight,
    items: Query<Placed, Without<Vanished>>,
    mut canvas: ResMut<Canvas>,
) {
    let seconds = fight.seconds();
    for (entity, item, &Transform { translation, .. }, fuse) in &items {
        let Some(kind) = fight.data.get(item.kind) else { continue };
        let ground = fight.ground(item.position, translation);
        let (clock, mut wash) = (fight.clock(entity), Color::WHITE);
        if let (Some(fuse), Purpose::Bomb { radius, .. }) = (fuse, &kind.purpose) {
            let (burnt, left) = (clock.seconds_since(fuse.since), -clock.seconds_since(fuse.until));
            wash = rgb(0xFF3020).with_alpha(0.7 + 0.3 * (10.0 * burnt * burnt).cos());
            let spark = sized(translation + Vec3::Y * 1.15, 0.25 + 0.08 * (40.0 * seconds).sin());
            Shape::Flash.stamp(&mut canvas).tinted(spark.with_rotation(framing::rotation()), GOLD);
            if let Some(ground) = ground {
                telegraph::circle(
                    &mut canvas,
                    ground,
                    radius.to_f32(),
                    burnt / (burnt + left).max(0.001),
                );
            }
        }
        let (height, turned) = match item.state {
            ItemState::Held { .. } => continue,
            ItemState::Flying { .. } => (0.35, Quat::from_rotation_z(-16.0 * seconds)),
            ItemState::Lying { .. } if fuse.is_some() => (0.38, Quat::IDENTITY),
            ItemState::Lying { until } => {
                let halo = sized(translation + Vec3::Y * 0.08, 0.72 + 0.06 * (4.0 * seconds).sin());
                Shape::Ripple.stamp(&mut canvas).tinted(halo, GOLD);
                if clock.seconds_since(until) > -BLINK_SECONDS && (6.0 * seconds).fract() < 0.35 {
                    continue;
                }
                let turned = Quat::from_rotation_y(1.8 * seconds) * Quat::from_rotation_z(0.3);
                (0.65 + 0.1 * (3.0 * seconds).sin(), turned)
            }
        };
        let place = sized(translation + Vec3::Y * height, 1.0).with_rotation(turned);
        model(&mut canvas, kind).tinted(place, wash);
        if let Some(ground) = ground {
            draw_shadow(&mut canvas, ground, 0.4, translation.y - ground.y);
        }
    }
}

pub(in crate::view) fn draw_held(canvas: &mut Canvas, kind: &ItemKind, hand: Transform) {
    let is_weapon = matches!(kind.purpose, Purpose::Weapon { .. });
    let (lift, size) = if is_weapon { (0.45, 1.15) } else { (0.25, 0.85) };
    model(canvas, kind).at(hand * sized(Vec3::Y * lift, size));
}

/// A look that this client does not know is drawn as the usual item of its purpose.
fn model<'a>(canvas: &'a mut Canvas, kind: &ItemKind) -> &'a mut Stamp {
    let (name, carve): (_, fn(&mut Sculpt)) = match (kind.look.as_str(), &kind.purpose) {
        ("apple", _) => ("apple", apple),
        ("mallet", _) => ("mallet", mallet),
        ("bomb", _) | (_, Purpose::Bomb { .. }) => ("bomb", bomb),
        (_, Purpose::Heal { .. }) => ("apple", apple),
        (_, Purpose::Weapon { .. }) => ("mallet", mallet),
    };
    canvas.stamp(name, Finish::Toy, carve)
}

fn apple(it: &mut Sculpt) {
    it.inked(|it| {
        for side in [-0.08, 0.08] {
            it.egg(Vec3::X * side, vec3(0.3, 0.34, 0.34), rgb(0xF5303A));
        }
        it.egg(vec3(0.17, 0.45, 0.0), vec3(0.17, 0.06, 0.1), rgb(0x58D040));
    });
    it.rod([Vec3::Y * 0.25, vec3(-0.04, 0.52, 0.0)], [0.035; 2], rgb(0x5A3820));
}

fn mallet(it: &mut Sculpt) {
    let across = |x: f32| vec3(x, 0.35, 0.0);
    it.inked(|it| {
        it.rod([Vec3::NEG_Y * 0.55, Vec3::Y * 0.3], [0.06; 2], WOOD);
        it.rod([across(-0.36), across(0.36)], [0.24; 2], rgb(0xE8483A));
        for side in [-1.0, 1.0] {
            it.rod([across(0.26 * side), across(0.42 * side)], [0.28; 2], GOLD);
        }
    });
}

fn bomb(it: &mut Sculpt) {
    it.inked(|it| {
        it.ball(Vec3::ZERO, 0.38, rgb(0x363A58));
        it.rod([Vec3::Y * 0.3, Vec3::Y * 0.47], [0.13; 2], rgb(0xAEB9CC));
        it.rod([Vec3::Y * 0.45, vec3(0.07, 0.7, 0.0)], [0.035; 2], rgb(0xFFF1D6));
    });
    it.hoop(Vec3::ZERO, 0.36, 0.05, rgb(0xFF5A30));
}
