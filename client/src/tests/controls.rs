//! What reaches the game from the keys and the gamepad.

use std::time::Duration;

use bevy::input::ButtonState::{Pressed, Released};
use bevy::input::mouse::MouseButtonInput;
use bevy::prelude::*;
use retick::math::{self, Fixed};
use retick_arena::{Arena, Button, Controls};
use retick_bridge::{Driver, Frame, Session};

use super::Player;
use crate::menu::{Menu, Page};

/// Keeps the last reading.
#[derive(Default)]
struct Probe(Controls);

impl Driver<Arena> for Probe {
    fn submit(&mut self, _: usize, input: Controls) {
        self.0 = input;
    }

    fn frame(&mut self, _: Duration, _: &mut dyn FnMut(Frame<'_, Arena>)) {}
}

impl Player {
    fn fighting() -> Self {
        let mut player = Self::new("");
        player.app.insert_resource(Session::new(Probe::default()));
        let mut menu = player.app.world_mut().resource_mut::<Menu>();
        menu.begin(None);
        menu.follow(Page::Fight);
        player.frame();
        player.frame();
        player
    }

    fn frame(&mut self) -> Controls {
        self.app.update();
        self.app.world().resource::<Session<Arena>>().driver::<Probe>().unwrap().0
    }

    fn frames(&mut self, button: Button) -> [bool; 4] {
        [(); 4].map(|()| self.frame().has(button))
    }
}

const LAYOUT: [(Button, KeyCode, GamepadButton); Button::ALL.len()] = [
    (Button::Jump, KeyCode::Space, GamepadButton::South),
    (Button::Dash, KeyCode::ShiftLeft, GamepadButton::RightTrigger2),
    (Button::Light, KeyCode::KeyJ, GamepadButton::West),
    (Button::Heavy, KeyCode::KeyK, GamepadButton::North),
    (Button::Guard, KeyCode::KeyL, GamepadButton::LeftTrigger2),
    (Button::Grab, KeyCode::KeyU, GamepadButton::RightTrigger),
    (Button::Special, KeyCode::KeyI, GamepadButton::East),
    (Button::Ultimate, KeyCode::KeyO, GamepadButton::LeftTrigger),
    (Button::Use, KeyCode::KeyF, GamepadButton::DPadUp),
    (Button::Throw, KeyCode::KeyT, GamepadButton::DPadRight),
    (Button::Drop, KeyCode::KeyX, GamepadButton::DPadDown),
];

#[test]
fn a_press_counts_once_and_a_hold_for_as_long_as_it_lasts() {
    let mut player = Player::fighting();
    for (button, key, pad) in LAYOUT {
        let expected = [true, button.is_held(), button.is_held(), button.is_held()];
        player.key(key, Pressed, None);
        assert_eq!(player.frames(button), expected, "{key:?}");
        player.key(key, Released, None);
        assert_eq!(player.frame(), Controls::default());
        player.button(pad, 1.0);
        assert_eq!(player.frames(button), expected, "{pad:?}");
        player.button(pad, 0.0);
        assert_eq!(player.frame(), Controls::default());
    }
}

#[test]
fn presses_within_one_slow_frame_all_count() {
    let mut player = Player::fighting();
    for (button, key, pad) in LAYOUT {
        player.tap(key);
        assert_eq!(player.frames(button), [true, false, false, false], "{key:?}");
        player.tap_button(pad);
        player.tap_button(pad);
        assert_eq!(player.frames(button), [true, true, false, false], "{pad:?}");
    }
}

#[test]
fn the_mouse_buttons_attack() {
    let mut player = Player::fighting();
    for (button, attack) in
        [(MouseButton::Left, Button::Light), (MouseButton::Right, Button::Heavy)]
    {
        let click = |state| MouseButtonInput { button, state, window: Entity::PLACEHOLDER };
        let is_held = attack.is_held();
        player.app.world_mut().write_message(click(Pressed));
        assert_eq!(player.frames(attack), [true, is_held, is_held, is_held]);
        player.app.world_mut().write_message(click(Released));
        assert_eq!(player.frame(), Controls::default());
    }
}

#[test]
fn keys_and_sticks_move_and_aim_apart() {
    let mut player = Player::fighting();
    let towards = |x, z| math::Vec2::from_ints(x, z);
    player.key(KeyCode::KeyW, Pressed, None);
    player.key(KeyCode::ArrowLeft, Pressed, None);
    assert_eq!(player.frames(Button::Jump), [false; 4]);
    assert_eq!(player.frame(), Controls::towards(towards(0, -1)).aiming(towards(-1, 0)));
    player.key(KeyCode::KeyW, Released, None);
    player.key(KeyCode::ArrowLeft, Released, None);

    player.axis(GamepadAxis::LeftStickX, 0.6);
    player.axis(GamepadAxis::RightStickY, -1.0);
    let controls = player.frame();
    assert!((Fixed::ratio(1, 4)..Fixed::ratio(3, 4)).contains(&controls.stick().x), "{controls:?}");
    assert_eq!(controls.aim(), Controls::default().aiming(towards(0, 1)).aim());
    player.axis(GamepadAxis::LeftStickX, 0.1);
    player.axis(GamepadAxis::RightStickY, -0.1);
    assert_eq!(player.frame(), Controls::default(), "a stick at rest drifts");
}

#[test]
fn what_is_pressed_in_a_menu_does_not_reach_the_fight() {
    let mut player = Player::fighting();
    player.key(KeyCode::KeyL, Pressed, None);
    player.tap(KeyCode::Escape);
    player.frame();
    player.tap(KeyCode::KeyJ);
    player.tap_button(GamepadButton::DPadDown);
    assert_eq!(player.frame(), Controls::default());
    player.tap_button(GamepadButton::DPadUp);
    player.until_shown("[Resume]");

    player.button(GamepadButton::South, 1.0);
    assert_eq!([(); 4].map(|()| player.frame()), [Controls::default(); 4]);
    assert_eq!(player.shown(), "Fight");
    player.button(GamepadButton::South, 0.0);
    player.frame();
    player.button(GamepadButton::South, 1.0);
    assert_eq!(player.frame(), Controls::default().with(Button::Jump));
}
