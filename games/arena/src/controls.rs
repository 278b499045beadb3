//! What travels over the network: four bytes for each player and tick.

use retick::prelude::*;

// Coarse steps keep a trembling thumb from changing the input in every tick, which would cost
// bandwidth and rollbacks.
const STICK_DIRECTIONS: u8 = 32;
const STICK_TILTS: u8 = 3;
const AIM_DIRECTIONS: u8 = 64;

/// Something to press or hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Button {
    /// Jumps, also in the air.
    Jump,
    /// Dashes along the stick.
    Dash,
    /// The next step of the light combo, or a swing of a weapon.
    Light,
    /// Grabs, and throws whoever is held.
    Grab,
    /// The character's special.
    Special,
    /// The character's ultimate.
    Ultimate,
    /// Picks up an item, or uses the one in hand.
    Use,
    /// Throws the item in hand.
    Throw,
    /// Drops the item in hand.
    Drop,
    /// Guards while held.
    Guard,
    /// Charges while held, and strikes on release.
    Heavy,
}

impl Button {
    /// Every button.
    #[doc(hidden)]
    pub const ALL: [Self; 11] = [
        Self::Jump,
        Self::Dash,
        Self::Light,
        Self::Grab,
        Self::Special,
        Self::Ultimate,
        Self::Use,
        Self::Throw,
        Self::Drop,
        Self::Guard,
        Self::Heavy,
    ];
    const ALL_BITS: u16 = (1 << Self::ALL.len()) - 1;
    pub(crate) const HELD_BITS: u16 = Self::Guard.bit() | Self::Heavy.bit();

    /// Whether it counts for as long as it is down. The others are set only in the tick of a press.
    pub const fn is_held(self) -> bool {
        self.bit() & Self::HELD_BITS != 0
    }

    pub(crate) const fn bit(self) -> u16 {
        1 << self as u16
    }
}

/// What one player does in one tick. Directions are on the ground: a `Vec2` holds X and Z.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Controls {
    /// Zero at rest. The directions follow at the lightest tilt, then at the next, and so on.
    stick: u8,
    /// Zero for none, or one more than the direction.
    aim: u8,
    pub(crate) buttons: u16,
}

impl Controls {
    /// The stick pushed this way, fully at a length of 1 or more.
    pub fn towards(direction: Vec2) -> Self {
        let tilt = direction.length().min(Fixed::ONE) * Fixed::from(STICK_TILTS);
        let stick = (tilt.round().to_int() as u8).checked_sub(1).map_or(0, |lighter_tilts| {
            1 + lighter_tilts * STICK_DIRECTIONS + nearest(direction, STICK_DIRECTIONS)
        });
        Self { stick, ..Self::default() }
    }

    /// Facing this way, wherever the stick points. A zero vector aims nowhere.
    #[must_use]
    pub fn aiming(self, direction: Vec2) -> Self {
        let aim = if direction == Vec2::ZERO { 0 } else { 1 + nearest(direction, AIM_DIRECTIONS) };
        Self { aim, ..self }
    }

    /// With `button` down.
    #[must_use]
    pub fn with(self, button: Button) -> Self {
        self.with_if(button, true)
    }

    /// With `button` down or up.
    #[must_use]
    pub fn with_if(self, button: Button, down: bool) -> Self {
        let others = self.buttons & !button.bit();
        Self { buttons: if down { others | button.bit() } else { others }, ..self }
    }

    /// Whether `button` is down.
    pub fn has(self, button: Button) -> bool {
        self.buttons & button.bit() != 0
    }

    /// Where the stick points, with a length of at most 1.
    pub fn stick(self) -> Vec2 {
        const QUARTER: u8 = STICK_DIRECTIONS / 4;
        let Some(code) = self.stick.checked_sub(1) else { return Vec2::ZERO };
        let (tilt, direction) = (code / STICK_DIRECTIONS + 1, code % STICK_DIRECTIONS);
        // Quarter turns are exact, so running along an axis stays on it.
        let within_quarter = Vec2::from_angle(angle(direction % QUARTER, STICK_DIRECTIONS));
        let way = (0..direction / QUARTER).fold(within_quarter, |way, _| way.perp());
        way * Fixed::ratio(tilt.min(STICK_TILTS).into(), STICK_TILTS.into())
    }

    /// The heading that is aimed at, in radians.
    pub fn aim(self) -> Option<Fixed> {
        Some(angle(self.aim.checked_sub(1)?, AIM_DIRECTIONS))
    }
}

/// Which of `count` evenly spread directions is nearest to `direction`.
fn nearest(direction: Vec2, count: u8) -> u8 {
    let steps = (direction.angle() / Fixed::TAU * Fixed::from(count)).round().to_int();
    steps.rem_euclid(count.into()) as u8
}

fn angle(direction: u8, count: u8) -> Fixed {
    (Fixed::TAU * Fixed::ratio(direction.into(), count.into())).wrap_angle()
}

impl Input for Controls {
    fn neutral() -> Self {
        Self::default()
    }

    fn repeat(previous: &Self) -> Self {
        Self { buttons: previous.buttons & Button::HELD_BITS, ..*previous }
    }

    fn sanitize(self) -> Self {
        Self {
            stick: if self.stick > STICK_TILTS * STICK_DIRECTIONS { 0 } else { self.stick },
            aim: if self.aim > AIM_DIRECTIONS { 0 } else { self.aim },
            buttons: self.buttons & Button::ALL_BITS,
        }
    }

    fn latch(&mut self, newer: Self) {
        *self = Self { buttons: newer.buttons | (self.buttons & !Button::HELD_BITS), ..newer };
    }
}
