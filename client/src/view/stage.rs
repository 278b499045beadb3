//! The floating stage, its sky and its light.

use std::f32::consts::TAU;
use std::ops::Range;

use bevy::light::{CascadeShadowConfigBuilder, NotShadowCaster};
use bevy::mesh::PrimitiveTopology;
use bevy::prelude::*;
use retick_arena::Tuning;
use retick_bridge::SimRes;

use super::Quality;
use super::{GOLDEN_ANGLE, Workshop, flat_ring};

const SKY: Color = Color::srgb(0.07, 0.08, 0.19);
const HAZE: Color = Color::srgb(0.36, 0.20, 0.42);
const RIM: Color = Color::srgb(1.0, 0.72, 0.30);
const ROCK: Color = Color::srgb(0.33, 0.28, 0.42);
const TILES: [Color; 2] = [Color::srgb(0.60, 0.62, 0.72), Color::srgb(0.52, 0.55, 0.67)];
const GROUT: Color = Color::srgb(0.30, 0.31, 0.43);

#[derive(Component)]
struct Stage;

pub(super) fn plugin(app: &mut App) {
    let ambient =
        GlobalAmbientLight { color: Color::srgb(0.75, 0.78, 1.0), brightness: 420.0, ..default() };
    app.insert_resource(ClearColor(SKY.mix(&HAZE, 0.3)))
        .insert_resource(ambient)
        .add_systems(Startup, (light, scenery))
        .add_systems(Update, build_stage.run_if(resource_exists_and_changed::<SimRes<Tuning>>));
}

