//! One player, in 3D, with bevy_enhanced_input and the overlay. `--help` lists the drivers.
//!
//! WASD walks and Space throws. Other players are drawn a little in the past, where no correction
//! can move them.

use std::time::Duration;

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy_enhanced_input::prelude::*;
use retick_bevy_examples::game::{Controls, Event, FIELD, Player, Position, Snowball, Snowballs};
use retick_bevy_examples::{hud, launch};
use retick_bridge::{
    BridgePlugin, BridgeSystems, ConfirmedView, Corner, EntityMap, GameEvent, Interpolation,
    LocalInput, MirrorApp, MotionApp, OverlayPlugin, Sim, Timeline, Vanished,
};

fn main() -> AppExit {
    let session = launch::session(1);
    App::new()
        .add_plugins((DefaultPlugins, EnhancedInputPlugin, BridgePlugin::<Snowballs>::default()))
        .add_plugins(OverlayPlugin::default().corner(Corner::TopRight).toggle_key(KeyCode::F3))
        .add_plugins(hud::plugin)
        .mirror::<Player>()
        .mirror_linked(|snowball: &Snowball, links| Chasing(links.get(snowball.target)))
        .interpolate_with(
            Interpolation::new(3.0, |at: &Position| Transform::from_translation(on_ground(at.0)))
                .fade(Duration::from_millis(150)),
        )
        .on_appear::<Player, _>(dress_player)
        .on_appear::<Snowball, _>(dress_snowball)
        .mirror_event(|news: &GameEvent<Snowballs>, map: &EntityMap| match news.event {
            Event::Hit { target, .. } => map.get(target).map(Struck),
            Event::Won(_) => None,
        })
        .add_input_context::<OnField>()
        .add_systems(Startup, (set_scene, bind_controls))
        .add_systems(PreUpdate, read_actions.in_set(BridgeSystems::Input))
        .add_systems(Update, (flinch, mark_targets))
        .insert_resource(session)
        .run()
}

fn on_ground(place: retick::math::Vec2) -> Vec3 {
    let [x, y] = place.to_f32();
    Vec3::new(x, 0.0, -y)
}

#[derive(Component)]
struct OnField;

#[derive(InputAction)]
#[action_output(Vec2)]
struct Walk;

#[derive(InputAction)]
#[action_output(bool)]
struct Throw;

fn bind_controls(mut commands: Commands) {
    let walk = Bindings::spawn((Cardinal::wasd_keys(), Axial::left_stick()));
    let throw = bindings![KeyCode::Space, GamepadButton::South];
    let actions = actions!(OnField[(Action::<Walk>::new(), walk), (Action::<Throw>::new(), throw)]);
    commands.spawn((OnField, actions));
}

fn read_actions(
    walk: Single<&Action<Walk>>,
    throw: Single<&ActionEvents, With<Action<Throw>>>,
    mut input: ResMut<LocalInput<Snowballs>>,
) {
    let (x, y) = (walk.x.round() as i8, walk.y.round() as i8);
    input.submit(Controls { x, y, throw: throw.contains(ActionEvents::START) });
}

#[derive(Resource)]
struct Models {
    ball: Handle<Mesh>,
    snow: Handle<StandardMaterial>,
}

fn set_scene(
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    let eye = Transform::from_xyz(2.5, 13.0, 15.0).looking_at(Vec3::X * 2.5, Vec3::Y);
    commands.spawn((Camera3d::default(), Tonemapping::None, eye));
    let sun = Transform::default().looking_to(Vec3::new(-1.0, -2.0, -1.5), Vec3::Y);
    commands.spawn((DirectionalLight { illuminance: 3000.0, ..default() }, sun));
    let field = meshes.add(Plane3d::new(Vec3::Y, Vec2::from(FIELD.to_f32()) + 0.5));
    let ice = materials.add(Color::srgb(0.25, 0.36, 0.52));
    commands.spawn((Mesh3d(field), MeshMaterial3d(ice)));

    let ball = meshes.add(Sphere::new(1.0).mesh().uv(16, 12));
    commands.insert_resource(Models { ball, snow: materials.add(Color::WHITE) });
}

impl Models {
    fn ball(
        &self,
        height: f32,
        radius: f32,
        material: &Handle<StandardMaterial>,
    ) -> impl Bundle + use<> {
        let place = Transform::from_xyz(0.0, height, 0.0).with_scale(Vec3::splat(radius));
        (Mesh3d(self.ball.clone()), MeshMaterial3d(material.clone()), place)
    }
}

/// The child that holds a player's model. The bridge owns the parent's `Transform`.
#[derive(Component)]
#[require(Transform, Visibility)]
struct Figure;

fn dress_player(
    In(entity): In<Entity>,
    players: Query<&Sim<Player>>,
    timeline: Res<Timeline>,
    models: Res<Models>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    let Ok(&Player(seat)) = players.get(entity).map(|player| &**player) else { return };
    let coat = materials.add(hud::seat_color(seat));
    let parts = children![models.ball(0.5, 0.55, &coat), models.ball(1.25, 0.35, &models.snow)];
    commands.entity(entity).with_child((Figure, parts));
    if !timeline.is_local(seat) {
        commands.entity(entity).insert(ConfirmedView);
    }
}

fn dress_snowball(In(entity): In<Entity>, models: Res<Models>, mut commands: Commands) {
    commands.entity(entity).with_child(models.ball(0.8, 0.18, &models.snow));
}

/// The Bevy entity of a snowball's target.
#[derive(Component, Clone, PartialEq)]
struct Chasing(Option<Entity>);

fn mark_targets(
    snowballs: Query<&Chasing, Without<Vanished>>,
    places: Query<&Transform>,
    mut gizmos: Gizmos,
) {
    for target in places.iter_many(snowballs.iter().filter_map(|chasing| chasing.0)) {
        let flat = Quat::from_rotation_arc(Vec3::Z, Vec3::Y);
        let ring = Isometry3d::new(target.translation.with_y(0.02), flat);
        gizmos.circle(ring, 0.9, Color::WHITE);
    }
}

/// A snowball has hit the player with this Bevy entity.
#[derive(Message)]
struct Struck(Entity);

fn flinch(
    time: Res<Time>,
    mut hits: MessageReader<Struck>,
    mut figures: Query<(&ChildOf, &mut Transform), With<Figure>>,
) {
    let struck: Vec<Entity> = hits.read().map(|hit| hit.0).collect();
    for (child_of, mut figure) in &mut figures {
        figure.scale.smooth_nudge(&Vec3::ONE, 8.0, time.delta_secs());
        if struck.contains(&child_of.parent()) {
            figure.scale = Vec3::new(1.4, 0.6, 1.4);
        }
    }
}
