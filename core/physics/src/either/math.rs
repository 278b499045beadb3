//! Only `+ - * /` and square roots, in a fixed order, which every platform rounds alike.

use std::array;
use std::ops::{Add, AddAssign, Div, Mul, MulAssign, Neg, Sub, SubAssign};

use super::backend::AXES;
use super::{Rotation, Vector, rapier};
use crate::common::fault::Problem;

/// A rotation whose squared length is this close to 1 is taken as it is, so that one which the
/// solver wrote goes back to it unchanged.
const UNIT_TOLERANCE: f32 = 1e-4;

impl Vector {
    /// `value` along every axis.
    pub fn splat(value: f32) -> Self {
        [value; AXES].into()
    }

    /// The dot product.
    pub fn dot(self, other: Self) -> f32 {
        self.zip(other, Mul::mul).to_array().into_iter().fold(0.0, Add::add)
    }

    /// How long it is.
    pub fn length(self) -> f32 {
        self.dot(self).sqrt()
    }

    /// Its direction with a length of 1, unless it is zero or not finite.
    pub fn normalized(self) -> Option<Self> {
        let squared = self.dot(self);
        squared.is_normal().then(|| self / squared.sqrt())
    }

    /// Shortened to `limit`, if it is longer.
    #[must_use]
    pub fn clamp_length(self, limit: f32) -> Self {
        let length = self.length();
        if length > limit { self * (limit / length) } else { self }
    }

    fn zip(self, other: Self, combine: impl Fn(f32, f32) -> f32) -> Self {
        let (ours, theirs) = (self.to_array(), other.to_array());
        array::from_fn::<_, AXES, _>(|axis| combine(ours[axis], theirs[axis])).into()
    }

    pub(in super::super) fn raw(self) -> rapier::Vector {
        self.to_array().into()
    }

    pub(in super::super) fn from_raw(raw: rapier::Vector) -> Self {
        raw.to_array().into()
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident $other:ty, $widen:expr $(, $assign:ident $assigning:ident)?;)*) => {$(
        impl $operator<$other> for Vector {
            type Output = Self;

            fn $method(self, other: $other) -> Self {
                self.zip($widen(other), $operator::$method)
            }
        }

        $(impl $assign<$other> for Vector {
            fn $assigning(&mut self, other: $other) {
                *self = $operator::$method(*self, other);
            }
        })?
    )*};
}

operators! {
    Add add Vector, Vector::from, AddAssign add_assign;
    Sub sub Vector, Vector::from, SubAssign sub_assign;
    Mul mul f32, Vector::splat, MulAssign mul_assign;
    Div div f32, Vector::splat;
}

impl Neg for Vector {
    type Output = Self;

    fn neg(self) -> Self {
        self.to_array().map(Neg::neg).into()
    }
}

impl Rotation {
    /// The rotation that undoes this one.
    #[must_use]
    pub fn inverse(self) -> Self {
        Self::from_raw(self.raw().inverse())
    }

    pub(super) fn checked(self) -> Result<rapier::Rotation, Problem> {
        let squared = self.to_array().into_iter().fold(0.0, |sum, part| sum + part * part);
        if (squared - 1.0_f32).abs() <= UNIT_TOLERANCE {
            Ok(self.raw())
        } else if squared.is_normal() {
            Ok(Self::from_array(self.to_array().map(|part| part / squared.sqrt())).raw())
        } else {
            Err(Problem::Rotation)
        }
    }
}

impl Default for Rotation {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// Turns by `other`, and then by this.
impl Mul for Rotation {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self::from_raw(self.raw() * other.raw())
    }
}

impl Mul<Vector> for Rotation {
    type Output = Vector;

    fn mul(self, vector: Vector) -> Vector {
        Vector::from_raw(self.raw() * vector.raw())
    }
}
