//! The arithmetic operators of [`Fixed`].

use std::iter::Sum;
use std::ops::{
    Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Rem, RemAssign, Sub, SubAssign,
};

use crate::Fixed;

/// Implements an operator together with its assigning form.
macro_rules! operator {
    ($Op:ident $op:ident, $Assign:ident $assign:ident,
     |$left:ident: $Left:ty, $right:ident: $Right:ty| $body:expr) => {
        impl $Op<$Right> for $Left {
            type Output = Self;

            #[inline]
            fn $op(self, $right: $Right) -> Self {
                let $left = self;
                $body
            }
        }

        impl $Assign<$Right> for $Left {
            #[inline]
            fn $assign(&mut self, right: $Right) {
                *self = $Op::$op(*self, right);
            }
        }
    };
}
pub(crate) use operator;

operator!(Add add, AddAssign add_assign, |a: Fixed, b: Fixed| Fixed(a.0.saturating_add(b.0)));
operator!(Sub sub, SubAssign sub_assign, |a: Fixed, b: Fixed| Fixed(a.0.saturating_sub(b.0)));
operator!(Mul mul, MulAssign mul_assign, |a: Fixed, b: Fixed| {
    Fixed::from_product(a.wide() * b.wide())
});
operator!(Div div, DivAssign div_assign, |a: Fixed, b: Fixed| a.saturating_div(b));
operator!(Rem rem, RemAssign rem_assign, |a: Fixed, b: Fixed| {
    a.0.checked_rem(b.0).map_or(Fixed::ZERO, Fixed)
});
operator!(Mul mul, MulAssign mul_assign, |a: Fixed, b: i32| a * Fixed::from_int(b));
operator!(Div div, DivAssign div_assign, |a: Fixed, b: i32| a / Fixed::from_int(b));

impl Neg for Fixed {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self(self.0.saturating_neg())
    }
}

/// Saturates once, at the end, so the order of the terms never matters.
impl Sum for Fixed {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        Self::narrow(terms.map(Self::wide).fold(0, i128::saturating_add))
    }
}

impl<'a> Sum<&'a Self> for Fixed {
    fn sum<I: Iterator<Item = &'a Self>>(terms: I) -> Self {
        terms.copied().sum()
    }
}
