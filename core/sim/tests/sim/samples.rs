//! The files of `format-samples/`, and that today's writers still give them.

use std::sync::Arc;

use retick::desync::{Cause, Report, Side};
use retick::math::{Aabb, Capsule, Ray, Sphere};
use retick::prelude::*;
use retick::replay::{Recorder, RecorderOptions, Replay};
use retick::stream::{AllowReplication, PreventReplication, Trail, ViewDelay};
use retick::{Simulation, TickInputs};

use crate::game::{Finish, Race, Runner, dash, race, restore};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../format-samples");

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(format!("{FOLDER}/{name}")).unwrap()
}

/// Retick's types that a game can keep in its state. Their shapes are part of its identity, so a
/// field that is added or renamed here would void the game's replays.
#[derive(Component, Clone)]
struct Kit {
    vectors: (Fixed, Vec2, Vec3),
    shapes: (Sphere, Capsule, Aabb, Ray),
    names: (Entity, Seat, Tick),
    setup: Setup<u8>,
    lag: (ViewDelay, Trail<Vec2, 4>),
}

fn race_with_every_type() -> Race {
    let extra = |world: &mut World| {
        world.register::<Kit>().register::<SpawnKey>().register::<Loadouts<u8>>();
        world.register::<AllowReplication<Runner>>().register::<PreventReplication<Runner>>();
    };
    Race { extra, ..Race::default() }
}

fn after_three_ticks() -> Simulation<Race> {
    let mut simulation = Simulation::new(race_with_every_type(), Setup::new(2, 7, 10)).unwrap();
    (0..3).for_each(|_| simulation.step(&dash()));
    simulation
}

#[test]
fn a_simulations_snapshot_loads_and_is_written_the_same() {
    let bytes = sample("simulation-v1.snapshot");
    let loaded = restore(race_with_every_type(), &bytes).unwrap();
    assert_eq!((loaded.tick(), loaded.seats(), loaded.inputs()), (Tick(3), 2, dash()));
    assert_eq!(loaded.world().resource::<Finish>().unwrap().0, 10);
    let runner = loaded.world().get::<Runner>(Entity::new(1, 0)).unwrap();
    assert_eq!((runner.seat, &*runner.distance.to_string()), (Seat::new(1), "9.0000003402"));
    assert_eq!(after_three_ticks().snapshot(), bytes);
}

/// Every part that a tick's inputs can have.
fn inputs(tick: u64) -> TickInputs<Race> {
    match tick {
        10 => dash().with_loadout(Seat::new(1), ()),
        20 => dash().with_restarted_round(Setup::new(2, 8, 15)),
        30 => dash().with_new_round(Setup::new(2, 9, 20)),
        _ => dash(),
    }
}

/// From tick 5 to tick 80.
fn record() -> Vec<u8> {
    let mut simulation = race();
    (0..5).for_each(|_| simulation.step(&dash()));
    let mut recorder = Recorder::new(&simulation, RecorderOptions::default().keyframe_interval(70));
    for tick in 6..=80 {
        simulation.step(&inputs(tick));
        recorder.record(&simulation, &inputs(tick));
    }
    recorder.finish()
}

/// The header names the compiler and the platform, and its length and CRCs depend on those.
#[track_caller]
pub(crate) fn assert_same_but_for_the_build(written: &[u8], sample: &[u8]) {
    const HEADER_PREFIX: std::ops::Range<usize> = 10..22;
    let [written, sample] = [written, sample].map(|file| {
        let build = Replay::from_bytes(file).unwrap().build().to_bytes();
        let at = file.windows(build.len()).position(|bytes| bytes == build).unwrap();
        [&file[..HEADER_PREFIX.start], &file[HEADER_PREFIX.end..at], &file[at + build.len()..]]
    });
    assert_eq!(written, sample);
}

#[test]
fn a_replay_without_changes_gives_its_inputs_and_is_written_the_same() {
    let bytes = sample("without-changes-v1.replay");
    let replay = Replay::from_bytes(&bytes).unwrap();
    assert_eq!((replay.first_tick(), replay.last_tick()), (Tick(5), Tick(80)));
    assert!(replay.keyframes().eq([Tick(5), Tick(75)]) && !replay.has_changes());
    let build = replay.build();
    assert_eq!([&build.os, &build.arch, &build.profile], ["linux", "x86_64", "debug"]);
    assert_eq!([&build.target, &build.retick], ["x86_64-unknown-linux-gnu", "0.1.0"]);
    for tick in 6..=80 {
        assert_eq!(replay.inputs(Tick(tick)), Ok(inputs(tick)));
    }
    let verified = replay.verify(&Arc::new(Race::default()), |_| {}).unwrap();
    assert_eq!((verified.ticks, verified.first_mismatch, verified.truncated), (75, None, false));
    assert_same_but_for_the_build(&record(), &bytes);
}

#[test]
fn a_replay_of_other_rules_opens_and_says_why_it_does_not_run() {
    const RULES_VERSION_AT: usize = 33;
    let mut bytes = sample("without-changes-v1.replay");
    bytes[RULES_VERSION_AT] = 0;
    let length = u32::from_bytes(&bytes[10..14]).unwrap() as usize;
    let crc = crc32fast::hash(&bytes[22..][..length]);
    bytes[18..22].copy_from_slice(&crc.to_le_bytes());
    let replay = Replay::from_bytes(bytes).unwrap();
    assert_eq!(replay.state_at(Tick(75)).map(|state| state.checksum()), replay.crc(Tick(75)));
    let error = replay.verify(&Arc::new(Race::default()), |_| {}).unwrap_err().to_string();
    assert!(error.ends_with("the rules version differs: 1 here, 0 there"), "{error}");
}

#[test]
fn a_report_keeps_every_part_and_its_causes_keep_their_numbers() {
    let bytes = sample("desync-v1.report");
    let report = Report::from_bytes(&bytes).unwrap();
    assert_eq!((report.relay.crc, report.client.crc), (Some(0xbe83_8e83), Some(0x81af_2293)));
    let finding = &report.findings[0];
    assert_eq!((finding.entity, &*finding.component), (Some(Entity::new(1, 0)), "Runner"));
    let values = [finding.relay.as_deref(), finding.client.as_deref()];
    assert_eq!(values, [Some("9.0000003402"), Some("-2")]);
    assert_eq!(report.to_bytes(), bytes);

    let causes = [
        Cause::System,
        Cause::Unsteady,
        Cause::NotRepeated,
        Cause::Untracked,
        Cause::Setup,
        Cause::Inputs,
        Cause::NoDifference,
        Cause::Unfinished,
    ];
    assert_eq!(causes.to_bytes(), [0, 1, 2, 3, 4, 5, 6, 7]);
    assert_eq!([Side::Relay, Side::Client].to_bytes(), [0, 1]);
}
