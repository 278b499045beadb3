//! A steady beat that can be pulled earlier or later without a jump. Times are in seconds.

/// The most that one beat is lengthened or shortened, as a share of the period.
const MAX_STRETCH: f64 = 0.1;
/// The share of the error that one beat corrects.
const GAIN: f64 = 0.125;
/// How many ticks of input delay one beat adds or removes. It is exact in binary.
const DELAY_STEP: f64 = 0.125;

/// Where the beat should be: beat `n` falls at `origin + n * period`.
#[derive(Clone, Copy)]
pub(super) struct Target {
    pub(super) origin: f64,
    pub(super) period: f64,
    pub(super) delay_ticks: u32,
}

impl Target {
    fn time_of(&self, beat: i64) -> f64 {
        self.origin + beat as f64 * self.period
    }
}

/// Inputs are read on the beat. The simulation follows it by the input delay, which changes in
/// fractions of a tick, so that neither skips or repeats one.
#[derive(Clone, Copy)]
pub(super) struct Metronome {
    pub(super) beat: i64,
    /// When that beat fell and when the next will, and the delay at each of the two.
    times: [f64; 2],
    delays: [f64; 2],
}

impl Metronome {
    pub(super) fn on_target(now: f64, target: Target) -> Self {
        let beat = ((now - target.origin) / target.period).floor() as i64;
        let times = [target.time_of(beat), target.time_of(beat + 1)];
        Self { beat, times, delays: [target.delay_ticks.into(); 2] }
    }

    pub(super) fn next_beat(&self) -> f64 {
        self.times[1]
    }

    /// How much later than its target the next beat falls.
    pub(super) fn lag(&self, target: Target) -> f64 {
        self.next_beat() - target.time_of(self.beat + 1)
    }

    pub(super) fn advance(&mut self, now: f64, target: Target) {
        while now >= self.next_beat() {
            let limit = MAX_STRETCH * target.period;
            let length = target.period - (self.lag(target) * GAIN).clamp(-limit, limit);
            let change =
                (f64::from(target.delay_ticks) - self.delays[1]).clamp(-DELAY_STEP, DELAY_STEP);
            self.beat += 1;
            self.times = [self.times[1], self.times[1] + length];
            self.delays = [self.delays[1], self.delays[1] + change];
        }
    }

    pub(super) fn delay_ticks(&self) -> u32 {
        self.delays[0].ceil() as u32
    }

    /// Where the simulation should be, in ticks after the last beat.
    pub(super) fn simulation_offset(&self, now: f64) -> f64 {
        let phase = ((now - self.times[0]) / (self.times[1] - self.times[0])).clamp(0.0, 1.0);
        phase * self.ticks_in_beat() - self.delays[0]
    }

    /// When the next beat or simulation tick falls. They differ only while the delay changes.
    pub(super) fn next_event(&self, now: f64) -> f64 {
        let next_tick = self.simulation_offset(now).floor() + 1.0;
        let phase = (next_tick + self.delays[0]) / self.ticks_in_beat();
        self.times[0] + phase.min(1.0) * (self.times[1] - self.times[0])
    }

    fn ticks_in_beat(&self) -> f64 {
        1.0 + self.delays[0] - self.delays[1]
    }
}
