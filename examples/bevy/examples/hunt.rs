//! A streamed game: the relay sends each hunter only what it sees. The view code is that of any
//! other game, and the fog is simply where no entities are.
//!
//! WASD walks and the mouse aims. The left button looses an arrow, and the right one fires the
//! rifle. F3 shows the overlay.

use std::error::Error;
use std::sync::Arc;

use bevy::camera::ScalingMode;
use bevy::prelude::*;
use clap::Parser;
use retick::math;
use retick::stream::ViewChangeKind;
use retick_bevy_examples::hud::seat_color;
use retick_bridge::{
    BridgePlugin, BridgeSystems, GameEvent, Interpolation, LocalInput, MirrorApp, MotionApp,
    OverlayPlugin, RelayDriver, RelayOptions, Session, SessionStatus, Sim, SimRes, Timeline,
    Timelines, Vanished, ViewChanged,
};
use retick_connection::{Address, cli};
use retick_hunt::{
    Aim, Arrow, Controls, Down, Event, Health, Hunt, Hunter, Magazine, Position, Quiver, Scenery,
    Scores,
};

const USUAL_SEATS: u8 = 12;
const FOG: Color = Color::srgb(0.04, 0.05, 0.07);
const GRASS: Color = Color::srgb(0.16, 0.24, 0.15);

/// A hunt in the fog. Without --server, you host a match against bots.
#[derive(Parser)]
struct Args {
    /// Let others join the hosted match at this address, such as 0.0.0.0
    #[arg(long, value_name = "ADDR", conflicts_with = "server")]
    bind: Option<Address>,
    #[command(flatten)]
    network: cli::Args,
}

fn driver(Args { bind, network }: Args) -> Result<RelayDriver<Hunt>, Box<dyn Error>> {
    let (game, seats) = (Arc::new(Hunt), network.players.unwrap_or(USUAL_SEATS));
    let room = network.room_request().seats(seats).fill_with_bots(true);
    if let Some(connector) = network.connector::<Hunt>()? {
        return Ok(RelayDriver::new(
            network.connection(game, connector, |options| options.room(room))?,
        ));
    }
    let relay = bind.into_iter().fold(RelayOptions::in_memory(), RelayOptions::bind);
    Ok(RelayDriver::host_with(game.clone(), relay, move |relay| {
        Ok(network.connection(game, relay.connector(), |options| options.room(room))?)
    }))
}

fn main() -> AppExit {
    let driver = driver(Args::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error}");
        std::process::exit(2)
    });
    App::new()
        .add_plugins((DefaultPlugins, BridgePlugin::<Hunt>::default()))
        .mirror::<Arrow>()
        .mirror::<Down>()
        .mirror::<Health>()
        .mirror::<Hunter>()
        .mirror::<Magazine>()
        .mirror::<Quiver>()
        .mirror::<Scenery>()
        .mirror_resource::<Scores>()
        .interpolate(3.0, |at: &Position| Transform::from_translation(point(at.0).extend(0.0)))
        .interpolate_with(Interpolation::stepped(|aim: &Aim| Facing(point(aim.direction()))))
        .on_appear::<Scenery, _>(dress_scenery)
        .insert_resource(Session::new(driver))
        .insert_resource(ClearColor(FOG))
        .init_resource::<Marks>()
        .add_plugins(OverlayPlugin::default().hidden())
        .add_systems(Startup, set_scene)
        .add_systems(PreUpdate, read_controls.in_set(BridgeSystems::Input))
        .add_systems(Update, (follow, draw_hunters, draw_arrows, write_panel))
        .add_systems(Update, (mark_shots, mark_last_seen, draw_marks).chain())
        .run()
}

fn point(vector: math::Vec2) -> Vec2 {
    vector.to_f32().into()
}

/// Stepped, so that it changes on the clock on which its entity is drawn.
#[derive(Component, Clone, PartialEq)]
struct Facing(Vec2);

/// Of radius 1.
#[derive(Resource)]
struct Disc(Handle<Mesh>);

fn set_scene(
    mut meshes: ResMut<Assets<Mesh>>,
    mut paints: ResMut<Assets<ColorMaterial>>,
    mut commands: Commands,
) {
    let sight = Hunter::SIGHT.to_f32();
    let scaling_mode = ScalingMode::AutoMin { min_width: 2.1 * sight, min_height: 2.1 * sight };
    let projection =
        OrthographicProjection { scaling_mode, ..OrthographicProjection::default_2d() };
    let clearing = Mesh2d(meshes.add(Circle::new(sight).mesh().resolution(96)));
    let ground = (clearing, MeshMaterial2d(paints.add(GRASS)), Transform::from_xyz(0.0, 0.0, -2.0));
    commands.spawn((Camera2d, Projection::from(projection), children![ground]));
    commands.spawn((Text::default(), Node { margin: UiRect::all(px(16)), ..default() }));
    commands.insert_resource(Disc(meshes.add(Circle::new(1.0))));
}

fn dress_scenery(
    In(entity): In<Entity>,
    scenery: Query<&Sim<Scenery>>,
    disc: Res<Disc>,
    mut paints: ResMut<Assets<ColorMaterial>>,
    mut commands: Commands,
) {
    let Ok(scenery) = scenery.get(entity) else { return };
    let paint = paints.add(match **scenery {
        Scenery::Tree => Color::srgb(0.36, 0.25, 0.15),
        Scenery::Bush => Color::srgb(0.2, 0.38, 0.2),
        Scenery::Crate => Color::srgb(0.85, 0.7, 0.3),
        _ => Color::srgb(0.5, 0.52, 0.55),
    });
    let size = Transform::from_scale(Vec3::splat(scenery.radius().to_f32()));
    commands.entity(entity).with_child((Mesh2d(disc.0.clone()), MeshMaterial2d(paint), size));
}