fn light(quality: Res<Quality>, mut commands: Commands) {
    let shadow_maps_enabled = *quality == Quality::High;
    let color = Color::srgb(1.0, 0.93, 0.82);
    commands.spawn((
        DirectionalLight { color, illuminance: 2600.0, shadow_maps_enabled, ..default() },
        CascadeShadowConfigBuilder { num_cascades: 1, maximum_distance: 38.0, ..default() }.build(),
        Transform::from_xyz(-5.0, 12.0, 6.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
}

fn build_stage(
    mut commands: Commands,
    mut workshop: Workshop,
    tuning: Res<SimRes<Tuning>>,
    quality: Res<Quality>,
    old: Query<Entity, With<Stage>>,
) {
    old.iter().for_each(|stage| commands.entity(stage).despawn());
    // A fighter stands until its middle passes the radius, so it should look about to slip by then.
    let radius = (tuning.stage.radius - tuning.fighter.radius * retick::math::Fixed::HALF).to_f32();
    let wall = |radius, height| Cylinder::new(radius, height).mesh().resolution(72).without_caps();
    // With no shadows to show, lighting a flat floor is a software renderer's time wasted.
    let floor = StandardMaterial {
        unlit: *quality == Quality::Low,
        perceptual_roughness: 0.65,
        ..default()
    };
    let pieces = [
        (workshop.piece(paving(radius), floor), 0.0),
        (workshop.glowing(flat_ring(radius - 0.2, radius - 0.06), RIM), 0.005),
        (workshop.glowing(flat_ring(0.75, 0.95), RIM), 0.005),
        (workshop.solid(wall(radius, 0.6), TILES[1]), -0.3),
        (workshop.glowing(wall(radius, 0.1), RIM), -0.65),
        (workshop.solid(wall(radius - 0.15, 1.0), ROCK), -1.1),
    ];
    commands.spawn((Stage, Transform::default(), Visibility::default())).with_children(|stage| {
        for (piece, height) in pieces {
            stage.spawn((piece, Transform::from_xyz(0.0, height, 0.0), NotShadowCaster));
        }
    });
}

/// Rings of flagstones, which let the eye judge distance and speed.
fn paving(radius: f32) -> Mesh {
    const STONES_PER_RING: [u16; 5] = [1, 8, 12, 18, 24];
    const JOINT: f32 = 0.07;
    const BORDER: f32 = 0.3;
    let mut floor = Floor::default();
    let width = (radius - BORDER) / STONES_PER_RING.len() as f32;
    for (ring, stones) in (0_u16..).zip(STONES_PER_RING) {
        let (inner, outer) = (f32::from(ring) * width, f32::from(ring + 1) * width - JOINT);
        let (span, joint) = (TAU / f32::from(stones), if ring == 0 { 0.0 } else { JOINT / outer });
        for stone in 0..stones {
            let from = f32::from(stone) * span + f32::from(ring);
            let to = from + span - joint;
            floor.patch(inner..outer, from..to, 0.0, TILES[usize::from(stone + ring) % 2]);
            floor.patch(inner..outer, to..from + span, 0.0, GROUT);
        }
        // A little lower and wider than its gap, so that no crack shows between unequal polygons.
        let beyond = if usize::from(ring) + 1 == STONES_PER_RING.len() {
            radius
        } else {
            outer + 2.0 * JOINT
        };
        floor.patch(outer - JOINT..beyond, 0.0..TAU, -0.005, GROUT);
    }
    Mesh::new(PrimitiveTopology::TriangleList, default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, vec![Vec3::Y; floor.positions.len()])
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, floor.positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, floor.colors)
}

#[derive(Default)]
struct Floor {
    positions: Vec<Vec3>,
    colors: Vec<[f32; 4]>,
}

impl Floor {
    /// Part of a ring.
    fn patch(&mut self, radii: Range<f32>, angles: Range<f32>, height: f32, color: Color) {
        let span = angles.end - angles.start;
        let slices = (span / TAU * 72.0).ceil();
        let corner = |radius: f32, slice: u16| {
            let angle = angles.start + span * f32::from(slice) / slices;
            Vec3::new(angle.cos() * radius, height, angle.sin() * radius)
        };
        for slice in 0..slices as u16 {
            let [a, b] = [corner(radii.start, slice), corner(radii.start, slice + 1)];
            let [c, d] = [corner(radii.end, slice), corner(radii.end, slice + 1)];
            self.positions.extend([a, b, c, c, b, d]);
            self.colors.extend([color.to_linear().to_f32_array(); 6]);
        }
    }
}

fn scenery(quality: Res<Quality>, mut commands: Commands, mut workshop: Workshop) {
    if *quality == Quality::High {
        let inside_out = StandardMaterial { unlit: true, cull_mode: None, ..default() };
        commands.spawn((workshop.piece(sky(), inside_out), NotShadowCaster));
    }

    let boulder =
        faceted(Sphere::new(1.0).mesh().ico(0).expect("no subdivision is always possible"));
    let boulder = workshop.solid(boulder, ROCK);
    let mote = workshop.glowing(Cuboid::from_length(1.4), Color::srgb(1.0, 0.86, 0.72));
    for index in 0..70_u8 {
        let step = f32::from(index);
        let scatter = |rate: f32| (step * rate).fract();
        let (piece, distance, size) = if index < 22 {
            (&boulder, 14.0 + 16.0 * scatter(0.37), 0.4 + 1.1 * scatter(0.71))
        } else {
            (&mote, 13.0 + 30.0 * scatter(0.43), 0.03 + 0.05 * scatter(0.29))
        };
        let around = Vec2::from_angle(step * GOLDEN_ANGLE) * distance;
        let place = Transform::from_xyz(around.x, -5.0 - 10.0 * scatter(0.57), around.y)
            .with_rotation(Quat::from_euler(EulerRot::XYZ, step, step * 2.0, 0.0))
            .with_scale(Vec3::new(1.0, 0.8, 1.2) * size);
        commands.spawn((piece.clone(), place, NotShadowCaster));
    }
}

/// Dark at the horizon, and glowing in the depths.
fn sky() -> Mesh {
    const RADIUS: f32 = 150.0;
    let sphere = Sphere::new(RADIUS).mesh().uv(24, 24);
    let positions =
        sphere.attribute(Mesh::ATTRIBUTE_POSITION).and_then(|values| values.as_float3());
    let tint = |[_, y, _]: &[f32; 3]| SKY.mix(&HAZE, (-y / RADIUS * 1.5 - 0.35).clamp(0.0, 1.0));
    let colors: Vec<_> =
        positions.into_iter().flatten().map(|at| tint(at).to_linear().to_f32_array()).collect();
    sphere.with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors)
}

fn faceted(mesh: Mesh) -> Mesh {
    mesh.with_duplicated_vertices().with_computed_flat_normals()
}
