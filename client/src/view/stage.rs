//! The floating stage, its sky and its light.

use std::f32::consts::{PI, TAU};

use bevy::light::{CascadeShadowConfigBuilder, NotShadowCaster};
use bevy::prelude::*;
use retick_arena::Tuning;
use retick_bridge::SimRes;

use super::quality::Luxury;
use super::{GOLDEN_ANGLE, Workshop, ball, flat_ring};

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

fn light(mut commands: Commands) {
    let color = Color::srgb(1.0, 0.93, 0.82);
    commands.spawn((
        DirectionalLight { color, illuminance: 2600.0, shadow_maps_enabled: true, ..default() },
        CascadeShadowConfigBuilder { num_cascades: 1, maximum_distance: 38.0, ..default() }.build(),
        Transform::from_xyz(-5.0, 12.0, 6.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
}

fn build_stage(
    mut commands: Commands,
    mut workshop: Workshop,
    tuning: Res<SimRes<Tuning>>,
    old: Query<Entity, With<Stage>>,
) {
    old.iter().for_each(|stage| commands.entity(stage).despawn());
    // A fighter stands until its middle passes the radius, so it should look about to slip by then.
    let radius = (tuning.stage.radius - tuning.fighter.radius * retick::math::Fixed::HALF).to_f32();
    let drum = |radius, height| Cylinder::new(radius, height).mesh().resolution(72).build();
    let crag = Cone::new(radius - 0.5, 7.0).mesh().resolution(11).build();
    let crag = faceted(crag.rotated_by(Quat::from_rotation_x(PI)));
    let pieces = [
        (workshop.solid(drum(radius, 0.5), GROUT), -0.27),
        (workshop.glowing(drum(radius - 0.12, 0.14), RIM), -0.59),
        (workshop.solid(drum(radius - 0.25, 0.6), ROCK), -0.96),
        (workshop.solid(crag, ROCK), -4.7),
        (workshop.solid(paving(radius - 0.3), Color::WHITE), 0.0),
        (workshop.glowing(flat_ring(radius - 0.2, radius - 0.06), RIM), 0.0),
        (workshop.solid(flat_ring(0.75, 0.95), RIM), 0.005),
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
    const GAP: f32 = 0.035;
    const SLICES_PER_RING: u16 = 72;
    let (mut positions, mut colors) = (Vec::new(), Vec::new());
    let width = radius / STONES_PER_RING.len() as f32;
    for (ring, stones) in (0_u16..).zip(STONES_PER_RING) {
        let inner = if ring == 0 { 0.0 } else { f32::from(ring) * width + GAP };
        let outer = f32::from(ring + 1) * width - GAP;
        let slices = SLICES_PER_RING / stones;
        for (stone, slice) in (0..stones).flat_map(|it| (0..slices).map(move |slice| (it, slice))) {
            let corner = |distance: f32, slice: u16| {
                let margin = if ring == 0 { 0.0 } else { GAP / distance };
                let span = TAU / f32::from(stones);
                let within = margin + (span - 2.0 * margin) * f32::from(slice) / f32::from(slices);
                let angle = f32::from(stone) * span + within + f32::from(ring);
                Vec3::new(angle.cos(), 0.0, angle.sin()) * distance
            };
            let [a, b] = [corner(inner, slice), corner(inner, slice + 1)];
            let [c, d] = [corner(outer, slice), corner(outer, slice + 1)];
            positions.extend([a, b, c, c, b, d]);
            colors.extend([TILES[usize::from(stone + ring) % 2].to_linear().to_f32_array(); 6]);
        }
    }
    Mesh::new(bevy::mesh::PrimitiveTopology::TriangleList, default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, vec![Vec3::Y; positions.len()])
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors)
}

fn scenery(mut commands: Commands, mut workshop: Workshop) {
    let inside_out = StandardMaterial { unlit: true, cull_mode: None, ..default() };
    commands.spawn((Luxury, workshop.piece(sky(), inside_out), NotShadowCaster));

    let boulder =
        faceted(Sphere::new(1.0).mesh().ico(0).expect("no subdivision is always possible"));
    let boulder = workshop.solid(boulder, ROCK);
    let mote = workshop.glowing(ball(1.0), Color::srgb(1.0, 0.86, 0.72));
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
