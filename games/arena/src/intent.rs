//! From a seat's controls to what its fighter tries to do. A press that comes a little early waits.

use retick::prelude::*;

use crate::{Button, Controls, Data, Fighter, Phase};

/// What a fighter tries to do in this tick.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Intent {
    pub(crate) stick: Vec2,
    pub(crate) aim: Option<Fixed>,
    held: u16,
    /// The latest presses that nothing has acted on.
    pressed: u16,
    pressed_until: Tick,
}

impl Intent {
    pub(crate) fn holds(&self, button: Button) -> bool {
        self.held & button.bit() != 0
    }

    pub(crate) fn pressed(&self, button: Button) -> bool {
        self.pressed & button.bit() != 0
    }

    /// Keeps a press from acting twice.
    pub(crate) fn consume(&mut self, button: Button) {
        self.pressed &= !button.bit();
    }

    /// The heading that the player points at: by aiming, or else with the stick.
    pub(crate) fn heading(&self) -> Option<Fixed> {
        self.aim.or_else(|| (self.stick != Vec2::ZERO).then(|| self.stick.angle()))
    }

    fn after(self, controls: Controls, now: Tick, buffer_ticks: u16) -> Self {
        // The heavy attack is held, but a tap of it should wait like any other attack.
        let tapped = controls.buttons & !self.held & Button::Heavy.bit();
        let (pressed, pressed_until) = match (controls.buttons & !Button::HELD_BITS) | tapped {
            0 if now <= self.pressed_until => (self.pressed, self.pressed_until),
            0 => (0, self.pressed_until),
            fresh => (fresh, now + buffer_ticks.into()),
        };
        let held = controls.buttons & Button::HELD_BITS;
        Self { stick: controls.stick(), aim: controls.aim(), held, pressed, pressed_until }
    }
}

system! {
    pub(crate) ReadControls {
        query! {
            fn read(
                now: Tick,
                fighter: View<Fighter>,
                intent: &mut ViewMut<Intent>,
                inputs: Res<Inputs<Controls>>,
                phase: Res<Phase>,
                data: Res<Data>,
            ) {
                if matches!(*phase, Phase::Countdown { .. }) {
                    return;
                }
                let next = intent.after(inputs.get(fighter.seat), now, data.rules.buffer_ticks);
                // History and checksums cost in proportion to what is written.
                if **intent != next {
                    **intent = next;
                }
            }
        }
    }
}
