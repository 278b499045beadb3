use std::ops::{Range, RangeInclusive};

use serde::{Deserialize, Serialize};

use crate::Fixed;

const MULTIPLIER: u64 = 6_364_136_223_846_793_005;
const DEFAULT_STREAM: u64 = 721_347_520_444_481_703;

/// Seeded random numbers: Melissa O'Neill's PCG32 (XSH RR 64/32). Not for secrets.
///
/// Every draw is unbiased, and none depends on the pointer width. An empty range gives its start.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "state", derive(rollback_ecs::Resource), state(name = "retick.Rng"))]
pub struct Rng {
    state: u64,
    /// Stored instead of the odd increment, so that any decoded value is a sound generator.
    stream: u64,
}

impl Rng {
    /// The sequence that belongs to `seed`.
    pub const fn new(seed: u64) -> Self {
        Self::with_stream(seed, DEFAULT_STREAM)
    }

    /// One of the 2⁶³ sequences that belong to `seed`. The top bit of `stream` is ignored.
    pub const fn with_stream(seed: u64, stream: u64) -> Self {
        let mut rng = Self { state: 0, stream };
        rng.advance();
        rng.state = rng.state.wrapping_add(seed);
        rng.advance();
        rng
    }

    /// A generator of its own, seeded from this one.
    #[must_use]
    pub fn fork(&mut self) -> Self {
        Self::with_stream(self.next_u64(), self.next_u64())
    }

    /// 32 random bits.
    pub fn next_u32(&mut self) -> u32 {
        let state = self.state;
        self.advance();
        ((((state >> 18) ^ state) >> 27) as u32).rotate_right((state >> 59) as u32)
    }

    /// 64 random bits: two draws, the low half first.
    pub fn next_u64(&mut self) -> u64 {
        u64::from(self.next_u32()) | (u64::from(self.next_u32()) << 32)
    }

    /// A number from 0 to `bound - 1`. A bound of 0 gives 0.
    pub fn below(&mut self, bound: u32) -> u32 {
        let bound = bound.max(1);
        // The lowest 2³² mod `bound` draws would make small results likelier.
        let surplus = bound.wrapping_neg() % bound;
        loop {
            let draw = self.next_u32();
            if draw >= surplus {
                return draw % bound;
            }
        }
    }

    /// A whole number in `start..end`.
    pub fn range(&mut self, range: Range<i32>) -> i32 {
        self.between(range.start.into(), range.end.into()) as i32
    }

    /// A whole number in `start..=end`.
    pub fn range_inclusive(&mut self, range: RangeInclusive<i32>) -> i32 {
        self.between((*range.start()).into(), i64::from(*range.end()) + 1) as i32
    }

    /// A number in `start..end`.
    pub fn fixed_range(&mut self, range: Range<Fixed>) -> Fixed {
        Fixed::from_bits(self.between(range.start.to_bits(), range.end.to_bits()))
    }

    /// A number that is at least 0 and below 1.
    pub fn fraction(&mut self) -> Fixed {
        Fixed::from_bits(self.next_u32().into())
    }

    /// An angle from −π to π.
    pub fn angle(&mut self) -> Fixed {
        self.fixed_range(-Fixed::PI..Fixed::PI)
    }

    /// True with this probability: never at 0, always at 1.
    pub fn chance(&mut self, probability: Fixed) -> bool {
        self.fraction() < probability
    }

    /// One of `items`, unless there are none.
    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below_u64(items.len() as u64) as usize)
    }

    /// Puts `items` in a random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below_u64(last as u64 + 1) as usize);
        }
    }

    const fn advance(&mut self) {
        self.state = self.state.wrapping_mul(MULTIPLIER).wrapping_add((self.stream << 1) | 1);
    }

    fn between(&mut self, start: i64, end: i64) -> i64 {
        start.wrapping_add_unsigned(self.below_u64(end.max(start).abs_diff(start)))
    }

    fn below_u64(&mut self, bound: u64) -> u64 {
        if let Ok(bound) = u32::try_from(bound) {
            return self.below(bound).into();
        }
        let surplus = bound.wrapping_neg() % bound;
        loop {
            let draw = self.next_u64();
            if draw >= surplus {
                return draw % bound;
            }
        }
    }
}
