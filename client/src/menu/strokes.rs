//! From keys and gamepads to strokes. They are read as messages, so none is lost or out of order in
//! a slow frame.

use std::time::Duration;

use bevy::input::gamepad::GamepadButtonStateChangedEvent;
use bevy::input::keyboard::{Key, KeyboardInput};
use bevy::prelude::*;

use super::model::{Control, Menu, Page, Stroke};

/// How far a stick must lean to count as a direction.
const LEAN: f32 = 0.6;
const FIRST_REPEAT: Duration = Duration::from_millis(400);
const NEXT_REPEAT: Duration = Duration::from_millis(120);

/// Follows Control and Command key by key, since a whole shortcut can pass within one frame.
#[derive(Default)]
pub(crate) struct Shortcuts {
    is_held: bool,
    /// Windows reports AltGr as Control and Alt.
    has_alt: bool,
}

impl Shortcuts {
    /// Whether `key` goes down with Control or Command. It must see every key.
    pub(crate) fn is_one(&mut self, key: &KeyboardInput) -> bool {
        match key.logical_key {
            Key::Control | Key::Super => self.is_held = key.state.is_pressed(),
            Key::Alt | Key::AltGraph => self.has_alt = key.state.is_pressed(),
            _ => return self.is_held && !self.has_alt && key.state.is_pressed(),
        }
        false
    }
}

pub(super) fn read_keys(
    mut keys: MessageReader<KeyboardInput>,
    mut shortcuts: Local<Shortcuts>,
    mut strokes: MessageWriter<Stroke>,
) {
    for key in keys.read().filter(|key| !shortcuts.is_one(key) && key.state.is_pressed()) {
        let stroke = match key.key_code {
            KeyCode::ArrowUp => Stroke::Up,
            KeyCode::ArrowDown | KeyCode::Tab => Stroke::Down,
            KeyCode::ArrowLeft => Stroke::Left,
            KeyCode::ArrowRight => Stroke::Right,
            KeyCode::Backspace => Stroke::Erase,
            KeyCode::Enter | KeyCode::NumpadEnter | KeyCode::Escape if key.repeat => continue,
            KeyCode::Enter | KeyCode::NumpadEnter => Stroke::Accept,
            KeyCode::Escape => Stroke::Escape,
            _ => {
                strokes
                    .write_batch(key.text.iter().flat_map(|text| text.chars()).map(Stroke::Type));
                continue;
            }
        };
        strokes.write(stroke);
    }
}

pub(super) fn read_pads(
    mut buttons: MessageReader<GamepadButtonStateChangedEvent>,
    pads: Query<&Gamepad>,
    menu: Res<Menu>,
    time: Res<Time<Real>>,
    mut held: Local<Option<(Stroke, Duration)>>,
    mut strokes: MessageWriter<Stroke>,
) {
    let is_typing =
        || menu.view().focused().is_some_and(|it| matches!(it.control, Control::Text(..)));
    for button in buttons.read().filter(|it| it.state.is_pressed()) {
        let stroke = match button.button {
            GamepadButton::South => Stroke::Accept,
            GamepadButton::East => Stroke::Back,
            GamepadButton::Start => Stroke::Escape,
            GamepadButton::West if is_typing() => Stroke::Type('a'),
            GamepadButton::North => Stroke::Erase,
            other => match repeating(other) {
                Some(stroke) => stroke,
                None => continue,
            },
        };
        *held = repeating(button.button).map(|stroke| (stroke, time.elapsed() + FIRST_REPEAT));
        strokes.write(stroke);
    }

    let wanted = pads.iter().find_map(|pad| {
        pad.get_pressed().copied().find_map(repeating).or_else(|| leaning(pad.left_stick()))
    });
    // A stick that was steering the fighter has to come back before it steers a menu.
    let is_fighting = *menu.page() == Page::Fight;
    *held = wanted.map(|stroke| match *held {
        _ if is_fighting => (stroke, Duration::MAX),
        Some((last, due)) if last == stroke && time.elapsed() < due => (stroke, due),
        last => {
            strokes.write(stroke);
            let is_repeat = last.is_some_and(|(last, _)| last == stroke);
            (stroke, time.elapsed() + if is_repeat { NEXT_REPEAT } else { FIRST_REPEAT })
        }
    });
}

fn repeating(button: GamepadButton) -> Option<Stroke> {
    Some(match button {
        GamepadButton::DPadUp => Stroke::Up,
        GamepadButton::DPadDown => Stroke::Down,
        GamepadButton::DPadLeft => Stroke::Left,
        GamepadButton::DPadRight => Stroke::Right,
        GamepadButton::LeftTrigger => Stroke::Spin(-1),
        GamepadButton::RightTrigger => Stroke::Spin(1),
        _ => return None,
    })
}

fn leaning(stick: Vec2) -> Option<Stroke> {
    match stick {
        _ if stick.length() < LEAN => None,
        Vec2 { x, y } if y.abs() >= x.abs() => {
            Some(if y > 0.0 { Stroke::Up } else { Stroke::Down })
        }
        Vec2 { x, .. } => Some(if x > 0.0 { Stroke::Right } else { Stroke::Left }),
    }
}
