//! Rigid bodies in the simulation, drawn from their `Pose` and `Collider`. Bevy runs no physics.
//!
//! WASD runs, Space jumps and E kicks. Crates that sleep are darker. F3 shows the overlay.

use bevy::asset::RenderAssetUsages;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::mesh::PrimitiveTopology;
use bevy::prelude::*;
use retick_bevy_examples::hud::seat_color;
use retick_bridge::prelude::*;
use retick_bridge::{EventCancelled, EventId};
use retick_physics::dim3::{Asleep, Collider, Pose, Shape, Vector};
use retick_tumble::{Controls, Event, Part, Progress, Tumble3d};

const WOOD: Color = Color::srgb(0.85, 0.62, 0.3);
const DUST_SECONDS: f32 = 0.4;

fn main() -> AppExit {
    let session = Session::from_command_line(Tumble3d);
    App::new()
        .add_plugins((DefaultPlugins, BridgePlugin::<Tumble3d>::default()))
        .add_plugins(OverlayPlugin::default().hidden())
        .mirror::<Asleep>()
        .mirror::<Collider>()
        .mirror::<Part>()
        .mirror_resource::<Progress>()
        .interpolate(3.0, |pose: &Pose| {
            Transform::from_translation(point(pose.position))
                .with_rotation(Quat::from_array(pose.rotation.to_array()))
        })
        .on_appear::<Collider, _>(dress)
        .insert_resource(session)
        .insert_resource(ClearColor(Color::srgb(0.1, 0.13, 0.2)))
        .add_systems(Startup, set_scene)
        .add_systems(PreUpdate, read_controls.in_set(BridgeSystems::Input))
        .add_systems(Update, (shade_sleepers, raise_dust, settle_dust, write_panel))
        .run()
}

fn point(vector: Vector) -> Vec3 {
    vector.to_array().into()
}

fn read_controls(keys: Res<ButtonInput<KeyCode>>, mut input: ResMut<LocalInput<Tumble3d>>) {
    let axis = |less, more| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    let controls = Controls::default()
        .running(axis(KeyCode::KeyA, KeyCode::KeyD), axis(KeyCode::KeyW, KeyCode::KeyS))
        .with_jump(keys.just_pressed(KeyCode::Space))
        .with_kick(keys.just_pressed(KeyCode::KeyE));
    input.submit(controls);
}

/// A crate's paint when it is awake, and when it sleeps.
#[derive(Resource)]
struct Wood([Handle<StandardMaterial>; 2]);

fn set_scene(mut paints: ResMut<Assets<StandardMaterial>>, mut commands: Commands) {
    let eye = Transform::from_xyz(-3.0, 9.0, 21.0).looking_at(Vec3::new(0.0, 2.0, 0.0), Vec3::Y);
    commands.spawn((Camera3d::default(), Tonemapping::None, eye));
    let sun = Transform::default().looking_to(Vec3::new(0.8, -2.0, -1.2), Vec3::Y);
    commands.spawn((DirectionalLight { illuminance: 3000.0, ..default() }, sun));
    commands.spawn((Text::default(), Node { margin: UiRect::all(px(16)), ..default() }));
    commands.insert_resource(Wood([WOOD, WOOD.darker(0.25)].map(|color| paints.add(color))));
}

fn dress(
    In(entity): In<Entity>,
    parts: Query<(&Sim<Part>, &Sim<Collider>)>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut paints: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    let Ok((part, collider)) = parts.get(entity) else { return };
    let color = match **part {
        Part::Fence => return,
        Part::Ground => Color::srgb(0.25, 0.4, 0.28),
        Part::Ball => Color::srgb(0.92, 0.92, 0.95),
        Part::Crate => WOOD,
        Part::Goal => Color::srgba(0.3, 0.9, 0.5, 0.25),
        Part::Pusher(seat) => seat_color(seat),
        _ => Color::srgb(0.5, 0.55, 0.62),
    };
    let Some(mesh) = mesh_of(&collider.shape) else { return };
    commands.entity(entity).insert((Mesh3d(meshes.add(mesh)), MeshMaterial3d(paints.add(color))));
}

