//! What vectors of every dimension share. Products are summed in 128 bits and rounded once.

use crate::Fixed;

pub(crate) fn dot<const N: usize>(a: [Fixed; N], b: [Fixed; N]) -> Fixed {
    let products = a.into_iter().zip(b).map(|(a, b)| a.wide() * b.wide());
    Fixed::from_product(products.fold(0, i128::saturating_add))
}

/// `a·b − c·d`
pub(crate) fn determinant(a: Fixed, b: Fixed, c: Fixed, d: Fixed) -> Fixed {
    Fixed::from_product((a.wide() * b.wide()).saturating_sub(c.wide() * d.wide()))
}

/// The square of the length in bits. Three parts of up to 2⁶³ each fit.
pub(crate) fn sum_of_squares<const N: usize>(parts: [i128; N]) -> u128 {
    parts.into_iter().map(|part| part.unsigned_abs().pow(2)).sum()
}

pub(crate) fn length<const N: usize>(parts: [Fixed; N]) -> Fixed {
    Fixed::narrow(sum_of_squares(parts.map(Fixed::wide)).isqrt() as i128)
}

pub(crate) fn with_length<const N: usize>(parts: [Fixed; N], length: Fixed) -> [Fixed; N] {
    let set_bits = parts.iter().fold(0, |bits, part| bits | part.to_bits().unsigned_abs());
    if set_bits == 0 {
        return parts;
    }
    // Magnified first, so that the square root is as precise for a tiny vector as for a huge one.
    let parts = parts.map(|part| part.wide() << set_bits.leading_zeros().saturating_sub(1));
    let current = sum_of_squares(parts).isqrt() as i128;
    parts.map(|part| Fixed::narrow(part * length.wide() / current))
}

macro_rules! vector {
    ($Vector:ident, $dimensions:literal, $($part:ident),+) => {
        impl $Vector {
            /// The origin.
            pub const ZERO: Self = Self::splat(Fixed::ZERO);

            /// From its parts.
            pub const fn new($($part: Fixed),+) -> Self {
                Self { $($part),+ }
            }

            /// From whole numbers.
            pub const fn from_ints($($part: i32),+) -> Self {
                Self { $($part: Fixed::from_int($part)),+ }
            }

            /// With `value` in every part.
            pub const fn splat(value: Fixed) -> Self {
                Self { $($part: value),+ }
            }

            /// The parts in order.
            pub const fn to_array(self) -> [Fixed; $dimensions] {
                [$(self.$part),+]
            }

            /// The nearest floats, for drawing.
            pub fn to_f32(self) -> [f32; $dimensions] {
                self.to_array().map(Fixed::to_f32)
            }

            /// The nearest vector, for reading devices.
            pub fn from_f32(parts: [f32; $dimensions]) -> Self {
                parts.map(Fixed::from_f32).into()
            }

            /// The dot product.
            pub fn dot(self, other: Self) -> Fixed {
                $crate::vector::dot(self.to_array(), other.to_array())
            }

            /// The length, rounded down. It is right whenever it fits, even if its square does not.
            pub fn length(self) -> Fixed {
                $crate::vector::length(self.to_array())
            }

            /// The square of the length, which saturates for lengths above 46,340.
            pub fn length_squared(self) -> Fixed {
                self.dot(self)
            }

            /// Whether the length is at most `limit`. It is exact, and takes no square root.
            pub fn is_within(self, limit: Fixed) -> bool {
                let square = $crate::vector::sum_of_squares(self.to_array().map(Fixed::wide));
                limit >= Fixed::ZERO && square <= limit.wide().unsigned_abs().pow(2)
            }

            /// The distance between two points.
            pub fn distance(self, other: Self) -> Fixed {
                (self - other).length()
            }

            /// The same direction with length 1. Zero stays zero.
            #[must_use]
            pub fn normalize(self) -> Self {
                self.with_length(Fixed::ONE)
            }

            /// The same direction with length 1, or `None` for zero.
            pub fn try_normalize(self) -> Option<Self> {
                (self != Self::ZERO).then(|| self.normalize())
            }

            /// The same direction with this length. Zero stays zero.
            #[must_use]
            pub fn with_length(self, length: Fixed) -> Self {
                $crate::vector::with_length(self.to_array(), length).into()
            }

            /// Shortened to `limit` if it is longer. A negative limit counts as 0.
            #[must_use]
            pub fn clamp_length(self, limit: Fixed) -> Self {
                if self.is_within(limit) { self } else { self.with_length(limit.max(Fixed::ZERO)) }
            }

            /// Exactly `self` at `t` = 0 and `end` at `t` = 1.
            #[must_use]
            pub fn lerp(self, end: Self, t: Fixed) -> Self {
                Self { $($part: self.$part.lerp(end.$part, t)),+ }
            }

            /// At most `step` closer to `target`, and never past it.
            #[must_use]
            pub fn move_towards(self, target: Self, step: Fixed) -> Self {
                self + (target - self).clamp_length(step)
            }

            /// Bounced off a surface whose `normal` has length 1.
            #[must_use]
            pub fn reflect(self, normal: Self) -> Self {
                self - normal * (self.dot(normal) * 2)
            }

            /// The lower value of each part.
            #[must_use]
            pub fn min(self, other: Self) -> Self {
                Self { $($part: self.$part.min(other.$part)),+ }
            }

            /// The higher value of each part.
            #[must_use]
            pub fn max(self, other: Self) -> Self {
                Self { $($part: self.$part.max(other.$part)),+ }
            }

            /// Each part's distance from zero.
            #[must_use]
            pub fn abs(self) -> Self {
                Self { $($part: self.$part.abs()),+ }
            }
        }

        const _: () = {
            use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

            use $crate::operators::operator;

            operator!(Add add, AddAssign add_assign, |a: $Vector, b: $Vector| {
                $Vector { $($part: a.$part + b.$part),+ }
            });
            operator!(Sub sub, SubAssign sub_assign, |a: $Vector, b: $Vector| {
                $Vector { $($part: a.$part - b.$part),+ }
            });
            operator!(Mul mul, MulAssign mul_assign, |a: $Vector, b: Fixed| {
                $Vector { $($part: a.$part * b),+ }
            });
            operator!(Div div, DivAssign div_assign, |a: $Vector, b: Fixed| {
                $Vector { $($part: a.$part / b),+ }
            });
            operator!(Mul mul, MulAssign mul_assign, |a: $Vector, b: i32| a * Fixed::from_int(b));
            operator!(Div div, DivAssign div_assign, |a: $Vector, b: i32| a / Fixed::from_int(b));

            impl Mul<$Vector> for Fixed {
                type Output = $Vector;

                fn mul(self, vector: $Vector) -> $Vector {
                    vector * self
                }
            }

            impl Neg for $Vector {
                type Output = Self;

                fn neg(self) -> Self {
                    Self { $($part: -self.$part),+ }
                }
            }
        };

        /// Saturates once, at the end, so the order of the terms never matters.
        impl std::iter::Sum for $Vector {
            fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
                $(let mut $part = 0_i128;)+
                for term in terms {
                    $($part = $part.saturating_add(term.$part.wide());)+
                }
                Self { $($part: Fixed::narrow($part)),+ }
            }
        }

        impl From<[Fixed; $dimensions]> for $Vector {
            fn from([$($part),+]: [Fixed; $dimensions]) -> Self {
                Self { $($part),+ }
            }
        }
    };
}
pub(crate) use vector;
