//! What the client sees of the simulation. The picture, the HUD and the sounds read only this, and
//! know nothing of the network.

use bevy::prelude::*;
use retick::Round;
use retick_arena::{
    Action, Away, Body, Carrying, Config, Cooldown, Data, Fighter, Fuse, Hazard, Health,
    Invulnerable, Item, Meter, Phase, Projectile, Respawn, Score, Stamina, Stocks, Surface,
};
use retick_bridge::{Interpolation, MirrorApp, MotionApp};

/// Nothing moves this far in a tick.
const TELEPORT_METRES: f32 = 2.0;

/// A fighter's action at the time at which it is drawn, which on a streamed client is in the past.
#[derive(Component, Clone, PartialEq, Deref)]
pub(crate) struct ShownAction(Action);

pub(crate) fn plugin(app: &mut App) {
    app.mirror::<Action>()
        .mirror::<Away>()
        .mirror::<Body>()
        .mirror::<Carrying>()
        .mirror::<Cooldown>()
        .mirror::<Fighter>()
        .mirror::<Fuse>()
        .mirror::<Hazard>()
        .mirror::<Health>()
        .mirror::<Invulnerable>()
        .mirror::<Item>()
        .mirror::<Meter>()
        .mirror::<Projectile>()
        .mirror::<Respawn>()
        .mirror::<Score>()
        .mirror::<Stamina>()
        .mirror::<Stocks>()
        .mirror::<Surface>()
        .mirror_resource::<Config>()
        .mirror_resource::<Data>()
        .mirror_resource::<Phase>()
        .mirror_resource::<Round>();

    app.interpolate(TELEPORT_METRES, |body: &Body| {
        at(body.position).with_rotation(Quat::from_rotation_y(-body.heading.to_f32()))
    })
    .interpolate_with(Interpolation::stepped(|action: &Action| ShownAction(*action)))
    .interpolate_with(prop(|item: &Item| at(item.position)))
    .interpolate_with(prop(|surface: &Surface| at(surface.position)))
    .interpolate_with(prop(|shot: &Projectile| {
        at(shot.position).looking_to(point(shot.velocity), Vec3::Y)
    }))
    .interpolate_with(prop(|hazard: &Hazard| at(hazard.position)).snap_on(|it: &Hazard| it.since));
}

/// Only fighters count in the overlay's correction distances.
fn prop<S: retick::ecs::Component>(place: fn(&S) -> Transform) -> Interpolation<S, Transform> {
    Interpolation::new(TELEPORT_METRES, place).measured(false)
}

fn at(position: retick::math::Vec3) -> Transform {
    Transform::from_translation(point(position))
}

/// A simulated vector, as Bevy's.
pub(crate) fn point(vector: retick::math::Vec3) -> Vec3 {
    vector.to_f32().into()
}
