//! The fighters.

mod bee;
mod figure;
mod gear;
mod gesture;
mod penguin;
mod pose;
mod signs;
mod species;

use bevy::ecs::query::QueryData;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use retick::Seat;
use retick_arena::{
    Activity, Away, Body, Carrying, Data, Fighter, Invulnerable, Loadout, Meter, MovePhase, Phase,
    Stamina,
};
use retick_bridge::{Sim, SimRes, Vanished};

use self::figure::Figure;
use self::gesture::Gesture;
use self::pose::{Act, Pose};
use super::canvas::Canvas;
use super::effects::Happenings;
use super::{Draw, Fight, props, rgb, sized};
use crate::mirror::{ShownAction, point};

/// How quickly one pose gives way to the next.
const BLEND_RATE: f32 = 32.0;
const HIT_FLASH_SECONDS: f32 = 0.12;
const FULL_PACE_METRES_A_SECOND: f32 = 5.0;
/// The turn that faces the camera.
const TO_CAMERA: f32 = -std::f32::consts::FRAC_PI_2;

#[derive(QueryData)]
struct OnStage {
    entity: Entity,
    fighter: &'static Sim<Fighter>,
    body: &'static Sim<Body>,
    action: &'static ShownAction,
    stamina: &'static Sim<Stamina>,
    meter: &'static Sim<Meter>,
    place: &'static Transform,
    carrying: Option<&'static Sim<Carrying>>,
    is_invulnerable: Has<Sim<Invulnerable>>,
    is_away: Has<Sim<Away>>,
}

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, (draw, draw_felled).in_set(Draw::Match));
}

fn draw(
    fight: Fight,
    time: Res<Time<Real>>,
    phase: Res<SimRes<Phase>>,
    happenings: Res<Happenings>,
    fighters: Query<OnStage, Without<Vanished>>,
    mut poses: Local<HashMap<Seat, Pose>>,
    mut canvas: ResMut<Canvas>,
) {
    let winner = phase.outcome().and_then(|it| it.winner);
    for it in &fighters {
        let seat = it.fighter.seat;
        let Some(mut figure) = Figure::of(it.fighter.loadout, seat, &fight.data) else { continue };
        let (mut act, mut place) = (act(&it, &fight), *it.place);
        figure.is_close_up = winner == Some(seat);
        if act == Act::Idle && winner == Some(seat) {
            (act, place.rotation) = (Act::Victory, Quat::from_rotation_y(TO_CAMERA));
        }
        // Each seat breathes in its own time.
        let seconds = fight.seconds() + f32::from(seat.number());
        let mut wanted = Pose::of(act, figure.species, seconds);
        let carried = it.carrying.and_then(|carrying| fight.data.get(carrying.kind));
        if carried.is_some() {
            wanted = wanted.carrying(act);
        }
        let pose = poses.entry(seat).or_insert(wanted);
        *pose = pose.blend(&wanted, 1.0 - (-BLEND_RATE * time.delta_secs()).exp());

        let hit = happenings.hit(seat).map(|tick| fight.seconds_since(tick));
        let hand = figure.draw(&mut canvas, pose, place, wash(&it, act, hit, seconds), seconds);
        if let Some(kind) = carried {
            props::draw_held(&mut canvas, kind, hand);
        }
        signs::draw(&mut canvas, &it, act, &fight);
    }
}

