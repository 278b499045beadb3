//! Two players at one keyboard, in 2D, with Bevy's own input. `--help` lists the drivers.
//!
//! One has WASD and Space, and the other the arrows and Enter. F3 shows the overlay. In a replay,
//! Space pauses, left and right seek, and up and down change the speed.

use bevy::prelude::*;
use retick::Tick;
use retick_bevy_examples::game::{Controls, Event, FIELD, Player, Position, Snowball, Snowballs};
use retick_bevy_examples::{hud, launch};
use retick_bridge::{
    BridgePlugin, BridgeSystems, EventCancelled, EventId, GameEvent, LocalInput, MirrorApp,
    MotionApp, OverlayPlugin, ReplayDriver, Session, Sim,
};

/// Left, right, down, up and throw, for each local player.
const KEYS: [[KeyCode; 5]; 2] = {
    use KeyCode::*;
    [[KeyA, KeyD, KeyS, KeyW, Space], [ArrowLeft, ArrowRight, ArrowDown, ArrowUp, Enter]]
};
const SEEK_TICKS: u64 = 300;

fn main() -> AppExit {
    let session = launch::session(2);
    App::new()
        .add_plugins((DefaultPlugins, BridgePlugin::<Snowballs>::default()))
        .mirror::<Player>()
        .mirror::<Snowball>()
        .interpolate(3.0, |at: &Position| {
            Transform::from_translation(Vec2::from(at.0.to_f32()).extend(0.0))
        })
        .on_appear::<Player, _>(draw_player)
        .on_appear::<Snowball, _>(draw_snowball)
        .add_systems(PreUpdate, read_keys.in_set(BridgeSystems::Input))
        .insert_resource(session)
        .add_plugins((hud::plugin, OverlayPlugin::default().hidden()))
        .add_systems(Startup, set_scene)
        .add_systems(Update, ((splash, take_back, fade).chain(), steer_replay))
        .run()
}

fn read_keys(keys: Res<ButtonInput<KeyCode>>, mut input: ResMut<LocalInput<Snowballs>>) {
    let axis = |less, more| i8::from(keys.pressed(more)) - i8::from(keys.pressed(less));
    for (player, [left, right, down, up, throw]) in KEYS.into_iter().enumerate() {
        let throw = keys.just_pressed(throw);
        input.submit_for(player, Controls { x: axis(left, right), y: axis(down, up), throw });
    }
}

fn set_scene(mut commands: Commands) {
    let size = 2.0 * Vec2::from(FIELD.to_f32()) + 1.0;
    let scaling_mode =
        bevy::camera::ScalingMode::AutoMin { min_width: size.x + 2.0, min_height: size.y + 3.0 };
    let projection =
        OrthographicProjection { scaling_mode, ..OrthographicProjection::default_2d() };
    commands.spawn((Camera2d, Projection::from(projection)));
    let field = Sprite::from_color(Color::srgb(0.13, 0.19, 0.29), size);
    commands.spawn((field, Transform::from_xyz(0.0, 0.0, -2.0)));
}

fn draw_player(In(entity): In<Entity>, players: Query<&Sim<Player>>, mut commands: Commands) {
    let Ok(player) = players.get(entity) else { return };
    let Player(seat) = **player;
    commands.entity(entity).insert(Sprite::from_color(hud::seat_color(seat), Vec2::splat(0.9)));
}

fn draw_snowball(In(entity): In<Entity>, mut commands: Commands) {
    commands.entity(entity).insert(Sprite::from_color(Color::WHITE, Vec2::splat(0.3)));
}

#[derive(Component)]
struct Splash(EventId);

fn splash(mut events: MessageReader<GameEvent<Snowballs>>, mut commands: Commands) {
    for news in events.read() {
        if let Event::Hit { thrower, at, .. } = news.event {
            let sprite = Sprite::from_color(hud::seat_color(thrower), Vec2::splat(1.4));
            let place = Transform::from_translation(Vec2::from(at.to_f32()).extend(-1.0));
            commands.spawn((Splash(news.id), sprite, place));
        }
    }
}

fn take_back(
    mut cancelled: MessageReader<EventCancelled<Snowballs>>,
    splashes: Query<(Entity, &Splash)>,
    mut commands: Commands,
) {
    for wrong in cancelled.read() {
        for (entity, _) in splashes.iter().filter(|(_, splash)| splash.0 == wrong.id) {
            commands.entity(entity).despawn();
        }
    }
}

fn fade(
    time: Res<Time>,
    mut splashes: Query<(Entity, &mut Sprite), With<Splash>>,
    mut commands: Commands,
) {
    for (entity, mut sprite) in &mut splashes {
        match sprite.color.alpha() - 2.0 * time.delta_secs() {
            ..=0.0 => commands.entity(entity).despawn(),
            alpha => sprite.color.set_alpha(alpha),
        }
    }
}

fn steer_replay(keys: Res<ButtonInput<KeyCode>>, mut session: ResMut<Session<Snowballs>>) {
    let Some(replay) = session.driver_mut::<ReplayDriver<Snowballs>>() else { return };
    for key in keys.get_just_pressed() {
        match key {
            KeyCode::Space => replay.set_paused(!replay.is_paused()),
            KeyCode::ArrowUp => replay.set_speed(replay.speed() * 2.0),
            KeyCode::ArrowDown => replay.set_speed(replay.speed() / 2.0),
            KeyCode::ArrowRight => replay.seek(replay.tick() + SEEK_TICKS),
            KeyCode::ArrowLeft => replay.seek(Tick(replay.tick().0.saturating_sub(SEEK_TICKS))),
            _ => {}
        }
    }
}
