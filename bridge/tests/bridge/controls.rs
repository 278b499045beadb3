//! Real key presses, through Bevy's input and through `bevy_enhanced_input`.

use std::time::Duration;

use bevy::input::keyboard::{Key, KeyboardInput};
use bevy::input::{ButtonState, InputPlugin};
use bevy::prelude::*;
use retick_bridge::{BridgeSystems, LocalInput};

use crate::hops::{Hops, Pad};
use crate::player::{Player, TICK, offline};

fn key(app: &mut Player, key_code: KeyCode, state: ButtonState) {
    let (logical_key, window) = (Key::Space, Entity::PLACEHOLDER);
    let message = KeyboardInput { key_code, logical_key, state, text: None, repeat: false, window };
    app.world_mut().write_message(message);
}

/// Space makes the first player jump, and D makes the second run.
fn assert_keys_work(mut app: Player) {
    app.finish();
    app.enter(offline(2, 0).with_local_players(2));
    app.frame(Duration::ZERO);

    key(&mut app, KeyCode::Space, ButtonState::Pressed);
    app.frame(TICK / 4);
    key(&mut app, KeyCode::Space, ButtonState::Released);
    (0..7).for_each(|_| app.frame(TICK / 4));
    assert_eq!(app.jumps(), [1, 0]);

    key(&mut app, KeyCode::Space, ButtonState::Pressed);
    key(&mut app, KeyCode::KeyD, ButtonState::Pressed);
    app.frame(TICK * 4);
    assert_eq!(app.each(|it| (it.x, it.jumps)), [(0, 2), (4, 0)], "in the very frame of the press");
    app.frame(TICK * 4);
    assert_eq!(app.each(|it| (it.x, it.jumps)), [(0, 2), (8, 0)]);
}

#[test]
fn plain_keys_reach_two_players() {
    fn read(keys: Res<ButtonInput<KeyCode>>, mut input: ResMut<LocalInput<Hops>>) {
        input.submit(Pad { jump: keys.just_pressed(KeyCode::Space), ..default() });
        input.submit_for(1, Pad { run: keys.pressed(KeyCode::KeyD).into(), ..default() });
    }
    let mut app = Player::new();
    app.add_plugins(InputPlugin).add_systems(PreUpdate, read.in_set(BridgeSystems::Input));
    assert_keys_work(app);
}

#[cfg(feature = "enhanced-input")]
#[test]
fn enhanced_input_actions_reach_two_players() {
    use bevy_enhanced_input::prelude::*;

    #[derive(Component)]
    struct OnFoot;

    #[derive(InputAction)]
    #[action_output(bool)]
    struct Jump;

    #[derive(InputAction)]
    #[action_output(bool)]
    struct Run;

    fn jump(_: On<Start<Jump>>, mut input: ResMut<LocalInput<Hops>>) {
        input.submit(Pad { jump: true, ..default() });
    }
    fn run(run: Single<&Action<Run>>, mut input: ResMut<LocalInput<Hops>>) {
        input.submit_for(1, Pad { run: i32::from(***run), ..default() });
    }
    let mut app = Player::new();
    app.add_plugins((InputPlugin, EnhancedInputPlugin))
        .add_input_context::<OnFoot>()
        .add_observer(jump)
        .add_systems(PreUpdate, run.in_set(BridgeSystems::Input));
    // The plugin lets contexts be spawned only once it has finished.
    app.add_systems(Startup, |mut commands: Commands| {
        commands.spawn((
            OnFoot,
            actions!(OnFoot[
                (Action::<Jump>::new(), bindings![KeyCode::Space]),
                (Action::<Run>::new(), bindings![KeyCode::KeyD]),
            ]),
        ));
    });
    assert_keys_work(app);
}
