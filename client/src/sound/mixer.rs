//! Adds up the sounds that are playing, into one stereo stream that never clips.

use std::sync::Arc;

use super::synth::SAMPLE_RATE;

/// The most sounds that play at once, apart from those that are fading out.
pub(super) const MAX_VOICES: usize = 16;
/// No sample of the mix is larger.
const CEILING: f32 = 0.9;
/// A stopped sound is gone in 25 ms. At once would click.
const FADE_PER_SAMPLE: f32 = 40.0 / SAMPLE_RATE as f32;
/// After a loud moment, the volume is back in about a quarter of a second.
const RECOVERY_PER_SAMPLE: f32 = 8.0 / SAMPLE_RATE as f32;

/// A sample for the left and one for the right.
pub(super) type Frame = [f32; 2];

#[derive(Clone)]
pub(super) struct Clip {
    pub(super) samples: Arc<[f32]>,
    pub(super) peak: f32,
}

/// `Cause` names what started a sound, so that it can be stopped.
pub(super) struct Mixer<Cause> {
    voices: Vec<Voice<Cause>>,
    /// Below 1 while the voices together would pass the ceiling.
    gain: f32,
}

struct Voice<Cause> {
    cause: Cause,
    clip: Clip,
    /// In samples.
    position: f32,
    speed: f32,
    sides: Frame,
    volume: f32,
    is_stopping: bool,
}

impl<Cause> Default for Mixer<Cause> {
    fn default() -> Self {
        Self { voices: Vec::with_capacity(MAX_VOICES), gain: 1.0 }
    }
}

impl<Cause: PartialEq> Mixer<Cause> {
    /// `pan` is from -1 for left to 1 for right. With every voice taken, the sound that would be
    /// missed least gives way. It may be this one.
    pub(super) fn play(&mut self, cause: Cause, clip: Clip, speed: f32, pan: f32) {
        let sides = [(1.0 - pan).clamp(0.0, 1.0), (1.0 + pan).clamp(0.0, 1.0)];
        let (position, volume, is_stopping) = (0.0, 1.0, false);
        self.voices.push(Voice { cause, clip, position, speed, sides, volume, is_stopping });
        let live: Vec<_> = self.voices.iter_mut().filter(|voice| !voice.is_stopping).collect();
        if live.len() > MAX_VOICES {
            let least = live.into_iter().min_by(|a, b| a.presence().total_cmp(&b.presence()));
            least.into_iter().for_each(|voice| voice.is_stopping = true);
            self.drop_unheard();
        }
    }

    pub(super) fn stop(&mut self, cause: &Cause) {
        self.voices.iter_mut().for_each(|voice| voice.is_stopping |= voice.cause == *cause);
        self.drop_unheard();
    }

    pub(super) fn stop_all(&mut self) {
        self.voices.iter_mut().for_each(|voice| voice.is_stopping = true);
        self.drop_unheard();
    }

    /// A sound that has not begun needs no fade. This also bounds the list if nothing drains it.
    fn drop_unheard(&mut self) {
        self.voices.retain(|voice| !voice.is_stopping || voice.position > 0.0);
    }

    /// Writes the next frames.
    pub(super) fn fill(&mut self, block: &mut [Frame]) {
        block.fill([0.0; 2]);
        self.voices.retain_mut(|voice| voice.add_to(block));
        for [left, right] in block {
            self.gain += (1.0 - self.gain) * RECOVERY_PER_SAMPLE;
            self.gain = self.gain.min(CEILING / left.abs().max(right.abs()));
            *left *= self.gain;
            *right *= self.gain;
        }
    }

    /// What started each sound that has been neither stopped nor played out.
    #[cfg(test)]
    pub(super) fn playing(&self) -> impl Iterator<Item = &Cause> {
        self.voices.iter().filter(|voice| !voice.is_stopping).map(|voice| &voice.cause)
    }
}

