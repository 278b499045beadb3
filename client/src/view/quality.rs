//! Draws less where there is no graphics card.

use bevy::prelude::*;
use bevy::render::renderer::RenderAdapterInfo;
use bevy::render::view::NoIndirectDrawing;

/// How much to draw.
#[derive(Resource, clap::ValueEnum, Clone, Copy, Default, PartialEq)]
pub(crate) enum Quality {
    /// Low if the processor does the drawing, and otherwise high
    #[default]
    Auto,
    /// No shadows, no sky and no smoothed edges
    Low,
    /// Everything
    High,
}

/// Scenery that low quality leaves out.
#[derive(Component)]
pub(super) struct Luxury;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(PostStartup, economize.run_if(is_low));
}

fn is_low(quality: Res<Quality>, adapter: Res<RenderAdapterInfo>) -> bool {
    // Bevy does not export the type of `device_type`.
    let is_software = || format!("{:?}", adapter.device_type) == "Cpu";
    *quality == Quality::Low || (*quality == Quality::Auto && is_software())
}

fn economize(
    camera: Single<Entity, With<Camera3d>>,
    mut sun: Single<&mut DirectionalLight>,
    luxuries: Query<Entity, With<Luxury>>,
    mut commands: Commands,
) {
    sun.shadow_maps_enabled = false;
    commands.entity(*camera).insert((Msaa::Off, NoIndirectDrawing));
    luxuries.iter().for_each(|luxury| commands.entity(luxury).despawn());
}
