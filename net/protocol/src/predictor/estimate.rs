/// About how many samples an estimate remembers.
const MEMORY_SAMPLES: f64 = 24.0;
/// The deviation that is assumed until samples say otherwise, in seconds.
const FIRST_DEVIATION: f64 = 0.005;
/// One sample counts as no further from the mean than this, in seconds.
const MAX_SURPRISE: f64 = 0.1;

/// The running mean and mean deviation of a time, in seconds.
#[derive(Clone, Copy, Default)]
pub(super) struct Estimate {
    samples: f64,
    pub(super) mean: f64,
    pub(super) deviation: f64,
}

impl Estimate {
    pub(super) fn is_known(&self) -> bool {
        self.samples > 0.0
    }

    pub(super) fn add(&mut self, sample: f64) {
        if !self.is_known() {
            (self.mean, self.deviation) = (sample, FIRST_DEVIATION);
        }
        self.samples = (self.samples + 1.0).min(MEMORY_SAMPLES);
        let surprise = (sample - self.mean).clamp(-MAX_SURPRISE, MAX_SURPRISE);
        self.mean += surprise / self.samples;
        self.deviation += (surprise.abs() - self.deviation) / MEMORY_SAMPLES;
    }
}
