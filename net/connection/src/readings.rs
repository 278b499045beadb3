//! Readings of one player's controls that no tick has taken yet.

use std::collections::VecDeque;

use retick::{Input, InputTooLong};

/// How many ticks' worth of readings can wait, when they are too long to share a tick.
const MAX_WAITING_TICKS: usize = 64;

#[doc(hidden)]
pub struct Readings<I> {
    waiting: VecDeque<I>,
    dropped: u64,
}

impl<I> Default for Readings<I> {
    fn default() -> Self {
        Self { waiting: VecDeque::new(), dropped: 0 }
    }
}

#[doc(hidden)]
impl<I: Input> Readings<I> {
    /// Latches `reading` into the one before it. If the two would be too long, it gets the next tick.
    pub fn push(&mut self, reading: I) {
        let reading = reading.sanitize();
        if let Err(error) = reading.check_size() {
            return self.drop_too_long(error);
        }
        if let Some(last) = self.waiting.back_mut() {
            let mut both = last.clone();
            both.latch(reading.clone());
            if both.check_size().is_ok() {
                *last = both;
                return;
            }
        }
        if self.waiting.len() < MAX_WAITING_TICKS {
            self.waiting.push_back(reading);
        } else {
            self.note_dropped(format_args!("{MAX_WAITING_TICKS} full inputs wait for their ticks"));
        }
    }

    pub fn pop(&mut self) -> Option<I> {
        self.waiting.pop_front()
    }

    pub(crate) fn clear(&mut self) {
        self.waiting.clear();
    }

    pub(crate) fn drop_too_long(&mut self, error: InputTooLong) {
        self.note_dropped(error);
    }

    /// Ever more rarely, since a game that does this once may do it in every frame.
    fn note_dropped(&mut self, cause: impl std::fmt::Display) {
        self.dropped += 1;
        if self.dropped.is_power_of_two() {
            tracing::error!(so_far = self.dropped, "dropped an input: {cause}");
        }
    }
}

#[cfg(test)]
mod tests {
    use retick::ecs::State;

    use super::*;

    #[derive(State, Clone, Debug, Default, PartialEq)]
    struct Orders(Vec<u8>);

    impl Input for Orders {
        /// A length and three orders.
        const MAX_BYTES: usize = 4 + 3;

        fn neutral() -> Self {
            Self::default()
        }

        fn repeat(_: &Self) -> Self {
            Self::default()
        }

        fn latch(&mut self, newer: Self) {
            self.0.extend(newer.0);
        }
    }

    fn ticks_of(given: &[&[u8]]) -> (Vec<Vec<u8>>, u64) {
        let mut readings = Readings::default();
        given.iter().for_each(|orders| readings.push(Orders(orders.to_vec())));
        (std::iter::from_fn(|| Some(readings.pop()?.0)).collect(), readings.dropped)
    }

    #[test]
    fn readings_that_do_not_fit_in_one_tick_take_the_next_in_order() {
        let ticks = vec![vec![1, 2, 3], vec![4, 5], vec![6, 7]];
        assert_eq!(ticks_of(&[&[1], &[2, 3], &[], &[4, 5], &[6, 7], &[]]), (ticks, 0));
    }

    #[test]
    fn a_reading_that_is_too_long_is_dropped_alone() {
        assert_eq!(ticks_of(&[&[1], &[2, 3, 4, 5], &[6]]), (vec![vec![1, 6]], 1));
    }

    #[test]
    fn only_so_many_wait() {
        let (ticks, dropped) = ticks_of(&[&[1_u8, 2][..]; MAX_WAITING_TICKS + 3]);
        assert_eq!((ticks.len(), dropped), (MAX_WAITING_TICKS, 3));
    }
}
