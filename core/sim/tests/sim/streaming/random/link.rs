//! A link that loses, repeats and reorders datagrams, with its delays in ticks.

use std::collections::VecDeque;

use super::*;

pub(super) struct Link {
    pub(super) datagram_bytes: usize,
    rng: Rng,
    loss_percent: u32,
    longest_delay: u32,
    datagrams: Vec<(Tick, Vec<u8>)>,
    ordered: VecDeque<(Tick, Vec<u8>)>,
    acknowledgements: Vec<(Tick, Tick)>,
}

impl Link {
    pub(super) fn draw(rng: &mut Rng) -> Self {
        Self {
            datagram_bytes: *rng.pick(&[60, 300, 4000]).unwrap(),
            loss_percent: *rng.pick(&[0, 10, 50, 90]).unwrap(),
            longest_delay: *rng.pick(&[0, 3, 12, 40]).unwrap(),
            rng: rng.fork(),
            datagrams: Vec::new(),
            ordered: VecDeque::new(),
            acknowledgements: Vec::new(),
        }
    }

    pub(super) fn calm_down(&mut self) {
        (self.loss_percent, self.longest_delay) = (0, 0);
    }

    pub(super) fn send(&mut self, now: Tick, update: Update) {
        if update.is_ordered {
            let arrives = self.arrival(now);
            return self.ordered.push_back((arrives, update.bytes));
        }
        assert!(update.bytes.len() <= self.datagram_bytes);
        for arrives in self.copies(now) {
            self.datagrams.push((arrives, update.bytes.clone()));
        }
    }

    pub(super) fn acknowledge(&mut self, now: Tick, tick: Tick) {
        for arrives in self.copies(now) {
            self.acknowledgements.push((arrives, tick));
        }
    }

    pub(super) fn arrivals(&mut self, now: Tick) -> Vec<Vec<u8>> {
        let datagrams = self.datagrams.extract_if(.., |(arrives, _)| *arrives <= now);
        let ordered = std::iter::from_fn(|| self.ordered.pop_front_if(|(at, _)| *at <= now));
        datagrams.chain(ordered).map(|(_, bytes)| bytes).collect()
    }

    pub(super) fn acknowledgements(&mut self, now: Tick) -> Vec<Tick> {
        let arrived = self.acknowledgements.extract_if(.., |(arrives, _)| *arrives <= now);
        arrived.map(|(_, tick)| tick).collect()
    }

    /// When each copy of a datagram arrives.
    fn copies(&mut self, now: Tick) -> Vec<Tick> {
        let is_lost = self.rng.below(100) < self.loss_percent;
        let copies = if is_lost { 0 } else { 1 + u32::from(self.rng.below(10) == 0) };
        (0..copies).map(|_| self.arrival(now)).collect()
    }

    fn arrival(&mut self, now: Tick) -> Tick {
        now + u64::from(self.rng.below(self.longest_delay + 1))
    }
}
