//! How many bytes a client may be sent.

use std::collections::VecDeque;

use rollback_ecs::Tick;

/// What is left unspent is saved up to this fraction of a second's budget.
const BURSTS_PER_SECOND: i64 = 4;
/// No update is made while this much has gone in order and is not acknowledged.
const MAX_UNACKNOWLEDGED_SECONDS: i64 = 2;
pub(in crate::stream) const MAX_UNACKNOWLEDGED_UPDATES: usize = 256;

pub(super) struct Budget {
    bytes_per_second: i64,
    tick_rate: i64,
    /// In bytes times the tick rate, so that nothing is lost to rounding. It can be overdrawn, since
    /// a tick's structure cannot be split.
    balance: i64,
    /// The updates that went in order, with their sizes.
    unacknowledged: VecDeque<(Tick, usize)>,
}

impl Budget {
    pub(super) fn new(bytes_per_second: u32, tick_rate: u32) -> Self {
        let (bytes_per_second, tick_rate) = (bytes_per_second.max(1).into(), tick_rate.into());
        let empty =
            Self { bytes_per_second, tick_rate, balance: 0, unacknowledged: VecDeque::new() };
        Self { balance: empty.most(), ..empty }
    }

    fn most(&self) -> i64 {
        (self.bytes_per_second * self.tick_rate / BURSTS_PER_SECOND).max(self.bytes_per_second)
    }

    pub(super) fn add_tick(&mut self) {
        self.balance = (self.balance + self.bytes_per_second).min(self.most());
    }

    pub(super) fn spend(&mut self, bytes: usize) {
        self.balance = self.balance.saturating_sub((bytes as i64).saturating_mul(self.tick_rate));
    }

    pub(super) fn note_ordered(&mut self, tick: Tick, bytes: usize) {
        self.unacknowledged.push_back((tick, bytes));
    }

    pub(super) fn acknowledge(&mut self, tick: Tick) {
        while self.unacknowledged.pop_front_if(|(sent, _)| *sent <= tick).is_some() {}
    }

    /// How many bytes the next update should keep to, or `None` if it must wait.
    pub(super) fn allowance(&self) -> Option<usize> {
        let in_flight: usize = self.unacknowledged.iter().map(|(_, bytes)| bytes).sum();
        let is_heard = self.unacknowledged.len() < MAX_UNACKNOWLEDGED_UPDATES
            && (in_flight as i64) < self.bytes_per_second * MAX_UNACKNOWLEDGED_SECONDS;
        (is_heard && self.balance > 0).then(|| (self.balance / self.tick_rate) as usize)
    }
}
