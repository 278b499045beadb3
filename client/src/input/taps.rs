//! Presses that fall between two frames. An action samples its keys once a frame, so it would miss
//! a key that goes down and up within a slow one, and the second of two quick presses.

use bevy::ecs::system::SystemParam;
use bevy::input::gamepad::GamepadButtonStateChangedEvent;
use bevy::input::keyboard::KeyboardInput;
use bevy::input::mouse::MouseButtonInput;
use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;

use super::table::{Source, Verb, bindings};

/// More presses than this in one frame are mashing, and would be felt as lag.
const MAX_OWED_PRESSES: u8 = 3;

#[derive(SystemParam)]
pub(super) struct Presses<'w, 's> {
    keys: MessageReader<'w, 's, KeyboardInput>,
    mouse: MessageReader<'w, 's, MouseButtonInput>,
    pads: MessageReader<'w, 's, GamepadButtonStateChangedEvent>,
}

impl Presses<'_, '_> {
    /// Every bound key and button that has gone down since the last call.
    pub(super) fn read(&mut self) -> Vec<(Verb, Source)> {
        let keys = self.keys.read().filter(|it| it.state.is_pressed() && !it.repeat);
        let mouse = self.mouse.read().filter(|it| it.state.is_pressed());
        let pads = self.pads.read().filter(|it| it.state.is_pressed());
        (keys.map(|it| Source::Key(it.key_code)))
            .chain(mouse.map(|it| Source::Mouse(it.button)))
            .chain(pads.map(|it| Source::Pad(it.button)))
            .filter_map(|source| bindings().find(|(_, bound)| *bound == source))
            .collect()
    }
}

/// Hands out one press of each verb a frame.
#[derive(Default)]
pub(super) struct Taps(HashMap<Verb, u8>);

impl Taps {
    pub(super) fn owe(&mut self, verb: Verb) {
        let owed = self.0.entry(verb).or_default();
        *owed = MAX_OWED_PRESSES.min(*owed + 1);
    }

    pub(super) fn take(&mut self) -> HashSet<Verb> {
        let due = self.0.keys().copied().collect();
        self.0.values_mut().for_each(|owed| *owed -= 1);
        self.0.retain(|_, owed| *owed > 0);
        due
    }
}
