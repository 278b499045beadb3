//! Hands the mix to Bevy as one endless source, so that no sound needs an entity.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{env, fs};

use bevy::audio::{AddAudioSource, AudioPlugin, ChannelCount, SampleRate, Source};
use bevy::prelude::*;
use retick_bridge::EventId;

use super::mixer::Mixer;
use super::synth::SAMPLE_RATE;

/// How much is mixed at a time: 6 ms, which is also the longest that a new sound waits.
const BLOCK_SAMPLES: usize = 256;

/// The mixer, shared with the audio thread.
#[derive(Resource, Clone, Default)]
pub(super) struct Speaker(Arc<Mutex<Mixer<EventId>>>);

#[derive(Asset, TypePath)]
struct Mix(Speaker);

struct Stream {
    speaker: Speaker,
    block: [f32; BLOCK_SAMPLES],
    next: usize,
}

impl Speaker {
    pub(super) fn mixer(&self) -> MutexGuard<'_, Mixer<EventId>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) fn plugin(app: &mut App) {
    if !may_have_device() {
        tracing::debug!("no sound: this machine has neither a sound card nor a sound server");
        return;
    }
    let start = |speaker: Res<Speaker>, mut mixes: ResMut<Assets<Mix>>, mut commands: Commands| {
        commands.spawn(AudioPlayer(mixes.add(Mix(speaker.clone()))));
    };
    app.add_plugins(AudioPlugin::default()).add_audio_source::<Mix>().add_systems(Startup, start);
}

/// Asked for a device where there is none, ALSA prints dozens of lines that we cannot catch. So it
/// is asked only if there is a card, a sound server or a configuration of the user's own.
fn may_have_device() -> bool {
    let is_set = |variable| env::var_os(variable).is_some();
    let holds = |variable, file| {
        env::var_os(variable).is_some_and(|folder| PathBuf::from(folder).join(file).exists())
    };
    let mut devices = fs::read_dir("/dev/snd").into_iter().flatten().flatten();
    !cfg!(target_os = "linux")
        || devices.any(|device| device.file_name().to_string_lossy().starts_with("pcm"))
        || ["PULSE_SERVER", "PIPEWIRE_REMOTE", "ALSA_CONFIG_PATH"].into_iter().any(is_set)
        || holds("XDG_RUNTIME_DIR", "pulse/native")
        || holds("XDG_RUNTIME_DIR", "pipewire-0")
        || holds("HOME", ".asoundrc")
        || Path::new("/etc/asound.conf").exists()
}

impl Decodable for Mix {
    type Decoder = Stream;

    fn decoder(&self) -> Stream {
        Stream { speaker: self.0.clone(), block: [0.0; BLOCK_SAMPLES], next: 0 }
    }
}

impl Iterator for Stream {
    type Item = f32;

    fn next(&mut self) -> Option<f32> {
        if self.next == 0 {
            self.speaker.mixer().fill(&mut self.block);
        }
        let sample = self.block[self.next];
        self.next = (self.next + 1) % BLOCK_SAMPLES;
        Some(sample)
    }
}

impl Source for Stream {
    fn current_span_len(&self) -> Option<usize> {
        None
    }

    fn channels(&self) -> ChannelCount {
        ChannelCount::MIN
    }

    fn sample_rate(&self) -> SampleRate {
        const { SampleRate::new(SAMPLE_RATE).unwrap() }
    }

    fn total_duration(&self) -> Option<Duration> {
        None
    }
}
