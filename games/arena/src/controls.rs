use retick::prelude::*;

use crate::{Fighter, Stun, phase};

const FULL_TILT: i8 = i8::MAX;

/// What one player does in one tick.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Controls {
    /// The stick along X, from -127 to 127.
    pub x: i8,
    /// The stick along Z, from -127 to 127.
    pub z: i8,
    /// Jump was pressed in this tick.
    pub jump: bool,
    /// Attack was pressed in this tick.
    pub attack: bool,
}

impl Controls {
    /// The stick pushed this way on the ground, fully at a length of 1 or more.
    pub fn towards(direction: Vec2) -> Self {
        let tilt = direction.clamp_length(Fixed::ONE) * Fixed::from(FULL_TILT);
        let axis = |value: Fixed| value.round().to_int() as i8;
        Self { x: axis(tilt.x), z: axis(tilt.y), ..Self::default() }
    }

    /// With jump pressed or not.
    #[must_use]
    pub fn jumping(self, jump: bool) -> Self {
        Self { jump, ..self }
    }

    /// With attack pressed or not.
    #[must_use]
    pub fn attacking(self, attack: bool) -> Self {
        Self { attack, ..self }
    }

    fn direction(self) -> Vec2 {
        let axis = |tilt: i8| Fixed::ratio(tilt.into(), FULL_TILT.into());
        Vec2::new(axis(self.x), axis(self.z)).clamp_length(Fixed::ONE)
    }
}

impl Input for Controls {
    fn neutral() -> Self {
        Self::default()
    }

    fn repeat(previous: &Self) -> Self {
        previous.jumping(false).attacking(false)
    }

    fn sanitize(self) -> Self {
        Self { x: self.x.max(-FULL_TILT), z: self.z.max(-FULL_TILT), ..self }
    }

    fn latch(&mut self, newer: Self) {
        *self = newer.jumping(self.jump || newer.jump).attacking(self.attack || newer.attack);
    }
}

/// What a fighter tries to do in this tick: its seat's controls, or nothing while stunned.
#[derive(Component, Clone, Debug, Default, PartialEq)]
pub(crate) struct Intent {
    pub(crate) direction: Vec2,
    pub(crate) jump: bool,
    pub(crate) attack: bool,
}

system! {
    pub(crate) ReadControls Parent=phase::Input {
        query! {
            fn read(
                fighter: View<Fighter>,
                stun: Option<View<Stun>>,
                intent: &mut ViewMut<Intent>,
                inputs: Res<Inputs<Controls>>,
            ) {
                let given = match stun {
                    Some(_) => Controls::neutral(),
                    None => inputs.get(fighter.seat),
                };
                let Controls { jump, attack, .. } = given;
                let next = Intent { direction: given.direction(), jump, attack };
                if **intent != next {
                    **intent = next;
                }
            }
        }
    }
}
