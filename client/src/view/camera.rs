//! A camera that keeps every fighter in the picture.

use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::light::cluster::ClusterConfig;
use bevy::prelude::*;
use bevy::render::view::NoIndirectDrawing;
use retick::Tick;
use retick_arena::{Body, Fighter, Phase};
use retick_bridge::{Sim, SimRes, Vanished};

use super::effects::Happenings;
use super::framing::{self, FIELD_OF_VIEW};
use super::{Draw, Fight, Quality, stage};

/// The room to a fighter's side, over its feet, and in front of it.
const MARGIN: Vec3 = vec3(2.6, 3.0, 1.3);
/// A fighter who is knocked away is followed this far past the stage, and this far down.
const MAX_OVERSHOOT_METRES: f32 = 2.0;
const MAX_FOLLOWED_HEIGHT_METRES: f32 = 5.0;
/// It backs off faster than it closes in, so that nobody is lost and the picture is calm.
const WIDEN_RATE: f32 = 4.5;
const NARROW_RATE: f32 = 1.6;
/// After a longer gap, such as a seek, it cuts to the fight.
const MAX_GLIDE_TICKS: u64 = 60;

#[derive(Component)]
pub(crate) struct MainCamera;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn).add_systems(Update, follow.in_set(Draw::Match));
}

fn spawn(quality: Res<Quality>, mut commands: Commands) {
    let mut camera = commands.spawn((
        MainCamera,
        Camera3d::default(),
        Projection::from(PerspectiveProjection { fov: FIELD_OF_VIEW, ..default() }),
        // The scene has no lights to sort into clusters.
        ClusterConfig::Single,
        Tonemapping::None,
        DebandDither::Disabled,
    ));
    if *quality == Quality::Low {
        camera.insert((Msaa::Off, NoIndirectDrawing));
    }
}

pub(super) fn aspect(window: &Window) -> f32 {
    window.width().max(1.0) / window.height().max(1.0)
}

type OnStage = (With<Sim<Body>>, Without<Vanished>, Without<MainCamera>);

fn follow(
    fight: Fight,
    (time, phase): (Res<Time<Real>>, Res<SimRes<Phase>>),
    happenings: Res<Happenings>,
    window: Single<&Window>,
    mut camera: Single<&mut Transform, With<MainCamera>>,
    fighters: Query<(&Sim<Fighter>, &Transform), OnStage>,
    mut last: Local<(Vec3, Option<Tick>)>,
) {
    let Some(bounds) = fight.stage().map(stage::bounds) else { return };
    let reach = bounds.inflate(MAX_OVERSHOOT_METRES);
    let least = vec3(reach.min.x, -MAX_OVERSHOOT_METRES, reach.min.y);
    let most = vec3(reach.max.x, MAX_FOLLOWED_HEIGHT_METRES, reach.max.y);
    let places = fighters.iter().map(|(_, it)| it.translation).chain(happenings.knockouts());
    let mut places: Vec<_> = places.map(|it| it.clamp(least, most)).collect();
    if places.is_empty() || phase.outcome().is_some() {
        places.extend([least, most].map(|corner| corner.with_y(0.0)));
    }
    // Leaning towards the middle of the stage helps players keep their bearings.
    let crowd = places.iter().sum::<Vec3>() / places.len() as f32;
    places.push(crowd.lerp(least.midpoint(most), 0.45).with_y(0.0));
    let around = [vec3(-1.0, 0.0, 1.0), vec3(1.0, 0.0, 1.0), Vec3::Y].map(|it| it * MARGIN);
    let points = places.iter().flat_map(|place| around.map(|offset| *place + offset));
    let Some(mut wanted) = framing::stand(points, aspect(&window)) else { return };
    let winner = phase.outcome().and_then(|it| it.winner);
    let winner = fighters.iter().find(|(it, _)| Some(it.seat) == winner);
    if let Some((_, place)) = winner {
        wanted = framing::portrait(place.translation.clamp(least, most) + Vec3::Y, aspect(&window));
    }

    let (stand, seen) = &mut *last;
    let now = fight.timeline.tick;
    let is_cut = seen.replace(now).is_none_or(|seen| seen.0.abs_diff(now.0) > MAX_GLIDE_TICKS);
    if is_cut {
        *stand = wanted;
    }
    let is_widening = (wanted - *stand).dot(framing::rotation() * Vec3::Z) > 0.0;
    let rate = if is_widening || winner.is_some() { WIDEN_RATE } else { NARROW_RATE };
    stand.smooth_nudge(&wanted, rate, time.delta_secs());

    let seconds = fight.seconds();
    let tremor = vec3((seconds * 71.0).sin(), (seconds * 89.0).cos(), 0.0);
    camera.translation = *stand + framing::rotation() * tremor * happenings.shake_metres(&fight);
    camera.rotation = framing::rotation();
}
