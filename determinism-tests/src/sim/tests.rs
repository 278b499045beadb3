//! Faults that no seed draws, since they never stop.

use std::sync::Arc;
use std::time::Duration;

use retick::prelude::*;
use retick::replay::RecorderOptions;
use retick_protocol::rig::{Conditions, Rig};
use retick_protocol::{ClientOptions, RoomRequest};

use super::SimFailureKind as Kind;
use super::replay;
use super::scenario::Scenario;
use super::trial::{self, Verdict};
use super::views::Streams;

#[derive(State, Clone, Debug, Default, PartialEq)]
struct Key(u8);

impl Input for Key {
    fn neutral() -> Self {
        Self::default()
    }

    fn repeat(previous: &Self) -> Self {
        previous.clone()
    }
}

/// Inputs are state, so even this game's CRC depends on them.
struct Blank {
    is_streamable: bool,
}

const BLANK: Blank = Blank { is_streamable: false };

impl Game for Blank {
    const NAME: &'static str = "blank";
    type Input = Key;
    type Config = ();
    type Loadout = ();
    type Event = ();
    type Outcome = Seat;

    fn register(&self, _: &mut World) {}

    fn setup(&self, _: &mut World, _: &Setup<()>) {}

    fn outcome(&self, _: &World) -> Option<Seat> {
        None
    }

    fn streaming(&self) -> Option<Streaming> {
        self.is_streamable.then(Streaming::new)
    }
}

/// A scenario that passes as it was drawn, after `edit`.
fn verdict_with(edit: impl FnOnce(&mut Scenario)) -> Verdict {
    let mut scenario = Scenario::draw(&BLANK, &(), 1, 300);
    assert_eq!(trial::play(Arc::new(BLANK), &scenario).verdict, Ok(()));
    edit(&mut scenario);
    trial::play(Arc::new(BLANK), &scenario).verdict
}

#[test]
fn a_client_that_never_comes_back_fails_the_seed() {
    let (kind, detail) = verdict_with(|scenario| {
        let machine = &mut scenario.machines[0];
        machine.calm_link = machine.calm_link.loss_percent(100.0);
    })
    .unwrap_err();
    assert_eq!(kind, Kind::NoConvergence, "{detail}");
    assert!(detail.contains("player-0 is not playing"), "{detail}");
}

#[test]
fn a_client_that_stays_connected_but_never_catches_up_fails_the_seed() {
    let (kind, detail) = verdict_with(|scenario| {
        let machine = &mut scenario.machines[0];
        machine.calm_link = machine.calm_link.rtt_ms(3000);
    })
    .unwrap_err();
    assert_eq!(kind, Kind::NoConvergence, "{detail}");
    assert!(detail.contains("player-0 has checked tick"), "{detail}");
}

#[test]
fn a_view_that_stays_behind_has_not_converged() {
    let mut rig = Rig::new(Blank { is_streamable: true }, 1).unwrap();
    let streams = Streams::default();
    streams.set_up(&mut rig);
    let ann = ClientOptions::new("ann".parse().unwrap()).room(RoomRequest::default().bots(1));
    let ann = rig.add(ann.stream(true), Conditions::default());
    rig.run_until(Duration::from_secs(60), |rig| rig.closed_ticks() == 50).unwrap();
    for streams in [streams, Streams { tight_budget: Some(1), ..streams }] {
        assert_eq!(streams.complaint(&rig[ann], Tick(40)), None);
        assert!(streams.complaint(&rig[ann], Tick(60)).is_some());
    }
}

#[test]
fn a_client_that_simulates_in_a_stream_only_room_fails_the_seed() {
    let mut rig = Rig::new(BLANK, 1).unwrap();
    let ann = rig.add(ClientOptions::new("ann".parse().unwrap()), Conditions::default());
    rig.run_for(Duration::from_secs(1));
    let watch =
        |is_stream_only| Streams { is_stream_only, tight_budget: None }.watch("", &rig[ann]);
    assert!(matches!((watch(false), watch(true)), (Ok(()), Err((Kind::Leak, _)))));
}

#[test]
fn a_match_that_never_starts_is_a_hang() {
    let (kind, detail) = verdict_with(|scenario| {
        for machine in &mut scenario.machines {
            machine.options = machine.options.clone().spectate(true);
        }
    })
    .unwrap_err();
    assert_eq!(kind, Kind::Hang, "{detail}");
    assert!(detail.contains("closed 0 of 300 ticks"), "{detail}");
}

#[test]
fn a_spectator_that_is_ahead_of_its_delay_fails_the_seed() {
    let (kind, detail) = verdict_with(|scenario| {
        let room = RoomRequest::default().seats(1).bots(1);
        scenario.machines.truncate(1);
        scenario.machines[0].options =
            ClientOptions::new("eve".parse().unwrap()).room(room).spectate(true);
        (scenario.episodes, scenario.spectator_delay_ticks) = (Vec::new(), 100);
    })
    .unwrap_err();
    assert_eq!(kind, Kind::Leak, "{detail}");
}

fn two_seconds_in(recording: Option<RecorderOptions>) -> Rig<Blank> {
    let mut rig = Rig::new(BLANK, 1).unwrap();
    recording.into_iter().for_each(|options| rig.record(options));
    let ann = ClientOptions::new("ann".parse().unwrap()).room(RoomRequest::default().bots(1));
    rig.add(ann, Conditions::default());
    rig.run_until(Duration::from_secs(60), |rig| rig.closed_ticks() == 125).unwrap();
    rig
}

#[test]
fn a_restart_that_loses_the_match_or_over_a_second_fails_the_seed() {
    let recorded = || two_seconds_in(Some(RecorderOptions::default()));
    assert!(matches!(replay::restart(&mut recorded(), 60), Ok(Some(2..=60))));
    let (_, detail) = replay::restart(&mut recorded(), 1).unwrap_err();
    assert!(detail.contains("a kill lost"), "{detail}");
    let (_, detail) = replay::restart(&mut two_seconds_in(None), 60).unwrap_err();
    assert!(detail.contains("did not resume"), "{detail}");
}

#[test]
fn a_replay_that_is_cut_short_or_of_other_ticks_fails_the_seed() {
    let (mut rig, game) = (two_seconds_in(Some(RecorderOptions::default())), Arc::new(BLANK));
    let crc = rig.room().unwrap().simulation().checksum();
    assert!(replay::check(rig.replay(), &game, (125, crc)).unwrap_err().contains("cut short"));
    assert_eq!(replay::verify(&mut rig, &game), Ok(()));
    assert!(replay::check(rig.replay(), &game, (125, !crc)).unwrap_err().contains("match had"));
}
