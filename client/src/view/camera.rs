//! A camera that keeps every fighter in the picture.

use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::light::cluster::ClusterConfig;
use bevy::prelude::*;
use bevy::render::view::NoIndirectDrawing;
use retick_arena::Body;
use retick_bridge::Sim;

use super::Quality;

/// From what it looks at towards the camera.
const BACKWARDS: Vec3 = Vec3::new(0.0, 0.6, 0.8);
const FIELD_OF_VIEW: f32 = 0.7;
const NEAREST: f32 = 15.5;
/// Room around the outermost fighters.
const MARGIN: f32 = 2.8;
/// A falling fighter is followed no further out than this.
const MAX_FOLLOWED_RADIUS: f32 = 8.5;
const EMPTY_STAGE: [Vec2; 2] = [Vec2::new(-7.0, -7.0), Vec2::new(7.0, 7.0)];
/// Lifts the scene clear of the cards at the bottom.
const HUD_CLEARANCE: f32 = 0.7;
const FOLLOW_RATE: f32 = 2.5;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn).add_systems(Update, follow);
}

fn spawn(quality: Res<Quality>, mut commands: Commands) {
    let mut camera = commands.spawn((
        Camera3d::default(),
        Projection::from(PerspectiveProjection { fov: FIELD_OF_VIEW, ..default() }),
        // The scene has no point lights to sort into clusters.
        ClusterConfig::Single,
        Tonemapping::None,
        DebandDither::Disabled,
        Transform::from_translation(framing(&[], 1.0)).looking_to(-BACKWARDS, Vec3::Y),
    ));
    if *quality == Quality::Low {
        camera.insert((Msaa::Off, NoIndirectDrawing));
    }
}

fn follow(
    time: Res<Time<Real>>,
    window: Single<&Window>,
    mut camera: Single<&mut Transform, With<Camera3d>>,
    fighters: Query<&Transform, (With<Sim<Body>>, Without<Camera3d>)>,
) {
    let places =
        fighters.iter().map(|at| at.translation.xz().clamp_length_max(MAX_FOLLOWED_RADIUS));
    let aspect = window.width().max(1.0) / window.height().max(1.0);
    let wanted = framing(&places.collect::<Vec<_>>(), aspect);
    camera.translation.smooth_nudge(&wanted, FOLLOW_RATE, time.delta_secs());
}

/// Where to stand to see all these places on the ground, or the whole stage if there are none.
fn framing(places: &[Vec2], aspect: f32) -> Vec3 {
    let places = if places.is_empty() { &EMPTY_STAGE } else { places };
    let middle = places.iter().fold(Rect::EMPTY, |all, place| all.union_point(*place)).center();
    // Leaning towards the stage's middle keeps it in view and the camera calm.
    let focus = middle * 0.45 + Vec2::Y * HUD_CLEARANCE;
    let needed = places.iter().map(|place| {
        let offset = *place - focus;
        let half_height =
            (offset.y.abs() * BACKWARDS.y + MARGIN).max((offset.x.abs() + MARGIN) / aspect);
        half_height / (FIELD_OF_VIEW / 2.0).tan() + offset.y * BACKWARDS.z
    });
    Vec3::new(focus.x, 0.0, focus.y) + BACKWARDS * needed.fold(NEAREST, f32::max)
}