impl<Cause> Voice<Cause> {
    /// Roughly how loud the rest of it is.
    fn presence(&self) -> f32 {
        let left = 1.0 - self.position / self.clip.samples.len() as f32;
        self.clip.peak * left
    }

    /// Returns whether there is more to come.
    fn add_to(&mut self, block: &mut [Frame]) -> bool {
        for [left, right] in block {
            let index = self.position as usize;
            let Some(&[from, to]) = self.clip.samples.get(index..index + 2) else { return false };
            if self.is_stopping {
                self.volume -= FADE_PER_SAMPLE;
                if self.volume <= 0.0 {
                    return false;
                }
            }
            let sample = (from + (to - from) * self.position.fract()) * self.volume;
            *left += sample * self.sides[0];
            *right += sample * self.sides[1];
            self.position += self.speed;
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steady(peak: f32) -> Clip {
        Clip { samples: vec![peak; 4000].into(), peak }
    }

    fn listen(mixer: &mut Mixer<usize>, samples: usize) -> Vec<f32> {
        let mut block = vec![[f32::NAN; 2]; samples];
        mixer.fill(&mut block);
        block.into_iter().map(|[left, _]| left).collect()
    }

    #[test]
    fn quiet_sounds_add_up_unchanged_and_end_by_themselves() {
        let mut mixer = Mixer::default();
        mixer.play(0, steady(0.25), 1.0, 0.0);
        mixer.play(1, steady(0.5), 2.0, 0.0);
        let heard = listen(&mut mixer, 5000);
        assert_eq!([heard[1000], heard[3000], heard[4500]], [0.75, 0.25, 0.0]);
        assert!(mixer.voices.is_empty());
    }

    #[test]
    fn a_stopped_sound_fades_out_and_the_others_go_on() {
        let mut mixer = Mixer::default();
        mixer.play(0, steady(0.25), 1.0, 0.0);
        mixer.play(1, steady(0.5), 1.0, 0.0);
        listen(&mut mixer, 10);
        mixer.stop(&1);
        let heard = listen(&mut mixer, 1200);
        assert!(heard[0] > 0.74);
        assert!(heard.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 0.01));
        assert_eq!(heard[1199], 0.25);
    }

    #[test]
    fn the_voices_are_capped_and_a_crowd_of_quiet_sounds_displaces_no_loud_one() {
        let mut mixer = Mixer::default();
        for cause in 0..100 {
            mixer.play(cause, steady(if cause == 50 { 0.8 } else { 0.1 }), 1.0, 0.0);
        }
        assert_eq!(mixer.voices.len(), MAX_VOICES);
        assert!(mixer.playing().any(|&cause| cause == 50));
    }

    #[test]
    fn a_sound_that_gives_way_fades_and_one_stopped_at_once_is_never_heard() {
        let mut mixer = Mixer::default();
        (0..MAX_VOICES).for_each(|cause| mixer.play(cause, steady(1.0 / 32.0), 1.0, 0.0));
        listen(&mut mixer, 10);
        mixer.play(99, steady(0.25), 1.0, 0.0);
        mixer.stop(&99);
        let heard = listen(&mut mixer, 1200);
        assert!((0.499..0.5).contains(&heard[0]));
        assert_eq!(heard[1199], 15.0 / 32.0);
    }

    #[test]
    fn many_loud_sounds_are_turned_down_with_their_shape_intact() {
        let wave = (0..4000).map(|index| 0.8 * (index as f32 * 0.05).sin()).collect();
        let clip = Clip { samples: wave, peak: 0.8 };
        let mut mixer = Mixer::default();
        (0..MAX_VOICES).for_each(|cause| mixer.play(cause, clip.clone(), 1.0, 0.0));
        let heard = listen(&mut mixer, 3000);
        assert!(heard.iter().all(|sample| sample.abs() <= CEILING + 1e-6));
        for (heard, played) in heard.iter().zip(&*clip.samples).skip(100) {
            assert!((heard - played * CEILING / 0.8).abs() < 0.15, "{heard} for {played}");
        }
    }
}
