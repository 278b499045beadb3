//! One direction of a link, in virtual time.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use retick::math::Rng;

use crate::Transmit;

/// The most that reordering holds a datagram back.
const MAX_HOLD_BACK: Duration = Duration::from_millis(40);
/// A lost ordered message is sent again after a round trip and this much more.
const RESEND_DELAY: Duration = Duration::from_millis(25);

/// How bad a link is. The default is a perfect one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
pub struct Conditions {
    rtt: Duration,
    jitter: Duration,
    loss: f64,
    duplication: f64,
    reordering: f64,
}

impl Conditions {
    /// A round trip, of which each direction takes half.
    pub fn rtt_ms(mut self, milliseconds: u64) -> Self {
        self.rtt = Duration::from_millis(milliseconds);
        self
    }

    /// Each direction's delay varies evenly over a span this wide.
    pub fn jitter_ms(mut self, milliseconds: u64) -> Self {
        self.jitter = Duration::from_millis(milliseconds);
        self
    }

    /// How many packets each direction loses. Ordered messages are sent again. 100 cuts the link.
    pub fn loss_percent(mut self, percent: f64) -> Self {
        self.loss = percent / 100.0;
        self
    }

    /// How many datagrams arrive twice.
    pub fn duplication_percent(mut self, percent: f64) -> Self {
        self.duplication = percent / 100.0;
        self
    }

    /// How many datagrams are held back by up to 40 ms, so that later ones overtake them.
    pub fn reordering_percent(mut self, percent: f64) -> Self {
        self.reordering = percent / 100.0;
        self
    }
}

/// Which way something travels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// From the client to the relay.
    Up = 0,
    /// From the relay to the client.
    Down = 1,
}

/// What was sent one way, and what the network did to it. Bytes are the protocol's own, without
/// any transport's headers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    /// Datagrams sent.
    pub datagrams: u64,
    /// Ordered messages sent.
    pub messages: u64,
    /// The bytes of both.
    pub bytes: u64,
    /// Datagrams lost.
    pub lost: u64,
    /// Datagrams doubled.
    pub duplicated: u64,
    /// Datagrams held back.
    pub held_back: u64,
    /// Datagrams that arrived after a later one, for any reason.
    pub overtaken: u64,
}

pub(super) struct Pipe {
    pub(super) conditions: Conditions,
    pub(super) traffic: Traffic,
    rng: Rng,
    /// By arrival time, and then in the order of sending.
    datagrams: BTreeMap<(Duration, u64), Vec<u8>>,
    /// The place in the order of sending of the latest datagram that has arrived.
    newest_arrived: u64,
    ordered: VecDeque<(Duration, Transmit)>,
}

impl Pipe {
    pub(super) fn new(conditions: Conditions, rng: Rng) -> Self {
        let (datagrams, ordered) = Default::default();
        Self { conditions, traffic: Traffic::default(), rng, datagrams, newest_arrived: 0, ordered }
    }

    pub(super) fn send(&mut self, now: Duration, transmit: Transmit) {
        match &transmit {
            Transmit::Datagram(bytes) => return self.send_datagram(now, bytes),
            Transmit::Message(bytes) => {
                self.traffic.messages += 1;
                self.traffic.bytes += bytes.len() as u64;
            }
            Transmit::Close(_) => {}
        }
        let arrives = now + self.delay();
        self.ordered.push_back((arrives, transmit));
    }

    fn send_datagram(&mut self, now: Duration, bytes: &[u8]) {
        self.traffic.datagrams += 1;
        self.traffic.bytes += bytes.len() as u64;
        if self.draw() < self.conditions.loss {
            self.traffic.lost += 1;
            return;
        }
        let extra_copies = u64::from(self.draw() < self.conditions.duplication);
        self.traffic.duplicated += extra_copies;
        for copy in 0..=extra_copies {
            let mut arrives = now + self.delay();
            if self.draw() < self.conditions.reordering {
                self.traffic.held_back += 1;
                arrives += MAX_HOLD_BACK.mul_f64(self.draw());
            }
            self.datagrams.insert((arrives, 2 * self.traffic.datagrams + copy), bytes.to_vec());
        }
    }

    pub(super) fn next_arrival(&self) -> Option<Duration> {
        let datagram = self.datagrams.keys().next().map(|&(arrives, _)| arrives);
        datagram.into_iter().chain(self.ordered.front().map(|&(arrives, _)| arrives)).min()
    }

    pub(super) fn receive(&mut self, now: Duration) -> Option<Transmit> {
        loop {
            let first = self.next_arrival().filter(|&arrives| arrives <= now)?;
            if self.ordered.front().is_none_or(|&(arrives, _)| arrives != first) {
                let ((_, place), bytes) = self.datagrams.pop_first()?;
                self.traffic.overtaken += u64::from(place / 2 < self.newest_arrived / 2);
                self.newest_arrived = self.newest_arrived.max(place);
                return Some(Transmit::Datagram(bytes));
            }
            // Loss is drawn on arrival, so that a message outlasts an outage of any length.
            if self.draw() >= self.conditions.loss {
                return self.ordered.pop_front().map(|(_, transmit)| transmit);
            }
            self.ordered[0].0 += self.conditions.rtt + RESEND_DELAY;
        }
    }

    /// Drops whatever is on its way.
    pub(super) fn clear(&mut self) {
        self.datagrams.clear();
        self.ordered.clear();
    }

    fn delay(&mut self) -> Duration {
        let Conditions { rtt, jitter, .. } = self.conditions;
        (rtt / 2 + jitter.mul_f64(self.draw())).saturating_sub(jitter / 2)
    }

    /// At least 0 and below 1.
    fn draw(&mut self) -> f64 {
        f64::from(self.rng.next_u32()) / (f64::from(u32::MAX) + 1.0)
    }
}
