//! When to read each input and run each tick. Times are seconds on the client's clock.
//!
//! The relay echoes a datagram's stamp and says how long after its arrival the next tick closes.
//! Their sum is the last moment at which an input for that tick could have been sent. So the two
//! clocks are never compared, and a path that is slower one way needs no special care.

use std::ops::RangeInclusive;
use std::time::Duration;

use retick::Tick;

use super::estimate::Estimate;
use super::metronome::{Metronome, Target};
use super::{ClientOptions, InputDelay};
use crate::limits::{MAX_ADAPTIVE_DELAY, MAX_INPUT_DELAY_TICKS};
use crate::wire::{self, Pace, RelayDatagram};

/// How early inputs arrive on a perfect link.
const BASE_MARGIN: f64 = 0.008;
/// The margin for jitter, in mean deviations.
const JITTER_MARGIN: f64 = 2.5;
/// What a late input adds to the margin, the most that they add, and about how long that lasts.
const CAUTION_STEP: f64 = 0.005;
const MAX_CAUTION: f64 = 0.03;
const CAUTION_MEMORY: f64 = 10.0;
/// Late inputs that are closer together than this are one burst.
const BURST_GAP: f64 = 0.05;
/// The longest gap between polls that the margin makes up for.
const MAX_POLL_GAP: f64 = 0.12;
/// An error beyond this is jumped over, since easing it out would take seconds.
const JUMP: f64 = 0.25;
/// How far the ideal delay must be from the present one to change it, in ticks.
const DELAY_HYSTERESIS: f64 = 0.75;
/// Wake-ups are put off by this much, so that rounding cannot make one early.
const ROUNDING: f64 = 1e-6;

pub(crate) struct Clock {
    /// The tick of beat 0.
    base: Tick,
    period: f64,
    plays: bool,
    prediction_limit: u32,
    delay: InputDelay,
    chosen_delay_ticks: u32,
    /// The last moment to send an input for `base`.
    cutoff: Estimate,
    rtt: Estimate,
    /// Each poll takes only the newest sample. Older ones include the time that the client slept.
    newest_rtt: Option<f64>,
    /// Grows with each late input and fades, for delays whose tail the deviation understates.
    caution: f64,
    last_late: f64,
    /// In the direction that matters: up for a player, down for a spectator.
    loss_percent: u8,
    /// How long after its beat an input may be read, because polls are late.
    poll_gap: f64,
    last_poll: f64,
    metronome: Option<Metronome>,
}

impl Clock {
    pub(crate) fn new(base: Tick, tick_rate: u32, plays: bool, options: &ClientOptions) -> Self {
        Self {
            base,
            period: 1.0 / f64::from(tick_rate),
            plays,
            prediction_limit: options.prediction_limit,
            delay: options.input_delay,
            chosen_delay_ticks: 0,
            cutoff: Estimate::default(),
            rtt: Estimate::default(),
            newest_rtt: None,
            caution: 0.0,
            last_late: 0.0,
            loss_percent: 0,
            poll_gap: 0.0,
            last_poll: 0.0,
            metronome: None,
        }
    }

    pub(crate) fn set_delay(&mut self, delay: InputDelay) {
        self.delay = delay;
    }

    pub(crate) fn observe(
        &mut self,
        now: Duration,
        datagram: &RelayDatagram,
        loss_down_percent: u8,
    ) {
        self.loss_percent = if self.plays { datagram.loss_percent } else { loss_down_percent };
        let Some(echo) = datagram.echo else { return };
        let now_ms = wire::millis(now);
        let age_ms = (now_ms as u16).wrapping_sub(echo.stamp);
        // When a datagram would have had to leave to arrive as this one left the relay.
        let sent = (now_ms as f64 - f64::from(age_ms) + f64::from(echo.held_ms)) / 1000.0;
        self.newest_rtt = Some((now.as_secs_f64() - sent).max(0.0));
        if let Pace::Running { next_close_ms } = datagram.pace {
            let beats = datagram.ticks.closed.next().saturating_since(self.base) as f64;
            let cutoff = sent + next_close_ms as f64 / 1000.0 - beats * self.period;
            // No jitter gains this much time: the relay has paused and moved its schedule.
            if cutoff > self.cutoff.mean + JUMP + JITTER_MARGIN * self.cutoff.deviation {
                self.cutoff = Estimate::default();
            }
            self.cutoff.add(cutoff);
        }
    }

    /// A burst of late inputs counts as one, since no margin would have bridged an outage.
    pub(crate) fn note_late_input(&mut self, now: Duration) {
        let now = now.as_secs_f64();
        if now - std::mem::replace(&mut self.last_late, now) > BURST_GAP {
            self.caution = (self.caution + CAUTION_STEP).min(MAX_CAUTION);
        }
    }

    /// The round trip and its mean deviation.
    pub(crate) fn round_trip(&self) -> (Duration, Duration) {
        (duration(self.rtt.mean), duration(self.rtt.deviation))
    }

