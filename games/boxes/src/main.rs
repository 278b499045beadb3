// Nothing here reaches the simulation, so the lints for determinism do not apply.
#![allow(clippy::disallowed_methods, clippy::disallowed_types)]

use bevy::{color::palettes::css, prelude::*};
use boxes::{Boxes, Coin, FIELD, Player, Stick};
use retick_bridge::prelude::*;

fn main() -> AppExit {
    App::new()
        .insert_resource(Session::from_command_line(Boxes))
        .add_plugins((DefaultPlugins, BridgePlugin::<Boxes>::default()))
        .add_plugins(OverlayPlugin::default())
        .mirror::<Player>()
        .mirror_resource::<Coin>()
        .on_appear::<Player, _>(draw_box)
        .interpolate(100.0, |player: &Player| {
            Transform::from_translation(Vec2::from(player.at.to_f32()).extend(0.0))
                .with_scale(Vec3::splat(1.0 + 0.25 * f32::from(player.coins)))
        })
        .add_systems(Startup, |mut commands: Commands| {
            commands.spawn(Camera2d);
        })
        .add_systems(PreUpdate, read_keys.in_set(BridgeSystems::Input))
        .add_systems(Update, draw_field)
        .run()
}

fn read_keys(keys: Res<ButtonInput<KeyCode>>, mut input: ResMut<LocalInput<Boxes>>) {
    let axis = |less, more| i32::from(keys.pressed(more)) - i32::from(keys.pressed(less));
    let x = axis(KeyCode::ArrowLeft, KeyCode::ArrowRight);
    let y = axis(KeyCode::ArrowDown, KeyCode::ArrowUp);
    input.submit(Stick(retick::math::Vec2::from_ints(x, y)));
}

fn draw_box(In(entity): In<Entity>, players: Query<&Sim<Player>>, mut commands: Commands) {
    if let Ok(player) = players.get(entity) {
        let hue = f32::from(player.seat.number()) * 137.5 % 360.0;
        let sprite = Sprite::from_color(Color::hsl(hue, 0.8, 0.6), Vec2::splat(36.0));
        commands.entity(entity).insert(sprite);
    }
}

fn draw_field(If(coin): If<Res<SimRes<Coin>>>, mut gizmos: Gizmos) {
    gizmos.rect_2d(Vec2::ZERO, 2.0 * Vec2::from(FIELD.to_f32()), css::GRAY);
    gizmos.circle_2d(Vec2::from(coin.0.to_f32()), 12.0, css::GOLD);
}
