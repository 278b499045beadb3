//! Animation. A pose is a function of the mirrored state and the time, so a rollback cannot leave
//! a fighter in the wrong one.

use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use retick_arena::{Attack, Body, Fighter, Invulnerable, Stun, Tuning};
use retick_bridge::{Sim, SimRes, Timeline};

use super::shown_if;

const STRIDE_RATE: f32 = 16.0;
const FLASH_TICKS: f32 = 6.0;

/// A moving part of the model of `owner`.
#[derive(Component)]
pub(super) struct Joint {
    pub(super) owner: Entity,
    pub(super) part: Part,
}

/// Paired parts hold their side: -1 for the left and 1 for the right.
#[derive(Clone, Copy)]
pub(super) enum Part {
    Whole,
    Torso,
    Fist(f32),
    Foot(f32),
    /// On the ground below the fighter.
    Marker,
    /// Above the local player.
    Pointer,
    Swoosh,
    Shield,
    Flash,
}

#[derive(QueryData)]
pub(super) struct Posed {
    fighter: &'static Sim<Fighter>,
    body: &'static Sim<Body>,
    transform: &'static Transform,
    attack: Option<&'static Sim<Attack>>,
    stun: Option<&'static Sim<Stun>>,
    invulnerable: Has<Sim<Invulnerable>>,
}

struct Stance {
    seconds: f32,
    /// From 0 at rest to 1 at a full run.
    pace: f32,
    airborne: bool,
    /// Negative in the wind-up, and 1 while the blow can land.
    punch: f32,
    /// From 1 at a hit to 0 when the stun ends.
    reel: f32,
    flashing: bool,
    invulnerable: bool,
    is_local: bool,
    /// The height above the stage, if that is below.
    altitude: Option<f32>,
}

pub(super) fn pose(
    time: Res<Time>,
    timeline: Res<Timeline>,
    tuning: Res<SimRes<Tuning>>,
    fighters: Query<Posed, Without<Joint>>,
    mut joints: Query<(&Joint, &mut Transform, &mut Visibility)>,
) {
    for (joint, mut transform, mut visibility) in &mut joints {
        let fighter = fighters.get(joint.owner).ok();
        let stance =
            fighter.map(|it| Stance::of(&it, &timeline, &tuning, time.elapsed_secs_wrapped()));
        let place = stance.and_then(|stance| stance.place(joint.part));
        visibility.set_if_neq(shown_if(place.is_some()));
        if let Some(place) = place {
            transform.set_if_neq(place);
        }
    }
}

impl Stance {
    fn of(it: &PosedItem, timeline: &Timeline, tuning: &Tuning, seconds: f32) -> Self {
        let stun_ticks = f32::from(tuning.attack.stun_ticks).max(1.0);
        let stun_left = it.stun.map_or(0.0, |stun| -timeline.ticks_since(stun.until));
        let at = it.transform.translation;
        let over_stage = at.y >= 0.0 && at.xz().length() <= tuning.stage.radius.to_f32();
        Self {
            seconds: seconds + f32::from(it.fighter.seat.number()),
            pace: (it.body.velocity.xz().length() / tuning.fighter.run_speed).to_f32().min(1.0),
            airborne: !it.body.grounded,
            punch: it
                .attack
                .map_or(0.0, |attack| punch(timeline.ticks_since(attack.started), tuning)),
            reel: (stun_left / stun_ticks).clamp(0.0, 1.0),
            flashing: it.stun.is_some() && stun_ticks - stun_left < FLASH_TICKS,
            invulnerable: it.invulnerable,
            is_local: timeline.seat == Some(it.fighter.seat),
            altitude: over_stage.then_some(at.y),
        }
    }

    /// `None` hides the part.
    fn place(&self, part: Part) -> Option<Transform> {
        let at = Transform::from_xyz;
        let stride =
            if self.airborne { 0.0 } else { (self.seconds * STRIDE_RATE).sin() * self.pace };
        let breath = (self.seconds * 4.0).sin();
        match part {
            Part::Whole => Some(Transform::IDENTITY),
            Part::Torso => {
                let lean = 0.7 * self.reel - 0.16 * self.pace - 0.2 * self.punch;
                let turned = Quat::from_rotation_y(0.3 * self.punch) * Quat::from_rotation_z(lean);
                let stretch = if self.airborne { 1.07 } else { 1.0 + 0.02 * breath };
                let scale = Vec3::new(stretch.recip(), stretch, stretch.recip());
                Some(at(0.0, 0.07 * stride.abs(), 0.0).with_rotation(turned).with_scale(scale))
            }
            Part::Fist(side) => {
                let guard =
                    Vec3::new(0.42 - 0.22 * stride * side, 0.85 + 0.03 * breath, 0.58 * side);
                let guard = guard.lerp(Vec3::new(-0.1, 1.45, 0.85 * side), self.reel);
                let punch = if side > 0.0 { self.punch } else { 0.0 };
                let place =
                    Transform::from_translation(guard.lerp(Vec3::new(1.1, 1.1, 0.4), punch));
                Some(place.with_scale(Vec3::splat(1.0 + 0.7 * punch.max(0.0))))
            }
            Part::Foot(side) => {
                let lift = if self.airborne { 0.1 } else { 0.14 * (stride * side).max(0.0) };
                Some(at(0.08 + 0.34 * stride * side, 0.13 + lift, 0.27 * side))
            }
            Part::Marker => self.altitude.map(|altitude| at(0.0, 0.02 - altitude, 0.0)),
            Part::Pointer => self.is_local.then(|| at(0.0, 2.55 + 0.08 * breath, 0.0)),
            Part::Swoosh => (self.punch > 0.7).then(|| at(0.0, 0.75, 0.0)),
            Part::Shield => self.invulnerable.then(|| at(0.0, 0.9, 0.0)),
            Part::Flash => self.flashing.then(|| at(0.0, 0.92, 0.0)),
        }
    }
}

/// How far the fist is out, this many ticks into an attack.
fn punch(ticks: f32, tuning: &Tuning) -> f32 {
    const WIND_UP: f32 = -0.7;
    const WIND_UP_SHARE: f32 = 0.65;
    let attack = &tuning.attack;
    let [startup, active, recovery] =
        [attack.startup_ticks, attack.active_ticks, attack.recovery_ticks]
            .map(|it| f32::from(it.max(1)));
    match ticks / startup {
        share if share < WIND_UP_SHARE => WIND_UP * share.max(0.0) / WIND_UP_SHARE,
        share if share < 1.0 => share.remap(WIND_UP_SHARE, 1.0, WIND_UP, 1.0),
        _ => 1.0 - ((ticks - startup - active) / recovery).clamp(0.0, 1.0),
    }
}
