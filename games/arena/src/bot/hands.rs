//! From a plan to controls. Like a person, a bot holds a direction while it is good enough, and
//! presses only so often: each change of input costs bandwidth, and a rollback for the others.

use retick::prelude::*;

use super::sight::Sight;
use crate::{Button, Controls};

/// From one chance to press to the next. It is longer than the usual input delay, so that a bot
/// sees what one press did before it makes another.
const BEAT_TICKS: u64 = 9;

/// A way of pointing coarsely.
struct Compass {
    points: i32,
    /// The cosine of the error that is put up with.
    tolerance: Fixed,
}

const STICK: Compass = Compass { points: 8, tolerance: Fixed::ratio(77, 100) };
const AIM: Compass = Compass { points: 16, tolerance: Fixed::ratio(95, 100) };

impl Compass {
    fn point(&self, wanted: Vec2, held: Vec2) -> Vec2 {
        let Some(wanted) = wanted.try_normalize() else { return Vec2::ZERO };
        if held.dot(wanted) >= self.tolerance {
            return held;
        }
        let step = Fixed::TAU / self.points;
        Vec2::from_angle((wanted.angle() / step).round() * step)
    }
}

impl Sight<'_> {
    /// Whether it can press in this tick.
    pub(super) fn is_on_beat(&self) -> bool {
        self.now.0 % BEAT_TICKS == u64::from(self.seat.number()) % BEAT_TICKS
    }
}

/// The direction that the stick takes for `wanted`.
pub(super) fn stick_for(sight: &Sight<'_>, wanted: Vec2) -> Vec2 {
    STICK.point(wanted, sight.stick)
}

/// What a bot means to do. A zero vector points nowhere.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub(super) stick: Vec2,
    aim: Vec2,
    button: Option<Button>,
}

impl Plan {
    pub(super) const REST: Self = Self::moving(Vec2::ZERO);

    pub(super) const fn moving(stick: Vec2) -> Self {
        Self { stick, aim: Vec2::ZERO, button: None }
    }

    pub(super) fn aiming(self, aim: Vec2) -> Self {
        Self { aim, ..self }
    }

    pub(super) fn with(self, button: Button) -> Self {
        Self { button: Some(button), ..self }
    }

    pub(super) fn with_if(self, button: Button, wanted: bool) -> Self {
        if wanted { self.with(button) } else { self }
    }

    pub(super) fn controls(self, sight: &Sight<'_>) -> Controls {
        let aimed = sight.aim.map_or(Vec2::ZERO, Vec2::from_angle);
        let controls = Controls::towards(self.stick).aiming(AIM.point(self.aim, aimed));
        let button = self.button.filter(|button| button.is_held() || sight.is_on_beat());
        button.map_or(controls, |button| controls.with(button))
    }
}
