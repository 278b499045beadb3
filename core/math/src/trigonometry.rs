//! Trigonometry in integers. Series are summed with 62 fraction bits and rounded once.

use fixed::consts;

use crate::Fixed;
use crate::number::FRACTION_BITS;

const FINE_BITS: u32 = 62;
const FINE_ONE: i128 = 1 << FINE_BITS;
const FINE_PI: i128 = (consts::PI.to_bits() >> (126 - FINE_BITS)) as i128;
/// 1/τ with 65 fraction bits.
const TURNS_PER_RADIAN: u128 = consts::FRAC_1_TAU.to_bits() >> 63;
/// Angles are reduced to a `u64` in which 2⁶⁴ is a whole turn.
const QUARTER_TURN: u64 = 1 << FINE_BITS;

/// 1/1!, 1/3!, … 1/17!. The next term is below 2⁻⁴⁴ up to a quarter turn.
const SINE_SERIES: [i128; 9] = {
    let mut terms = [FINE_ONE; 9];
    let mut n = 1;
    while n < terms.len() {
        terms[n] = terms[n - 1] / (2 * n * (2 * n + 1)) as i128;
        n += 1;
    }
    terms
};

/// 1/1, 1/3, … 1/35. The next term is below 2⁻⁴² up to a slope of one half.
const ARCTANGENT_SERIES: [i128; 18] = {
    let mut terms = [FINE_ONE; 18];
    let mut n = 1;
    while n < terms.len() {
        terms[n] = FINE_ONE / (2 * n + 1) as i128;
        n += 1;
    }
    terms
};

/// Angles are in radians.
impl Fixed {
    /// A quarter turn.
    pub const FRAC_PI_2: Self = round(FINE_PI / 2);
    /// Half a turn.
    pub const PI: Self = round(FINE_PI);
    /// A whole turn.
    pub const TAU: Self = round(FINE_PI * 2);

    /// The sine. It is within one step of the truth for angles up to ±2²⁸, and three beyond.
    #[must_use]
    pub fn sin(self) -> Self {
        let of_magnitude = sine(turns(self));
        if self < Self::ZERO { -of_magnitude } else { of_magnitude }
    }

    /// The cosine, as accurate as the sine.
    #[must_use]
    pub fn cos(self) -> Self {
        sine(turns(self).wrapping_add(QUARTER_TURN))
    }

    /// The sine and the cosine.
    pub fn sin_cos(self) -> (Self, Self) {
        (self.sin(), self.cos())
    }

    /// The sine divided by the cosine, so it loses accuracy near the poles and saturates at them.
    #[must_use]
    pub fn tan(self) -> Self {
        self.sin() / self.cos()
    }

    /// The angle of the point (`x`, `self`), from −π to π, within one step. The origin gives 0.
    #[must_use]
    pub fn atan2(self, x: Self) -> Self {
        let (rise, run) = (self.wide().abs(), x.wide().abs());
        let acute =
            if rise <= run { arctangent(rise, run) } else { FINE_PI / 2 - arctangent(run, rise) };
        let upper = round(if x < Self::ZERO { FINE_PI - acute } else { acute });
        if self < Self::ZERO { -upper } else { upper }
    }

    /// The angle with this tangent.
    #[must_use]
    pub fn atan(self) -> Self {
        self.atan2(Self::ONE)
    }

    /// The angle with this sine. Values beyond ±1 count as ±1.
    #[must_use]
    pub fn asin(self) -> Self {
        self.atan2(other_leg(self))
    }

    /// The angle with this cosine. Values beyond ±1 count as ±1.
    #[must_use]
    pub fn acos(self) -> Self {
        other_leg(self).atan2(self)
    }

    /// The same direction as an angle from −π to π.
    #[must_use]
    pub fn wrap_angle(self) -> Self {
        let within_turn = self % Self::TAU;
        if within_turn.abs() > Self::PI {
            within_turn - Self::TAU * within_turn.signum()
        } else {
            within_turn
        }
    }

    /// From degrees.
    #[must_use]
    pub const fn to_radians(self) -> Self {
        Self::narrow(self.wide() * Self::PI.wide() / Self::from_int(180).wide())
    }

    /// From radians.
    #[must_use]
    pub const fn to_degrees(self) -> Self {
        Self::narrow(self.wide() * Self::from_int(180).wide() / Self::PI.wide())
    }
}

const fn round(fine: i128) -> Fixed {
    let dropped_bits = FINE_BITS - FRACTION_BITS;
    Fixed::narrow((fine + (1 << (dropped_bits - 1))) >> dropped_bits)
}

/// The angle's magnitude. The cast drops whole turns.
fn turns(angle: Fixed) -> u64 {
    ((angle.wide().unsigned_abs() * TURNS_PER_RADIAN) >> (FRACTION_BITS + 1)) as u64
}

fn sine(turns: u64) -> Fixed {
    let (quadrant, within) = (turns / QUARTER_TURN, turns % QUARTER_TURN);
    let from_zero = if quadrant % 2 == 0 { within } else { QUARTER_TURN - within };
    let radians = (i128::from(from_zero) * (FINE_PI / 2)) >> FINE_BITS;
    let magnitude = round(alternating_odd_series(radians, &SINE_SERIES));
    if quadrant < 2 { magnitude } else { -magnitude }
}

/// For `0 <= rise <= run`.
fn arctangent(rise: i128, run: i128) -> i128 {
    let series = |rise: i128, run: i128| {
        let slope = (rise << FINE_BITS).checked_div(run).unwrap_or(0);
        alternating_odd_series(slope, &ARCTANGENT_SERIES)
    };
    // The series is slow near a slope of 1, so steep slopes are measured from the diagonal.
    if 2 * rise <= run { series(rise, run) } else { FINE_PI / 4 - series(run - rise, run + rise) }
}

/// `terms[0]·x − terms[1]·x³ + terms[2]·x⁵ − …`
fn alternating_odd_series(x: i128, terms: &[i128]) -> i128 {
    let square = (x * x) >> FINE_BITS;
    let sum = terms.iter().rev().fold(0, |sum, term| term - ((sum * square) >> FINE_BITS));
    (sum * x) >> FINE_BITS
}

/// `√(1 − leg²)`, or 0 for a leg longer than 1.
fn other_leg(leg: Fixed) -> Fixed {
    Fixed::narrow((Fixed::ONE.wide().pow(2) - leg.wide().pow(2)).max(0).isqrt())
}
