//! Hands the mix to Bevy as one endless source, so that no sound needs an entity.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bevy::audio::{AddAudioSource, AudioPlugin, ChannelCount, SampleRate, Source};
use bevy::prelude::*;
use retick_bridge::EventId;

use super::mixer::{Frame, Mixer};
use super::synth::SAMPLE_RATE;

/// How much is mixed at a time: 6 ms, which is also the longest that a new sound waits.
const BLOCK_FRAMES: usize = 256;
const CHANNELS: u16 = 2;

/// The mixer, shared with the audio thread. A menu's sounds have no event.
#[derive(Resource, Clone, Default)]
pub(super) struct Speaker(Arc<Mutex<Mixer<Option<EventId>>>>);

#[derive(Asset, TypePath)]
struct Mix(Speaker);

struct Stream {
    speaker: Speaker,
    block: [Frame; BLOCK_FRAMES],
    next: usize,
}

impl Speaker {
    pub(super) fn mixer(&self) -> MutexGuard<'_, Mixer<Option<EventId>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) fn plugin(app: &mut App) {
    let start = |speaker: Res<Speaker>, mut mixes: ResMut<Assets<Mix>>, mut commands: Commands| {
        commands.spawn(AudioPlayer(mixes.add(Mix(speaker.clone()))));
    };
    app.add_plugins(AudioPlugin::default()).add_audio_source::<Mix>().add_systems(Startup, start);
}

impl Decodable for Mix {
    type Decoder = Stream;

    fn decoder(&self) -> Stream {
        Stream { speaker: self.0.clone(), block: [[0.0; 2]; BLOCK_FRAMES], next: 0 }
    }
}

impl Iterator for Stream {
    type Item = f32;

    fn next(&mut self) -> Option<f32> {
        if self.next == 0 {
            self.speaker.mixer().fill(&mut self.block);
        }
        let samples = self.block.as_flattened();
        let sample = samples[self.next];
        self.next = (self.next + 1) % samples.len();
        Some(sample)
    }
}

impl Source for Stream {
    fn current_span_len(&self) -> Option<usize> {
        None
    }

    fn channels(&self) -> ChannelCount {
        const { ChannelCount::new(CHANNELS).unwrap() }
    }

    fn sample_rate(&self) -> SampleRate {
        const { SampleRate::new(SAMPLE_RATE).unwrap() }
    }

    fn total_duration(&self) -> Option<Duration> {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::super::mixer::Clip;
    use super::*;

    #[test]
    fn the_stream_gives_left_and_right_in_turn_and_outlasts_its_sounds() {
        let speaker = Speaker::default();
        let clip = Clip { samples: vec![0.5; 1000].into(), peak: 0.5 };
        speaker.mixer().play(None, clip, 1.0, -1.0);
        let heard: Vec<f32> = Mix(speaker).decoder().take(4000).collect();
        assert!(heard[..1998].chunks(2).all(|frame| frame == [0.5, 0.0]));
        assert_eq!(heard[2000..], [0.0; 2000]);
    }
}