    pub(crate) fn advance(&mut self, now: Duration) {
        let now = now.as_secs_f64();
        let since_last_poll = now - std::mem::replace(&mut self.last_poll, now);
        if let Some(sample) = self.newest_rtt.take() {
            self.rtt.add(sample);
        }
        self.caution *= (1.0 - since_last_poll / CAUTION_MEMORY).max(0.0);
        if !self.cutoff.is_known() {
            return;
        }
        if let Some(overslept) = self.metronome.map(|metronome| now - metronome.next_beat())
            && overslept >= 0.0
        {
            // A caller that polls once a frame can miss a beat by a whole frame next time, however
            // narrowly it missed this one. One that merely woke late cannot.
            let gap = since_last_poll.min(4.0 * overslept).min(MAX_POLL_GAP);
            self.poll_gap += (gap - self.poll_gap) / if gap > self.poll_gap { 4.0 } else { 16.0 };
        }
        let (margin, delay_ticks) = (self.margin(), self.choose_delay());
        let (lead, max_lag) =
            if self.plays { (margin, margin) } else { (-self.rtt.mean - margin, JUMP) };
        let target = Target { origin: self.cutoff.mean - lead, period: self.period, delay_ticks };
        match &mut self.metronome {
            // Before the first tick there is no motion to keep smooth.
            Some(metronome)
                if metronome.beat > 0
                    && (-JUMP..max_lag).contains(&metronome.lag(target))
                    && now < metronome.next_beat() + JUMP =>
            {
                metronome.advance(now, target);
            }
            metronome => *metronome = Some(Metronome::on_target(now, target)),
        }
    }

    /// How much time to allow beyond the mean.
    fn margin(&self) -> f64 {
        // Each spare tick gives an input one more datagram to arrive in. These keep the share that
        // loses all of them near or below half a percent.
        let spare_ticks = match self.loss_percent {
            0 => 0.0,
            1..=7 => 1.0,
            8..=17 => 2.0,
            _ => 3.0,
        };
        let jitter = if self.plays { self.cutoff.deviation } else { self.rtt.deviation };
        BASE_MARGIN
            + JITTER_MARGIN * jitter
            + spare_ticks * self.period
            + self.poll_gap
            + self.caution
    }

    fn choose_delay(&mut self) -> u32 {
        let ticks = match self.delay {
            _ if !self.plays => 0,
            InputDelay::Fixed(ticks) => ticks,
            InputDelay::Adaptive => {
                // With no delay, this is how far the simulation would run ahead of what it knows.
                let lead = (self.rtt.mean + self.margin()) / self.period;
                let most = (MAX_ADAPTIVE_DELAY.as_secs_f64() / self.period).floor();
                let ideal =
                    (lead / 4.0).min(most).max(lead + 2.0 - f64::from(self.prediction_limit));
                let is_near = (ideal - f64::from(self.chosen_delay_ticks)).abs() < DELAY_HYSTERESIS;
                if is_near { self.chosen_delay_ticks } else { ideal.round() as u32 }
            }
        };
        self.chosen_delay_ticks = ticks.min(MAX_INPUT_DELAY_TICKS);
        self.chosen_delay_ticks
    }

    pub(crate) fn delay_ticks(&self) -> u32 {
        self.metronome.map_or(0, |metronome| metronome.delay_ticks())
    }

    /// The ticks whose inputs are due and can still arrive in time. A press that was read for an
    /// earlier one would be lost.
    pub(crate) fn input_ticks(&self, now: Duration) -> Option<RangeInclusive<Tick>> {
        let latest_cutoff = self.cutoff.mean + JITTER_MARGIN * self.cutoff.deviation;
        let first = ((now.as_secs_f64() - latest_cutoff) / self.period).ceil() as i64;
        Some(self.tick(first)..=self.tick(self.metronome?.beat))
    }

    pub(crate) fn simulation_tick(&self, now: Duration) -> Option<Tick> {
        let metronome = self.metronome?;
        let offset = metronome.simulation_offset(now.as_secs_f64()).floor() as i64;
        Some(self.tick(metronome.beat + offset.min(0)))
    }

    /// How far `now` is from `head` to the tick after it.
    pub(crate) fn fraction(&self, now: Duration, head: Tick) -> f32 {
        let Some(metronome) = self.metronome.filter(|_| head > self.base) else { return 1.0 };
        let beats = metronome.beat as f64 - head.saturating_since(self.base) as f64;
        (beats + metronome.simulation_offset(now.as_secs_f64())).clamp(0.0, 1.0) as f32
    }

    pub(crate) fn next_deadline(&self) -> Option<Duration> {
        Some(duration(self.metronome?.next_event(self.last_poll).max(self.last_poll) + ROUNDING))
    }

    fn tick(&self, beat: i64) -> Tick {
        Tick(self.base.0.saturating_add(beat.max(0) as u64))
    }
}

fn duration(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds).unwrap_or_default()
}