/// For the shapes that this game has.
fn mesh_of(shape: &Shape) -> Option<Mesh> {
    Some(match shape {
        Shape::Ball { radius, .. } => Sphere::new(*radius).into(),
        Shape::Cuboid { half_size, .. } => Cuboid::from_size(2.0 * point(*half_size)).into(),
        Shape::Capsule { half_height, radius, .. } => {
            Capsule3d::new(*radius, 2.0 * half_height).into()
        }
        Shape::Hull { points, .. } => {
            let [a, b, c, d] = <[Vector; 4]>::try_from(&points[..]).ok()?.map(point);
            Tetrahedron::new(a, b, c, d).into()
        }
        Shape::Heightfield { heights, columns, scale, .. } => {
            ground(heights, *columns as usize, point(*scale))
        }
        _ => return None,
    })
}

fn ground(heights: &[f32], columns: usize, scale: Vec3) -> Mesh {
    let rows = heights.len() / columns;
    let corner = |(x, z): (usize, usize)| {
        let share = |place: usize, places: usize| place as f32 / (places - 1) as f32 - 0.5;
        Vec3::new(share(x, columns), heights[z * columns + x], share(z, rows)) * scale
    };
    let cells = (1..rows).flat_map(|z| (1..columns).map(move |x| (x, z)));
    let corners = cells.flat_map(|(x, z)| {
        [(x - 1, z - 1), (x - 1, z), (x, z - 1), (x, z - 1), (x - 1, z), (x, z)]
    });
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, Vec::from_iter(corners.map(corner)))
        .with_computed_flat_normals()
}

type Painted<'a> = (&'a Sim<Part>, Has<Sim<Asleep>>, &'a mut MeshMaterial3d<StandardMaterial>);

fn shade_sleepers(wood: Res<Wood>, mut parts: Query<Painted>) {
    for (part, is_asleep, mut paint) in &mut parts {
        if **part == Part::Crate {
            paint.set_if_neq(MeshMaterial3d(wood.0[usize::from(is_asleep)].clone()));
        }
    }
}

#[derive(Component)]
struct Dust {
    at: Vec3,
    seconds: f32,
}

fn raise_dust(mut events: MessageReader<GameEvent<Tumble3d>>, mut commands: Commands) {
    for news in events.read() {
        if let Event::Broke { at, .. } = news.event {
            commands.spawn((news.id, Dust { at: at.into(), seconds: 0.0 }));
        }
    }
}

/// The dust of a crate that turns out not to have broken goes at once.
fn settle_dust(
    time: Res<Time>,
    mut cancelled: MessageReader<EventCancelled<Tumble3d>>,
    mut clouds: Query<(Entity, &EventId, &mut Dust)>,
    mut gizmos: Gizmos,
    mut commands: Commands,
) {
    let wrong: Vec<EventId> = cancelled.read().map(|it| it.id).collect();
    for (entity, id, mut dust) in &mut clouds {
        dust.seconds += time.delta_secs();
        let age = dust.seconds / DUST_SECONDS;
        if age >= 1.0 || wrong.contains(id) {
            commands.entity(entity).despawn();
        } else {
            gizmos.sphere(dust.at, 0.4 + age, WOOD.with_alpha(1.0 - age));
        }
    }
}

fn write_panel(
    status: Res<SessionStatus>,
    timeline: Option<Res<Timeline>>,
    progress: Option<Res<SimRes<Progress>>>,
    mut panel: Single<&mut Text, Without<ChildOf>>,
) {
    let mut lines = vec![status.text.clone()];
    lines.extend(status.join_addresses.first().map(|address| format!("--server {address}")));
    if let Some((timeline, progress)) = timeline.zip(progress) {
        let seconds = -timeline.ticks_since(progress.deadline) / timeline.tick_rate as f32;
        lines.push(match progress.outcome {
            Some(outcome) => outcome.to_string(),
            None => format!("{seconds:.0} seconds left"),
        });
        lines.push(format!("{} crates broken", progress.broken));
    }
    panel.set_if_neq(Text(lines.join("\n")));
}
