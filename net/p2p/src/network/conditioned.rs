//! A worse network, on purpose.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use retick::math::Rng;
use retick_connection::Conditions;

use super::{Network, NetworkError, PeerId};

/// Past it packets are lost, as at a router.
const MAX_DELAYED_PACKETS: usize = 4096;
const DRAWS: u32 = 1_000_000;

/// Any [`Network`], with [`Conditions`] laid over what it sends. Two peers with the same conditions
/// see that round trip between them, and that loss in each direction.
pub struct Conditioned<N> {
    network: N,
    conditions: Conditions,
    rng: Rng,
    now: Duration,
    /// By time of departure, then by order of sending.
    delayed: BTreeMap<(Duration, u64), (PeerId, Vec<u8>)>,
    sent: u64,
}

impl<N: Network> Conditioned<N> {
    /// Delays and loses what is sent through `network`.
    pub fn new(network: N, conditions: Conditions) -> Self {
        let rng = Rng::new(conditions.seed());
        Self { network, conditions, rng, now: Duration::ZERO, delayed: BTreeMap::new(), sent: 0 }
    }

    fn draw(&mut self) -> f64 {
        f64::from(self.rng.below(DRAWS)) / f64::from(DRAWS)
    }
}

impl<N: Network> Network for Conditioned<N> {
    fn poll(&mut self, now: Duration) -> Result<(), NetworkError> {
        self.now = now;
        while let Some(due) = self.delayed.first_entry().filter(|first| first.key().0 <= now) {
            let (to, packet) = due.remove();
            self.network.send(to, &packet);
        }
        self.network.poll(now)
    }

    fn peers(&self) -> Vec<PeerId> {
        self.network.peers()
    }

    fn send(&mut self, to: PeerId, packet: &[u8]) {
        let (rtt, jitter) = (self.conditions.rtt(), self.conditions.jitter());
        let is_lost = self.draw() * 100.0 < self.conditions.loss_percent();
        let delay = rtt.saturating_sub(jitter) / 2 + jitter.mul_f64(self.draw());
        if is_lost || self.delayed.len() >= MAX_DELAYED_PACKETS {
            return;
        }
        if delay.is_zero() {
            return self.network.send(to, packet);
        }
        self.sent += 1;
        self.delayed.insert((self.now + delay, self.sent), (to, packet.to_vec()));
    }

    fn receive(&mut self) -> Option<(PeerId, Vec<u8>)> {
        self.network.receive()
    }

    fn closed(&self) -> Option<NetworkError> {
        self.network.closed()
    }

    fn describe(&self, peer: PeerId) -> String {
        self.network.describe(peer)
    }

    fn strays(&self) -> u64 {
        self.network.strays()
    }
}

impl<N> fmt::Debug for Conditioned<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Conditioned").field("conditions", &self.conditions).finish_non_exhaustive()
    }
}
