//! Every sound: its peak, and the layers that it is made of. Pitches are in hertz and times in
//! seconds. What happens often is short and quiet, and the tunes are all in C.

use super::mixer::Clip;
use super::synth::Wave::{Bell, Noise, Reed, Saw, Sine};
use super::synth::{Layer, Wave, render};

const C4: f32 = 261.63;
const E_FLAT4: f32 = 311.13;
const G4: f32 = 392.0;
const C5: f32 = 523.25;
const D5: f32 = 587.33;
const E5: f32 = 659.26;
const G5: f32 = 783.99;
const C6: f32 = 1046.5;
const E6: f32 = 1318.5;
const G6: f32 = 1568.0;
const C7: f32 = 2093.0;

macro_rules! sounds {
    ($($name:ident, $peak:literal: $layers:expr;)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Sound {
            $($name),+
        }

        impl Sound {
            pub(super) const ALL: &[Self] = &[$(Self::$name),+];

            pub(super) fn clip(self) -> Clip {
                match self {
                    $(Self::$name => Clip { samples: render(&$layers, $peak).into(), peak: $peak }),+
                }
            }
        }
    };
}

sounds! {
    MenuMove, 0.12: [Sine.note(G5, 0.05)];
    MenuAccept, 0.18: run(Sine, &[G5, C6], 0.055, 0.1);
    MenuBack, 0.16: run(Sine, &[C5, G4], 0.055, 0.1);

    Count, 0.35: [Reed.note(C5, 0.25), Sine.note(C6, 0.12).gain(0.3)];
    Fight, 0.5: [
        Reed.note(C6, 0.7),
        Reed.note(G5, 0.7).gain(0.7),
        Saw.note(C4, 0.6).gain(0.5),
        Noise.glide(5000.0, 2500.0, 0.35).gain(0.4),
    ];
    Victory, 0.5: [
        run(Reed, &[G4, C5, E5, G5], 0.11, 0.18),
        [C5, E5, G5, C6].map(|hz| Reed.note(hz, 1.0).at(0.48).gain(0.5)).to_vec(),
    ].concat();
    Defeat, 0.4: [
        run(Reed, &[C5, G4, E_FLAT4], 0.2, 0.3),
        vec![Reed.note(C4, 0.9).at(0.6).flutter(6.0)],
    ].concat();
    Tie, 0.4: [run(Reed, &[G5, D5], 0.17, 0.22), vec![Reed.note(D5, 0.7).at(0.38)]].concat();

    Enter, 0.2: [Sine.glide(C5, C7, 0.4).swell(0.5).flutter(28.0)];
    Jump, 0.16: [Reed.glide(260.0, 640.0, 0.14)];
    Land, 0.14: [Sine.glide(130.0, 60.0, 0.07), Noise.note(500.0, 0.04).gain(0.4)];
    Dash, 0.22: [Noise.glide(900.0, 4200.0, 0.2).swell(0.25)];
    Swish, 0.11: [Noise.glide(3200.0, 1400.0, 0.08).swell(0.3)];
    Swing, 0.22: [Noise.glide(1100.0, 280.0, 0.26).swell(0.5)];
    Charge, 0.13: [Saw.glide(110.0, 330.0, 0.6).swell(0.8).flutter(18.0)];
    Charged, 0.22: [Bell.note(G6, 0.25)];

    LightHit, 0.42: [Sine.glide(420.0, 150.0, 0.09), Noise.glide(2600.0, 1200.0, 0.06).gain(0.9)];
    HeavyHit, 0.65: [
        Sine.glide(190.0, 48.0, 0.3),
        Reed.glide(300.0, 90.0, 0.12).gain(0.6),
        Noise.glide(2000.0, 350.0, 0.22).gain(0.9),
    ];
    Bonk, 0.55: [Bell.glide(430.0, 340.0, 0.24), Noise.note(1500.0, 0.03).gain(0.7)];
    Guard, 0.32: [Bell.note(980.0, 0.13), Noise.note(4500.0, 0.03).gain(0.5)];
    GuardBreak, 0.55: [
        run(Bell, &[2400.0, 1800.0, 1350.0, 1000.0], 0.05, 0.22),
        vec![Noise.glide(6000.0, 2000.0, 0.3), Reed.glide(500.0, 140.0, 0.55).flutter(14.0)],
    ].concat();
    Grab, 0.32: [Noise.note(800.0, 0.05), Reed.glide(170.0, 260.0, 0.1).at(0.05)];
    Throw, 0.52: [
        Sine.glide(200.0, 80.0, 0.12),
        Noise.glide(500.0, 2600.0, 0.32).swell(0.3).gain(0.8),
        Reed.glide(250.0, 750.0, 0.3).gain(0.4),
    ];
    Clash, 0.3: [Bell.note(620.0, 0.1), Bell.note(660.0, 0.16).at(0.07)];
    Knockout, 0.72: [
        Sine.glide(160.0, 40.0, 0.5),
        Noise.glide(3000.0, 300.0, 0.4).gain(0.7),
        Bell.note(G5, 1.0).at(0.06).gain(0.9),
        Bell.note(C5, 1.0).at(0.22).gain(0.9),
    ];
    RingOut, 0.62: [
        Sine.glide(1900.0, 450.0, 0.6).gain(0.6),
        Sine.glide(140.0, 45.0, 0.45).at(0.36),
        Noise.glide(1200.0, 200.0, 0.5).at(0.36).gain(0.7),
    ];

    MeterFull, 0.34: run(Bell, &[C6, E6, G6, C7], 0.06, 0.35);
    Buzz, 0.26: [Saw.glide(190.0, 290.0, 0.24).swell(0.4).flutter(45.0)];
    Stingers, 0.26: [0.0, 0.035, 0.07].map(|start| Reed.glide(2300.0, 900.0, 0.08).at(start));
    Splat, 0.28: [
        Noise.glide(900.0, 250.0, 0.14),
        Sine.glide(180.0, 420.0, 0.08).at(0.08),
        Sine.glide(240.0, 560.0, 0.08).at(0.17).gain(0.7),
    ];
    Swarm, 0.5: [147.0, 151.0, 220.0, 297.0]
        .map(|hz| Saw.glide(hz, hz * 2.0, 1.25).swell(0.35).flutter(hz / 6.0));
    Slide, 0.34: [
        Saw.glide(520.0, 700.0, 0.14).flutter(35.0).gain(0.7),
        Noise.glide(4200.0, 1500.0, 0.55).swell(0.25).at(0.12),
    ];
    Freeze, 0.16: run(Bell, &[3100.0, 3900.0, 3500.0], 0.045, 0.14);
    Avalanche, 0.55: [
        Reed.glide(130.0, 520.0, 0.55).swell(0.4).gain(0.5),
        Noise.glide(150.0, 500.0, 1.2).swell(0.65).flutter(13.0),
    ];
    Shards, 0.6: [
        run(Bell, &[2800.0, 2100.0, 3300.0, 2500.0], 0.04, 0.25),
        vec![Sine.glide(120.0, 40.0, 0.45).gain(1.5), Noise.glide(5000.0, 1500.0, 0.4)],
    ].concat();

    ItemAppear, 0.18: run(Sine, &[E6, C6, G6], 0.07, 0.16);
    PickUp, 0.24: run(Reed, &[E5, C6], 0.045, 0.09);
    Toss, 0.24: [Noise.glide(700.0, 1800.0, 0.28).swell(0.2).flutter(22.0)];
    Drop, 0.16: [Sine.glide(330.0, 220.0, 0.06), Sine.glide(300.0, 220.0, 0.05).at(0.12).gain(0.6)];
    Heal, 0.32: run(Sine, &[C5, E5, G5, C6, E6], 0.07, 0.3);
    Fuse, 0.2: [Noise.note(6000.0, 0.9).swell(0.1).flutter(27.0)];
    Explosion, 0.8: [
        Noise.glide(1400.0, 70.0, 0.95),
        Sine.glide(110.0, 32.0, 0.7).gain(0.8),
        Noise.note(3500.0, 0.07).gain(0.6),
    ];

    Warning, 0.24: run(Reed, &[880.0, 698.5, 880.0, 698.5], 0.13, 0.14);
    Geyser, 0.42: [Noise.glide(600.0, 3000.0, 0.8).swell(0.15), Sine.glide(90.0, 260.0, 0.25)];
    Rumble, 0.42: [Noise.note(140.0, 1.3).swell(0.2).flutter(8.0)];
    Meteor, 0.62: [
        Noise.glide(700.0, 200.0, 0.3),
        Reed.glide(120.0, 55.0, 0.2).gain(0.7),
        Noise.note(1600.0, 0.5).at(0.14).flutter(17.0).gain(0.6),
    ];
    Gust, 0.3: [Noise.glide(450.0, 1100.0, 1.5).swell(0.45).flutter(2.5)];
}

