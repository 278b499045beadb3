use retick::prelude::*;
use retick::stream::ViewDelay;

use crate::Aim;

/// A stick that is pushed all the way.
const FULL: i32 = 127;

/// What a player does in one tick.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Controls {
    stick: [i8; 2],
    pub(crate) aim: Aim,
    pub(crate) bow: bool,
    pub(crate) rifle: bool,
    /// How far in the past the player saw the others. The client fills it in, and the relay caps it.
    pub(crate) view_delay: ViewDelay,
}

impl Controls {
    /// Walks this way, at full speed for a length of 1 or more.
    #[must_use]
    pub fn walking(self, direction: Vec2) -> Self {
        let parts = direction.clamp_length(Fixed::ONE).to_array();
        Self { stick: parts.map(|part| (part * FULL).round().to_int() as i8), ..self }
    }

    /// Aims this way.
    #[must_use]
    pub fn aiming(self, direction: Vec2) -> Self {
        Self { aim: Aim::along(direction), ..self }
    }

    /// Looses an arrow, if the bow is ready.
    #[must_use]
    pub fn with_bow(self, bow: bool) -> Self {
        Self { bow, ..self }
    }

    /// Fires the rifle, if it is ready.
    #[must_use]
    pub fn with_rifle(self, rifle: bool) -> Self {
        Self { rifle, ..self }
    }

    /// At most 1 long, whatever a client sends.
    pub(crate) fn walk(self) -> Vec2 {
        let [x, y] = self.stick.map(|part| Fixed::ratio(part.into(), FULL));
        Vec2::new(x, y).clamp_length(Fixed::ONE)
    }
}

impl Input for Controls {
    fn neutral() -> Self {
        Self::default()
    }

    fn repeat(previous: &Self) -> Self {
        previous.with_bow(false).with_rifle(false)
    }

    fn latch(&mut self, newer: Self) {
        *self = newer.with_bow(self.bow || newer.bow).with_rifle(self.rifle || newer.rifle);
    }

    fn view_delay(&mut self) -> Option<&mut ViewDelay> {
        Some(&mut self.view_delay)
    }
}