fn read_controls(
    keys: Res<ButtonInput<KeyCode>>,
    mouse: Res<ButtonInput<MouseButton>>,
    window: Single<&Window>,
    mut input: ResMut<LocalInput<Hunt>>,
) {
    let axis = |less, more| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    let walk = [axis(KeyCode::KeyA, KeyCode::KeyD), axis(KeyCode::KeyS, KeyCode::KeyW)];
    // The hunter is in the middle of the window, whose Y points down.
    let pointer = window.cursor_position().map(|at| (at - window.size() / 2.0) / window.height());
    let aim = pointer.map_or([1.0, 0.0], |at| [at.x, -at.y]);
    let controls = Controls::default()
        .walking(math::Vec2::from_f32(walk))
        .aiming(math::Vec2::from_f32(aim))
        .with_bow(mouse.pressed(MouseButton::Left))
        .with_rifle(mouse.pressed(MouseButton::Right));
    input.submit(controls);
}

type Seen = (Without<Vanished>, Without<Camera>);

fn follow(
    timeline: If<Res<Timeline>>,
    hunters: Query<(&Sim<Hunter>, &Transform), Seen>,
    mut camera: Single<&mut Transform, With<Camera>>,
) {
    if let Some((_, own)) = hunters.iter().find(|(hunter, _)| timeline.is_local(hunter.seat)) {
        camera.translation = own.translation;
    }
}

type Figure<'a> = (Entity, &'a Sim<Hunter>, &'a Transform, &'a Facing, Option<&'a Sim<Down>>);

fn draw_hunters(timelines: If<Res<Timelines>>, hunters: Query<Figure, Seen>, mut gizmos: Gizmos) {
    for (entity, hunter, place, facing, down) in &hunters {
        let (at, color) = (place.translation.xy(), seat_color(hunter.seat));
        if let Some(down) = down {
            // Others are drawn in the past, so each entity has a timeline of its own.
            let ticks_left = -timelines.of(entity).ticks_since(down.until);
            gizmos.cross_2d(at, (ticks_left / 60.0).clamp(0.0, 1.0), color);
        } else {
            for share in [0.25, 0.5, 0.75, 1.0] {
                gizmos.circle_2d(at, share * Hunter::RADIUS.to_f32(), color);
            }
            gizmos.ray_2d(at, 1.3 * facing.0, color);
        }
    }
}

fn draw_arrows(arrows: Query<(&Sim<Arrow>, &Transform, &Facing), Seen>, mut gizmos: Gizmos) {
    for (arrow, place, facing) in &arrows {
        let tip = place.translation.xy();
        gizmos.arrow_2d(tip - 1.2 * facing.0, tip, seat_color(arrow.seat)).with_tip_length(0.4);
    }
}

enum Mark {
    Shot(Vec2, Vec2),
    LastSeen(Vec2, Color),
}

/// Each with the seconds that it has left.
#[derive(Resource, Default)]
struct Marks(Vec<(Mark, f32)>);

fn mark_shots(mut events: MessageReader<GameEvent<Hunt>>, mut marks: ResMut<Marks>) {
    for news in events.read() {
        if let Event::Fired { from, to, .. } = news.event {
            marks.0.push((Mark::Shot(point(from), point(to)), 0.5));
        }
    }
}

/// A hunter who slips out of sight leaves a ring. One who leaves the match does not.
fn mark_last_seen(
    mut changes: MessageReader<ViewChanged>,
    hunters: Query<(&Sim<Hunter>, &Transform)>,
    mut marks: ResMut<Marks>,
) {
    for change in changes.read().filter(|change| *change.kind() == ViewChangeKind::Left) {
        if let Ok((hunter, place)) = hunters.get(change.entity) {
            marks.0.push((Mark::LastSeen(place.translation.xy(), seat_color(hunter.seat)), 3.0));
        }
    }
}

fn draw_marks(time: Res<Time>, mut marks: ResMut<Marks>, mut gizmos: Gizmos) {
    marks.0.retain_mut(|(mark, left)| {
        let alpha = left.min(1.0);
        match *mark {
            Mark::Shot(from, to) => gizmos.line_2d(from, to, Color::WHITE.with_alpha(alpha)),
            Mark::LastSeen(at, color) => _ = gizmos.circle_2d(at, 0.9, color.with_alpha(alpha)),
        }
        *left -= time.delta_secs();
        *left > 0.0
    });
}

/// Only the owner is sent a quiver or a magazine, so there is one of each to find.
fn write_panel(
    (status, scores): (Res<SessionStatus>, Option<Res<SimRes<Scores>>>),
    own: Query<(&Sim<Health>, &Sim<Quiver>), Seen>,
    magazine: Query<&Sim<Magazine>, Seen>,
    mut panel: Single<&mut Text, Without<ChildOf>>,
) {
    let mut lines = vec![status.text.clone()];
    lines.extend(status.join_addresses.first().map(|address| format!("--server {address}")));
    for (health, quiver) in &own {
        lines.push(format!("health  {}\narrows  {}", (**health).0, quiver.arrows));
    }
    lines.extend(magazine.iter().map(|magazine| format!("bullets {}", magazine.bullets)));
    if let Some(scores) = scores {
        let points = status.seats.iter().filter_map(|seat| scores.points.get(seat.index()));
        lines.extend(points.map(|points| format!("points  {points} of {}", scores.goal)));
        lines.extend(scores.outcome.map(|outcome| outcome.to_string()));
    }
    panel.set_if_neq(Text(lines.join("\n")));
}
