use fixed::types::I32F32;

pub(crate) const FRACTION_BITS: u32 = 32;
const ONE_BITS: i128 = 1 << FRACTION_BITS;

/// A number with 32 integer and 32 fraction bits: about ±2.1 billion, in steps of 2⁻³².
///
/// Every operation has one result in every build profile, and none panics:
///
/// | Case | Result |
/// |---|---|
/// | overflow | [`MIN`](Self::MIN) or [`MAX`](Self::MAX), whichever is nearer |
/// | `x / 0` | `MAX` or `MIN` by the sign of `x`; `0 / 0` is 0 |
/// | `x % 0` | 0 |
/// | `-MIN`, `MIN.abs()` | `MAX` |
/// | square root of a negative | 0 |
///
/// Products and quotients round toward zero. So a mirrored scene gives mirrored results, and a
/// damped speed reaches zero from either side.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fixed(pub(crate) I32F32);

impl Fixed {
    /// 0.
    pub const ZERO: Self = Self(I32F32::ZERO);
    /// 0.5.
    pub const HALF: Self = Self::ratio(1, 2);
    /// 1.
    pub const ONE: Self = Self(I32F32::ONE);
    /// The step between neighbouring values, 2⁻³².
    pub const DELTA: Self = Self(I32F32::DELTA);
    /// The lowest value, −2³¹.
    pub const MIN: Self = Self(I32F32::MIN);
    /// The highest value, one step below 2³¹.
    pub const MAX: Self = Self(I32F32::MAX);

    /// A whole number.
    pub const fn from_int(value: i32) -> Self {
        Self::from_bits((value as i64) << FRACTION_BITS)
    }

    /// `numerator / denominator`, for writing constants: `ratio(3, 2)` is 1.5.
    pub const fn ratio(numerator: i32, denominator: i32) -> Self {
        Self::from_int(numerator).saturating_div(Self::from_int(denominator))
    }

    /// The number `bits / 2³²`.
    pub const fn from_bits(bits: i64) -> Self {
        Self(I32F32::from_bits(bits))
    }

    /// The number times 2³².
    pub const fn to_bits(self) -> i64 {
        self.0.to_bits()
    }

    /// The whole part, rounded toward zero.
    pub const fn to_int(self) -> i32 {
        (self.wide() / ONE_BITS) as i32
    }

    /// The nearest value, for reading devices. NaN gives 0.
    pub fn from_f32(value: f32) -> Self {
        Self::from_f64(value.into())
    }

    /// The nearest value. NaN gives 0.
    pub fn from_f64(value: f64) -> Self {
        if value.is_nan() { Self::ZERO } else { Self(I32F32::saturating_from_num(value)) }
    }

    /// The nearest `f32`, for drawing.
    pub fn to_f32(self) -> f32 {
        self.0.to_num()
    }

    /// The nearest `f64`.
    pub fn to_f64(self) -> f64 {
        self.0.to_num()
    }

    /// The nearest whole number that is not above this one.
    #[must_use]
    pub const fn floor(self) -> Self {
        Self(self.0.floor())
    }

    /// The nearest whole number that is not below this one.
    #[must_use]
    pub const fn ceil(self) -> Self {
        Self(self.0.saturating_ceil())
    }

    /// The nearest whole number. Halves go away from zero.
    #[must_use]
    pub const fn round(self) -> Self {
        Self(self.0.saturating_round())
    }

    /// The distance from zero.
    #[must_use]
    pub const fn abs(self) -> Self {
        Self(self.0.saturating_abs())
    }

    /// −1, 0 or 1.
    #[must_use]
    pub const fn signum(self) -> Self {
        Self::from_int(self.to_bits().signum() as i32)
    }

    /// The lower of the two.
    #[must_use]
    pub const fn min(self, other: Self) -> Self {
        if other.to_bits() < self.to_bits() { other } else { self }
    }

    /// The higher of the two.
    #[must_use]
    pub const fn max(self, other: Self) -> Self {
        if other.to_bits() > self.to_bits() { other } else { self }
    }

    /// The nearest value from `low` to `high`. If they are the wrong way round, `high`.
    #[must_use]
    pub const fn clamp(self, low: Self, high: Self) -> Self {
        self.max(low).min(high)
    }

    /// Exactly `self` at `t` = 0 and `end` at `t` = 1. Other values of `t` continue the line.
    #[must_use]
    pub const fn lerp(self, end: Self, t: Self) -> Self {
        let offset = (end.wide() - self.wide()).saturating_mul(t.wide()) / ONE_BITS;
        Self::narrow(self.wide() + offset)
    }

    /// At most `step` closer to `target`, and never past it.
    #[must_use]
    pub fn move_towards(self, target: Self, step: Self) -> Self {
        let step = step.max(Self::ZERO);
        target.clamp(self - step, self + step)
    }

    /// The square root, rounded down.
    #[must_use]
    pub const fn sqrt(self) -> Self {
        Self(self.max(Self::ZERO).0.sqrt())
    }

    /// The remainder that is never negative.
    #[must_use]
    pub const fn rem_euclid(self, divisor: Self) -> Self {
        match self.0.checked_rem_euclid(divisor.0) {
            Some(remainder) => Self(remainder),
            None => Self::ZERO,
        }
    }

    pub(crate) const fn saturating_div(self, divisor: Self) -> Self {
        match divisor.to_bits() {
            0 => Self::narrow(self.wide().saturating_mul(i128::MAX)),
            _ => Self(self.0.saturating_div(divisor.0)),
        }
    }

    /// The bits, with room for a product.
    pub(crate) const fn wide(self) -> i128 {
        self.to_bits() as i128
    }

    /// Undoes [`Self::wide`], saturating.
    pub(crate) const fn narrow(bits: i128) -> Self {
        if bits > Self::MAX.wide() {
            Self::MAX
        } else if bits < Self::MIN.wide() {
            Self::MIN
        } else {
            Self::from_bits(bits as i64)
        }
    }

    /// From a product of two [`Self::wide`] values, or a sum of such products. The `fixed` crate
    /// would round it down, which pulls everything toward the negative axes.
    pub(crate) const fn from_product(product: i128) -> Self {
        Self::narrow(product / ONE_BITS)
    }
}

macro_rules! from_integers {
    ($($integer:ty),*) => {$(
        impl From<$integer> for Fixed {
            fn from(value: $integer) -> Self {
                Self::from_int(value.into())
            }
        }
    )*};
}

from_integers!(i8, u8, i16, u16, i32);
