//! How fast one connection may send.

use std::time::Duration;

use super::RoomOptions;
use super::allowance::Allowance;
use crate::limits::{CHOICE_INTERVAL, SILENCE_TIMEOUT};
use crate::{CloseKind, CloseReason};

const SECOND: Duration = Duration::from_secs(1);
/// What an honest client sends in a second, beyond two packets for each tick.
const SPARE_PACKETS_PER_SECOND: u32 = 40;
/// Twice what an honest client sends.
const MAX_CHOICES_PER_SECOND: u32 = 2 * (SECOND.as_millis() / CHOICE_INTERVAL.as_millis()) as u32;
/// A stalled link delivers at once what was sent meanwhile. A longer stall ends it anyway.
const MAX_STALL_SECONDS: u32 = SILENCE_TIMEOUT.as_secs() as u32;

pub(super) struct Throttle {
    pub(super) packets: Limit,
    pub(super) choices: Limit,
    pub(super) snapshot_requests: Limit,
}

pub(super) struct Limit {
    allowance: Allowance,
    count: u32,
    unit: &'static str,
}

impl Throttle {
    pub(super) fn new(options: &RoomOptions, tick_rate: u32) -> Self {
        let limit = |count, period, burst, unit| Limit {
            allowance: Allowance::new(count, period, burst),
            count,
            unit,
        };
        let honest = 2 * tick_rate + SPARE_PACKETS_PER_SECOND;
        let packets = options.max_inputs_per_second.max(honest);
        let snapshots = options.max_snapshots_per_minute.max(1);
        Self {
            packets: limit(
                packets,
                SECOND,
                packets.saturating_add(honest * MAX_STALL_SECONDS),
                "datagrams and messages a second",
            ),
            choices: limit(
                MAX_CHOICES_PER_SECOND,
                SECOND,
                MAX_CHOICES_PER_SECOND * MAX_STALL_SECONDS,
                "lobby messages a second",
            ),
            snapshot_requests: limit(
                snapshots,
                60 * SECOND,
                snapshots,
                "snapshot requests a minute",
            ),
        }
    }
}

impl Limit {
    pub(super) fn count(&mut self, now: Duration) -> Result<(), CloseReason> {
        if self.allowance.pass(now) {
            return Ok(());
        }
        let detail = format!("the relay takes {} {} from a client", self.count, self.unit);
        Err(CloseReason::with_detail(CloseKind::TooFast, detail))
    }
}
