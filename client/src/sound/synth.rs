//! A small synthesizer. A sound is a few layers, each one oscillator that glides and dies away.

use std::f32::consts::TAU;

pub(super) const SAMPLE_RATE: u32 = 44_100;
const SAMPLE_SECONDS: f32 = 1.0 / SAMPLE_RATE as f32;
/// The quickest rise that makes no click.
const MIN_ATTACK_SECONDS: f32 = 0.003;

#[derive(Clone, Copy)]
pub(super) enum Wave {
    Sine,
    /// Hollow, like a square wave with its edges rounded.
    Reed,
    /// Bright and buzzing.
    Saw,
    /// A struck piece of metal.
    Bell,
    /// Noise in a band around the pitch.
    Noise,
}

#[derive(Clone, Copy)]
pub(super) struct Layer {
    wave: Wave,
    from_hz: f32,
    to_hz: f32,
    start: f32,
    seconds: f32,
    attack: f32,
    gain: f32,
    flutter_hz: f32,
}

impl Wave {
    pub(super) fn note(self, hz: f32, seconds: f32) -> Layer {
        self.glide(hz, hz, seconds)
    }

    pub(super) fn glide(self, from_hz: f32, to_hz: f32, seconds: f32) -> Layer {
        let attack = MIN_ATTACK_SECONDS;
        Layer {
            wave: self,
            from_hz,
            to_hz,
            start: 0.0,
            seconds,
            attack,
            gain: 1.0,
            flutter_hz: 0.0,
        }
    }
}

impl Layer {
    /// Starts this many seconds into the sound.
    pub(super) fn at(self, start: f32) -> Self {
        Self { start, ..self }
    }

    /// Takes this share of its length to reach full strength.
    pub(super) fn swell(self, share: f32) -> Self {
        Self { attack: self.seconds * share, ..self }
    }

    pub(super) fn gain(self, gain: f32) -> Self {
        Self { gain, ..self }
    }

    /// Pulses this many times a second.
    pub(super) fn flutter(self, flutter_hz: f32) -> Self {
        Self { flutter_hz, ..self }
    }

    fn envelope(&self, time: f32) -> f32 {
        let left = (self.seconds - time) / (self.seconds - self.attack);
        let shape = if time < self.attack { time / self.attack } else { left * left };
        shape * (0.6 + 0.4 * (TAU * self.flutter_hz * time).cos()) * self.gain
    }

    fn add_to(&self, samples: &mut Vec<f32>) {
        let (first, length) = (sample_count(self.start), sample_count(self.seconds));
        samples.resize(samples.len().max(first + length), 0.0);
        let glide = (self.to_hz / self.from_hz).powf(1.0 / length as f32);
        let mut noise = Noise::new(self.from_hz.to_bits());
        let (mut hz, mut turns) = (self.from_hz, 0.0_f64);
        for (index, sample) in samples[first..first + length].iter_mut().enumerate() {
            let partial = |multiple: f64| (TAU * (turns * multiple).fract() as f32).sin();
            let value = match self.wave {
                Wave::Sine => partial(1.0),
                Wave::Reed => 0.7 * (3.0 * partial(1.0)).tanh(),
                Wave::Saw => saw(turns.fract() as f32, hz * SAMPLE_SECONDS),
                Wave::Bell => 0.6 * partial(1.0) + 0.3 * partial(2.76) + 0.15 * partial(5.4),
                Wave::Noise => noise.next(hz),
            };
            *sample += value * self.envelope(index as f32 * SAMPLE_SECONDS);
            turns += f64::from(hz * SAMPLE_SECONDS);
            hz *= glide;
        }
    }
}

/// Mixes the layers, and scales them so that the loudest sample is `peak`.
pub(super) fn render(layers: &[Layer], peak: f32) -> Vec<f32> {
    let mut samples = Vec::new();
    layers.iter().for_each(|layer| layer.add_to(&mut samples));
    let loudest = samples.iter().fold(f32::EPSILON, |most, sample| most.max(sample.abs()));
    samples.iter_mut().for_each(|sample| *sample *= peak / loudest);
    samples
}

fn sample_count(seconds: f32) -> usize {
    (seconds / SAMPLE_SECONDS) as usize
}

/// The drop takes a few samples, since a sheer one folds back as tones that are out of tune.
fn saw(phase: f32, step: f32) -> f32 {
    let drop = (4.0 * step).min(0.5);
    let height = if phase < drop { 1.0 - phase / drop } else { (phase - drop) / (1.0 - drop) };
    1.6 * height - 0.8
}

/// White noise through a state-variable band-pass filter.
struct Noise {
    random: u32,
    low: f32,
    band: f32,
}

impl Noise {
    /// The filter is stable below this.
    const MAX_TUNING: f32 = 1.1;

    fn new(seed: u32) -> Self {
        Self { random: seed, low: 0.0, band: 0.0 }
    }

    fn next(&mut self, hz: f32) -> f32 {
        self.random = self.random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let white = self.random.cast_signed() as f32 / i32::MAX as f32;
        let tuning = (TAU * hz * SAMPLE_SECONDS).min(Self::MAX_TUNING);
        self.low += tuning * self.band;
        self.band += tuning * (white - self.low - self.band);
        // A low band is a narrow one, and would be much quieter.
        self.band / tuning.sqrt()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn upward_crossings(samples: &[f32]) -> usize {
        samples.windows(2).filter(|pair| pair[0] < 0.0 && pair[1] >= 0.0).count()
    }

    #[test]
    fn a_note_has_its_pitch_and_starts_on_time() {
        for wave in [Wave::Sine, Wave::Reed, Wave::Saw] {
            let samples = render(&[wave.note(440.0, 0.5).at(0.25)], 1.0);
            let (before, note) = samples.split_at(sample_count(0.25));
            assert!(before.iter().all(|&sample| sample == 0.0));
            assert!(upward_crossings(note).abs_diff(220) <= 1);
        }
    }

    #[test]
    fn a_falling_glide_ends_lower_than_it_starts() {
        for wave in [Wave::Sine, Wave::Noise] {
            let samples = render(&[wave.glide(4000.0, 100.0, 0.2)], 1.0);
            let (early, late) = samples.split_at(samples.len() / 2);
            assert!(upward_crossings(early) > upward_crossings(late) * 3 / 2);
        }
    }
}
