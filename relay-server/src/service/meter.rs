//! How fast a room really ticks, and what its ticks cost.

use std::time::Duration;

use retick_protocol::RoomStats;

use crate::limits::REPORT_INTERVAL;

/// Measures from one tick's close to a later one's, so time spent waiting for players is left out.
#[derive(Default)]
pub(super) struct Meter {
    first: Option<Mark>,
    last: Mark,
    busy: Duration,
    slowest: Duration,
}

#[derive(Clone, Copy, Default)]
struct Mark {
    time: Duration,
    stats: RoomStats,
}

pub(super) struct Reading {
    pub(super) ticks_per_second: f64,
    pub(super) mean_tick: Duration,
    pub(super) slowest_tick: Duration,
    pub(super) overdue_ticks: u64,
}

impl Meter {
    /// Takes note of a poll that began at `now`, took `busy`, and left the room with `stats`.
    pub(super) fn record(&mut self, now: Duration, busy: Duration, stats: RoomStats) {
        let ticks = stats.closed_ticks - self.last.stats.closed_ticks;
        if ticks == 0 {
            return;
        }
        self.last = Mark { time: now, stats };
        if self.first.is_none() {
            self.first = Some(self.last);
        } else {
            self.busy += busy;
            self.slowest = self.slowest.max(busy.div_f64(ticks as f64));
        }
    }

    pub(super) fn is_due(&self) -> bool {
        self.first.is_some_and(|first| self.last.time >= first.time + REPORT_INTERVAL)
    }

    /// The figures since the last reading, if any time has been measured since.
    pub(super) fn take(&mut self) -> Option<Reading> {
        let (first, last) = (self.first.filter(|first| first.time < self.last.time)?, self.last);
        let ticks = (last.stats.closed_ticks - first.stats.closed_ticks) as f64;
        let reading = Reading {
            ticks_per_second: ticks / (last.time - first.time).as_secs_f64(),
            mean_tick: self.busy.div_f64(ticks),
            slowest_tick: self.slowest,
            overdue_ticks: last.stats.overdue_ticks - first.stats.overdue_ticks,
        };
        *self = Self { first: Some(last), last, ..Self::default() };
        Some(reading)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reading_covers_the_ticks_since_the_last_and_not_the_wait_before_them() {
        let (mut meter, mut stats) = (Meter::default(), RoomStats::default());
        let ms = Duration::from_millis;
        meter.record(ms(100), ms(90), stats);
        for (time, busy, ticks, overdue) in [(5000, 50, 1, 0), (5020, 1, 1, 0), (5080, 15, 3, 2)] {
            stats.closed_ticks += ticks;
            stats.overdue_ticks += overdue;
            meter.record(ms(time), ms(busy), stats);
        }
        let reading = meter.take().unwrap();
        assert_eq!(reading.ticks_per_second.round(), 50.0);
        assert_eq!((reading.mean_tick, reading.slowest_tick), (ms(4), ms(5)));
        assert_eq!(reading.overdue_ticks, 2);
        assert!(meter.take().is_none());
    }
}
