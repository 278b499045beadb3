//! Keys to controls. The camera looks along negative Z, so that is "up".

use bevy::prelude::*;
use retick::math;
use retick_arena::{Arena, Controls};
use retick_bridge::{BridgeSystems, LocalInput};

const UP: [KeyCode; 2] = [KeyCode::KeyW, KeyCode::ArrowUp];
const LEFT: [KeyCode; 2] = [KeyCode::KeyA, KeyCode::ArrowLeft];
const DOWN: [KeyCode; 2] = [KeyCode::KeyS, KeyCode::ArrowDown];
const RIGHT: [KeyCode; 2] = [KeyCode::KeyD, KeyCode::ArrowRight];
const ATTACK: [KeyCode; 2] = [KeyCode::KeyJ, KeyCode::KeyF];

pub(crate) const LEGEND: &str = "WASD   move\nSpace  jump\nJ      attack\nEsc    leave";

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(PreUpdate, read_keys.in_set(BridgeSystems::Input));
}

fn read_keys(keys: Res<ButtonInput<KeyCode>>, mut input: ResMut<LocalInput<Arena>>) {
    // A key may go down and up within one slow frame.
    let held = |codes| i32::from(keys.any_pressed(codes) || keys.any_just_pressed(codes));
    let stick = math::Vec2::from_ints(held(RIGHT) - held(LEFT), held(DOWN) - held(UP));
    let controls = Controls::towards(stick).jumping(keys.just_pressed(KeyCode::Space));
    input.submit(controls.attacking(keys.any_just_pressed(ATTACK)));
}