fn act(it: &OnStageItem, fight: &Fight) -> Act {
    let clock = fight.clock(it.entity);
    let (now, velocity) = (clock.tick, point(it.body.velocity));
    let follow_through = |gesture, until| {
        let (done, left) = (clock.seconds_since(it.action.since), -clock.seconds_since(until));
        Act::Move(gesture, 2.0 * done / (done + left).max(0.001) - 0.25)
    };
    match it.action.activity {
        Activity::Free if !it.body.grounded && velocity.y > 0.0 => Act::Jump,
        Activity::Free if !it.body.grounded => Act::Fall,
        Activity::Free => match velocity.length() / FULL_PACE_METRES_A_SECOND {
            ..0.1 => Act::Idle,
            pace => Act::Run(pace.min(1.0)),
        },
        Activity::Dashing { .. } => Act::Dash,
        Activity::Guarding { .. } => Act::Guard,
        Activity::Charging => {
            Act::Charge(it.action.charge(now, &fight.data).map_or(0.0, |share| share.to_f32()))
        }
        Activity::Performing(performance) => {
            let pose = fight.data.get(performance.id).map_or("", |it| &it.pose);
            let progress = match it.action.move_progress(now, &fight.data) {
                Some((MovePhase::Startup, share)) => share.to_f32() - 1.0,
                Some((MovePhase::Active, share)) => share.to_f32(),
                Some((MovePhase::Recovery, share)) => share.to_f32() + 1.0,
                None => 2.0,
            };
            Act::Move(Gesture::of(pose, performance.slot), progress)
        }
        Activity::Holding { .. } => Act::Holding,
        Activity::Held { .. } => Act::Held,
        Activity::Throwing { until } => follow_through(Gesture::Throw, until),
        Activity::Using { until } => follow_through(Gesture::Consume, until),
        Activity::Stunned { .. } if it.body.grounded => Act::Stunned,
        Activity::Stunned { .. } => Act::Launched,
        Activity::Dazed { .. } => Act::GuardBroken,
    }
}

/// The colour that washes over a fighter who was hit this many seconds ago.
fn wash(it: &OnStageItem, act: Act, hit: Option<f32>, seconds: f32) -> Color {
    let pulse = |rate: f32| 0.5 + 0.5 * (rate * seconds).sin();
    let (color, strength) = match (hit, act) {
        (Some(age @ ..HIT_FLASH_SECONDS), _) => (0xFF7060, 0.6 * (1.0 - age / HIT_FLASH_SECONDS)),
        (_, Act::Charge(share)) => (0xFF8A1F, share * (0.1 + 0.25 * pulse(25.0))),
        _ if it.is_invulnerable => (0xFFF6C8, 0.25 * pulse(14.0)),
        _ if it.is_away => (0x8088A0, 0.7),
        _ => (0xFFFFFF, 0.0),
    };
    rgb(color).with_alpha(1.0 - strength.clamp(0.0, 1.0))
}

/// The rules take a beaten fighter off the stage at once. Here it tumbles into the sky.
fn draw_felled(
    fight: Fight,
    happenings: Res<Happenings>,
    fighters: Query<(&Sim<Fighter>, &Transform), Without<Sim<Body>>>,
    mut canvas: ResMut<Canvas>,
) {
    for (fighter, last) in &fighters {
        if let Some(tick) = happenings.felled(fighter.seat)
            && let Some(figure) = Figure::of(fighter.loadout, fighter.seat, &fight.data)
        {
            let age = fight.seconds_since(tick).max(0.0);
            let flight =
                last.rotation * vec3(-3.0, 0.0, 0.0) * age + Vec3::Y * age * (8.0 - 4.0 * age);
            let place = sized(last.translation + flight, 1.0 - age.powi(4))
                .with_rotation(Quat::from_rotation_y(TO_CAMERA));
            let pose = Pose::of(Act::KnockedOut(age), figure.species, age);
            figure.draw(&mut canvas, &pose, place, Color::WHITE, age);
        }
    }
}

/// Draws a fighter who shows off for the menu, turned this far to the right of the camera.
pub(super) fn parade(
    canvas: &mut Canvas,
    data: &Data,
    (loadout, seat): (Loadout, Seat),
    (feet, turn): (Vec3, f32),
    seconds: f32,
) {
    let Some(mut figure) = Figure::of(loadout, seat, data) else { return };
    figure.is_close_up = true;
    let rest = Pose::of(Act::Idle, figure.species, seconds);
    let cheering = (3.0 * (0.8 * seconds - 2.0).sin() - 2.0).clamp(0.0, 1.0);
    let cheer = Pose::of(Act::Victory, figure.species, seconds);
    let pose = if cheering > 0.3 {
        rest.blend(&cheer, cheering)
    } else {
        cheer.blend(&rest, 1.0 - cheering)
    };
    let turned = Quat::from_rotation_y(TO_CAMERA + turn + 0.15 * (0.7 * seconds).sin());
    let place = sized(feet, 1.2).with_rotation(turned);
    figure.draw(canvas, &pose, place, Color::WHITE, seconds);
    props::draw_shadow(canvas, feet, 0.85, 0.0);
}
