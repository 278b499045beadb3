//! The time from reading an input to reaching its tick.

use std::collections::VecDeque;
use std::time::Duration;

use retick::Tick;

/// One client's inputs that wait for their ticks.
#[derive(Default)]
pub(super) struct Waiting {
    read: VecDeque<(Tick, Duration)>,
    inputs_seen: u64,
}

impl Waiting {
    /// The client has read `inputs` in all. The new ones are for consecutive ticks up to `newest`.
    pub(super) fn note_read(&mut self, now: Duration, inputs: u64, newest: Tick) {
        let new = inputs - std::mem::replace(&mut self.inputs_seen, inputs);
        self.read.extend((0..new).rev().map(|age| (newest - age, now)));
    }

    /// How long the next input up to `reached` has waited, in milliseconds rounded up.
    pub(super) fn take(&mut self, now: Duration, reached: Tick) -> Option<u64> {
        let (_, read) = self.read.pop_front_if(|(tick, _)| *tick <= reached)?;
        Some((now - read).as_micros().div_ceil(1000) as u64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const fn ms(millis: u64) -> Duration {
        Duration::from_millis(millis)
    }

    #[test]
    fn each_input_waits_from_its_own_reading_until_its_own_tick() {
        let mut inputs = Waiting::default();
        inputs.note_read(ms(21) / 2, 2, Tick(6));
        inputs.note_read(ms(20), 2, Tick(6));
        inputs.note_read(ms(30), 3, Tick(9));
        let mut waits =
            |now, tick| Vec::from_iter(std::iter::from_fn(|| inputs.take(ms(now), Tick(tick))));
        assert!(waits(40, 4).is_empty());
        assert_eq!(waits(50, 5), [40]);
        assert_eq!(waits(70, 9), [60, 40]);
    }
}