/// Notes of this length, one `step` after another.
fn run(wave: Wave, pitches: &[f32], step: f32, seconds: f32) -> Vec<Layer> {
    let note = |(index, &hz)| wave.note(hz, seconds).at(index as f32 * step);
    pitches.iter().enumerate().map(note).collect()
}

#[cfg(test)]
mod tests {
    use std::f32::consts::TAU;

    use super::super::synth::SAMPLE_RATE;
    use super::*;

    const RATE: f32 = SAMPLE_RATE as f32;

    #[test]
    fn each_sound_is_short_has_its_peak_and_starts_and_ends_without_a_click() {
        for sound in Sound::ALL {
            let Clip { samples, peak } = sound.clip();
            let loudest = |part: &[f32]| part.iter().fold(0.0, |most, it| it.abs().max(most));
            let mean = samples.iter().sum::<f32>() / samples.len() as f32;
            assert!((0.04..=1.6).contains(&(samples.len() as f32 / RATE)), "{sound:?}");
            assert!((0.1..=0.8).contains(&peak), "{sound:?}");
            assert!((loudest(&samples) - peak).abs() < 1e-4, "{sound:?}");
            assert!(mean.abs() < 0.01, "{sound:?} is off centre by {mean}");
            assert!(loudest(&samples[..4]) < 0.02, "{sound:?} starts with a click");
            assert!(loudest(&samples[samples.len() - 40..]) < 0.002, "{sound:?} is cut off");
        }
    }

