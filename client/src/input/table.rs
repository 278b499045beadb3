//! What each key and button does in a fight. The bindings and the controls shown both come from here.

use bevy::prelude::*;
use bevy_enhanced_input::prelude::Binding;
use retick_arena::Button;

/// Something that a key or a button asks of the fighter.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Verb {
    Move(Way),
    Aim(Way),
    Push(Button),
}

/// A direction on the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Way {
    Up,
    Left,
    Down,
    Right,
}

impl Way {
    pub(super) const ALL: [Self; 4] = [Self::Up, Self::Left, Self::Down, Self::Right];

    /// As a stick gives it, with Y up.
    pub(super) fn vector(self) -> Vec2 {
        [Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y, Vec2::X][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Source {
    Key(KeyCode),
    Mouse(MouseButton),
    Pad(GamepadButton),
}

impl From<Source> for Binding {
    fn from(source: Source) -> Self {
        match source {
            Source::Key(key) => key.into(),
            Source::Mouse(button) => button.into(),
            Source::Pad(button) => button.into(),
        }
    }
}

/// In the order of [`Way::ALL`].
const MOVE_KEYS: [KeyCode; 4] = [KeyCode::KeyW, KeyCode::KeyA, KeyCode::KeyS, KeyCode::KeyD];
const AIM_KEYS: [KeyCode; 4] =
    [KeyCode::ArrowUp, KeyCode::ArrowLeft, KeyCode::ArrowDown, KeyCode::ArrowRight];

/// Each can be reached with the right hand on J, K and L, and with it on the mouse.
const BUTTONS: [(Button, &str, &[Source]); Button::ALL.len()] = {
    use GamepadButton::*;
    use KeyCode::*;
    use Source::{Key, Mouse, Pad};
    [
        (Button::Jump, "Jump", &[Key(Space), Pad(South)]),
        (Button::Dash, "Dash", &[Key(ShiftLeft), Pad(RightTrigger2)]),
        (Button::Light, "Light attack", &[Key(KeyJ), Mouse(MouseButton::Left), Pad(West)]),
        (Button::Heavy, "Heavy (hold)", &[Key(KeyK), Mouse(MouseButton::Right), Pad(North)]),
        (Button::Guard, "Guard (hold)", &[Key(KeyL), Key(KeyQ), Pad(LeftTrigger2)]),
        (Button::Grab, "Grab, throw", &[Key(KeyU), Key(KeyG), Pad(RightTrigger)]),
        (Button::Special, "Special", &[Key(KeyI), Key(KeyE), Pad(East)]),
        (Button::Ultimate, "Ultimate", &[Key(KeyO), Key(KeyR), Pad(LeftTrigger)]),
        (Button::Use, "Take, use item", &[Key(KeyF), Pad(DPadUp)]),
        (Button::Throw, "Throw item", &[Key(KeyT), Pad(DPadRight)]),
        (Button::Drop, "Drop item", &[Key(KeyX), Pad(DPadDown)]),
    ]
};

/// Held, they show the controls.
pub(crate) const CARD_KEY: KeyCode = KeyCode::Tab;
pub(crate) const CARD_BUTTON: GamepadButton = GamepadButton::Select;

pub(super) fn bindings() -> impl Iterator<Item = (Verb, Source)> {
    let ways = Way::ALL.into_iter().flat_map(|way| {
        let key = |keys: [KeyCode; 4]| Source::Key(keys[way as usize]);
        [(Verb::Move(way), key(MOVE_KEYS)), (Verb::Aim(way), key(AIM_KEYS))]
    });
    ways.chain(BUTTONS.into_iter().flat_map(|(button, _, sources)| {
        sources.iter().map(move |source| (Verb::Push(button), *source))
    }))
}

/// One line of the controls, as the player reads it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Legend {
    pub(crate) action: &'static str,
    pub(crate) keys: Vec<String>,
    pub(crate) pad: Vec<String>,
}

pub(crate) fn legends() -> Vec<Legend> {
    let stick = |action, keys, pad: &str| Legend { action, keys, pad: vec![pad.to_owned()] };
    let sticks = [
        stick("Move", MOVE_KEYS.map(key_name).into(), "Left stick"),
        stick("Aim", vec!["Arrows".to_owned(), "Mouse".to_owned()], "Right stick"),
    ];
    let buttons = BUTTONS.into_iter().map(|(_, action, sources)| {
        let names = |of_pad: bool| {
            let chosen = sources.iter().filter(|it| matches!(it, Source::Pad(_)) == of_pad);
            chosen.map(|source| source.name()).collect()
        };
        Legend { action, keys: names(false), pad: names(true) }
    });
    sticks.into_iter().chain(buttons).collect()
}

impl Source {
    fn name(self) -> String {
        match self {
            Self::Key(key) => key_name(key),
            Self::Mouse(button) => format!("{button:?} click"),
            Self::Pad(button) => match button {
                GamepadButton::South => "A".to_owned(),
                GamepadButton::East => "B".to_owned(),
                GamepadButton::West => "X".to_owned(),
                GamepadButton::North => "Y".to_owned(),
                GamepadButton::LeftTrigger => "LB".to_owned(),
                GamepadButton::LeftTrigger2 => "LT".to_owned(),
                GamepadButton::RightTrigger => "RB".to_owned(),
                GamepadButton::RightTrigger2 => "RT".to_owned(),
                other => match format!("{other:?}").strip_prefix("DPad") {
                    Some(way) => format!("D-pad {}", way.to_lowercase()),
                    None => format!("{other:?}"),
                },
            },
        }
    }
}

fn key_name(key: KeyCode) -> String {
    format!("{key:?}").trim_start_matches("Key").trim_end_matches("Left").to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_or_button_has_two_meanings() {
        let mut sources = vec![Source::Key(CARD_KEY), Source::Pad(CARD_BUTTON)];
        for (_, source) in bindings() {
            assert!(!sources.contains(&source), "{source:?}");
            sources.push(source);
        }
    }

    #[test]
    fn each_line_names_its_keys_and_its_button() {
        let legends = legends();
        assert!(legends.iter().all(|it| !it.keys.is_empty() && !it.pad.is_empty()));
        let line = |action| {
            let found = legends.iter().find(|it| it.action == action).unwrap();
            [found.keys.join(" "), found.pad.join(" ")]
        };
        assert_eq!(line("Move"), ["W A S D", "Left stick"]);
        assert_eq!(line("Dash"), ["Shift", "RT"]);
        assert_eq!(line("Light attack"), ["J Left click", "X"]);
        assert_eq!(line("Drop item"), ["X", "D-pad down"]);
    }
}
