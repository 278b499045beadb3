use retick::prelude::*;

/// A stick that is pushed all the way.
const FULL: f32 = 127.0;

/// What a player does in one tick.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Controls {
    stick: [i8; 2],
    pub(crate) jump: bool,
    pub(crate) kick: bool,
}

impl Controls {
    /// Runs along the lane and, in 3D, across it. Each is from −1 to 1.
    #[must_use]
    pub fn running(self, along: f32, across: f32) -> Self {
        Self { stick: [along, across].map(|part| (part * FULL) as i8), ..self }
    }

    /// Jumps, if there is something to jump from.
    #[must_use]
    pub fn with_jump(self, jump: bool) -> Self {
        Self { jump, ..self }
    }

    /// Kicks whatever is just ahead.
    #[must_use]
    pub fn with_kick(self, kick: bool) -> Self {
        Self { kick, ..self }
    }

    pub(crate) fn stick(self) -> [f32; 2] {
        self.stick.map(|part| f32::from(part) / FULL)
    }
}

impl Input for Controls {
    fn neutral() -> Self {
        Self::default()
    }

    fn repeat(previous: &Self) -> Self {
        previous.with_jump(false).with_kick(false)
    }

    fn latch(&mut self, newer: Self) {
        *self = newer.with_jump(self.jump || newer.jump).with_kick(self.kick || newer.kick);
    }
}