    /// How the sound's strength is shared among octaves, and among spans of time.
    fn fingerprint(sound: Sound) -> Vec<f32> {
        let samples = sound.clip().samples;
        let octaves = [80.0, 160.0, 320.0, 640.0, 1280.0, 2560.0, 5120.0].map(|hz| {
            let (tuning, mut low, mut band, mut energy) = (TAU * hz / RATE, 0.0, 0.0, 0.0);
            for sample in samples.iter() {
                low += tuning * band;
                band += tuning * (sample - low - 0.5 * band);
                energy += band * band;
            }
            energy
        });
        let edges = [0.0, 0.03, 0.06, 0.12, 0.24, 0.48, 0.8, 2.0]
            .map(|seconds| samples.len().min((seconds * RATE) as usize));
        let spans = edges.windows(2).map(|it| samples[it[0]..it[1]].iter().map(|x| x * x).sum());
        let shares = |energies: Vec<f32>| {
            let total: f32 = energies.iter().sum();
            energies.into_iter().map(move |energy| energy / total)
        };
        shares(octaves.to_vec()).chain(shares(spans.collect())).collect()
    }

    #[test]
    fn any_two_sounds_differ_in_spectrum_or_envelope() {
        let prints: Vec<_> = Sound::ALL.iter().map(|&it| (it, fingerprint(it))).collect();
        let mut alike = Vec::new();
        for (index, (one, ours)) in prints.iter().enumerate() {
            for (other, theirs) in &prints[..index] {
                let moved = ours.iter().zip(theirs).map(|(a, b)| (a - b).abs()).sum::<f32>() / 2.0;
                if moved < 0.25 {
                    alike.push((one, other, moved));
                }
            }
        }
        assert!(alike.is_empty(), "less than a quarter of the energy differs: {alike:?}");
    }
}
