//! The replay that a room hands out. Its owner is played by the tests, so they use no rig.

use retick::ecs::State;
use retick::replay::{RecorderOptions, Replay};

use super::flock::{Flock, Pasture};
use super::*;
use crate::limits::MAX_QUEUED_REPLAY_BYTES;
use crate::wire::Wishes;
use crate::{Applicant, ConnectionId, Room};

/// A room of bots with one spectator, who may stay silent for 30 seconds.
fn watched<G: Game>(game: G, config: &G::Config, last_tick: u64, options: RoomOptions) -> Room<G> {
    let (config, last_tick) = (Some(config.to_bytes()), Some(Tick(last_tick)));
    let wishes = Wishes { seats: 2, bots: 2, config, last_tick, ..Wishes::default() };
    let (name, room) = (Name::default_room(), Name::default_room());
    let key = Rig::<G>::key_of(&name).public();
    let applicant =
        Applicant { name, room, key, spectates: true, access: Default::default(), wishes };
    let mut room = Room::new(Arc::new(game), &applicant, options).unwrap();
    room.join(Duration::ZERO, ConnectionId(1), applicant).unwrap();
    room
}

fn recorded(keyframe_interval: u64) -> RoomOptions {
    RoomOptions::new([1; 16])
        .record(RecorderOptions::default().keyframe_interval(keyframe_interval))
}

/// Returns the replay's bytes on the way, if it `takes` them.
fn run<G: Game>(room: &mut Room<G>, tick: u64, takes: bool) -> Vec<u8> {
    let mut file = Vec::new();
    while room.simulation().tick() < Tick(tick) {
        room.poll(room.next_deadline());
        while room.poll_transmit().is_some() {}
        file.extend(takes.then(|| room.poll_replay()).flatten().unwrap_or_default());
    }
    file
}

#[test]
fn a_match_of_several_rounds_is_recorded_as_it_goes_and_verifies() {
    let rules = Rules { round_ticks: 70, ..Rules::default() };
    let mut room = watched(RACE, &rules, 500, recorded(100));
    let mut file = run(&mut room, 250, true);
    let so_far = Replay::from_bytes(&file).unwrap();
    assert!(so_far.is_truncated() && so_far.last_tick() >= Tick(200));

    file.extend(run(&mut room, 500, true));
    assert_eq!(room.poll_replay(), None);
    let whole = Replay::from_bytes(&file).unwrap().verify(&Arc::new(RACE), |_| {}).unwrap();
    assert!(!whole.truncated && whole.first_mismatch.is_none());
    assert_eq!((whole.ticks, whole.crc), (500, room.simulation().checksum()));
}

#[test]
fn closing_a_room_finishes_its_replay_once() {
    let mut room = watched(RACE, &Rules::default(), 500, recorded(100));
    run(&mut room, 123, false);
    let reason = CloseReason::new(CloseKind::ShuttingDown);
    room.close(room.next_deadline(), &reason);
    let replay = Replay::from_bytes(room.poll_replay().unwrap()).unwrap();
    assert_eq!((replay.is_truncated(), replay.last_tick()), (false, Tick(123)));
    room.close(room.next_deadline(), &reason);
    assert!(run(&mut room, 300, true).is_empty());
}

#[test]
fn there_is_no_replay_without_the_switch_or_before_the_start() {
    let mut unrecorded = watched(RACE, &Rules::default(), 100, RoomOptions::new([1; 16]));
    assert!(run(&mut unrecorded, 100, true).is_empty());
    let mut unstarted = watched(RACE, &Rules::default(), 100, recorded(100));
    unstarted.close(Duration::ZERO, &CloseReason::new(CloseKind::ShuttingDown));
    assert_eq!(unstarted.poll_replay(), None);
}

#[test]
fn a_replay_that_nobody_takes_stops_at_its_limit_and_still_opens() {
    let mut room =
        watched(Flock::Sound, &Pasture { sheep: 30_000, fault: (0, 0) }, 50, recorded(1));
    run(&mut room, 50, false);
    let stops = std::iter::from_fn(|| room.poll_event()).filter_map(|event| match event {
        RoomEvent::RecordingStopped { tick } => Some(tick),
        _ => None,
    });
    let [stopped] = stops.collect::<Vec<_>>()[..] else { panic!("it must stop once") };
    let file = room.poll_replay().unwrap();
    assert!(file.len() < MAX_QUEUED_REPLAY_BYTES + 2 * room.simulation().snapshot().len());
    let replay = Replay::from_bytes(file).unwrap();
    assert_eq!((replay.is_truncated(), replay.last_tick().next()), (true, stopped));
}
