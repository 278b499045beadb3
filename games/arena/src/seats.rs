use retick::prelude::*;

use crate::MAX_FIGHTERS;

/// A set of seats. It has no order, so a rule that works on sets cannot favour a seat.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Seats(u8);

impl Seats {
    pub(crate) const NONE: Self = Self(0);

    pub(crate) fn only(seat: Seat) -> Self {
        Self(1_u8.unbounded_shl(seat.number().into()))
    }

    /// Whether `seat` is one of them.
    pub fn contains(self, seat: Seat) -> bool {
        self.0 & Self::only(seat).0 != 0
    }

    /// Whether there is none.
    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    /// Each of them.
    pub fn iter(self) -> impl Iterator<Item = Seat> {
        Seat::all(MAX_FIGHTERS).filter(move |seat| self.contains(*seat))
    }

    pub(crate) fn and(self, others: Self) -> Self {
        Self(self.0 | others.0)
    }

    pub(crate) fn without(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }
}

impl FromIterator<Seat> for Seats {
    fn from_iter<I: IntoIterator<Item = Seat>>(seats: I) -> Self {
        seats.into_iter().map(Self::only).fold(Self::NONE, Self::and)
    }
}
