//! The parts under a session that someone else owns.

use std::io::{self, Write};
use std::sync::Arc;

use retick::{Round, Setup, Simulation, Tick};
use retick_arena::{Arena, Config};
use retick_p2p::ggrs::{GgrsRequest, InputPredictor};
use retick_p2p::{
    Error, GgrsSession, Participant, PeerEvent, Repeat, Status, Stepper, WireInput, sync_test,
};

use crate::game::{FAULTY_TICK, Fault, Race, Stride};
use crate::table::{Table, Tape, bot};

#[test]
fn the_arena_passes_ggrs_sync_test_for_ten_thousand_ticks() {
    let mut config = Config::default();
    config.seconds = 60;
    let end = sync_test(Arc::new(Arena::default()), Setup::new(4, 7, config), 10_000, 3).unwrap();
    assert_eq!(end.tick, Tick(10_000));
}

#[test]
fn ggrs_sync_test_fails_on_a_broken_game_even_in_its_last_tick() {
    let run = |fault, ticks: u64, distance| {
        let game = Arc::new(Race { fault, ..Race::default() });
        sync_test(game, Setup::new(2, 7, 0), ticks as u32, distance)
    };
    for distance in [2, 7, 40] {
        assert!(run(Fault::None, 100, distance).is_ok());
        for ticks in [FAULTY_TICK.0, 100] {
            let error = run(Fault::Unsteady, ticks, distance).unwrap_err();
            assert!(matches!(error, Error::NotDeterministic { tick: FAULTY_TICK, .. }), "{error}");
        }
    }
    assert!(matches!(run(Fault::None, 100, 1), Err(Error::Usage(_))));
}

#[test]
fn inputs_have_one_size_and_bad_ones_are_neutral() {
    let wire = |length, leap| WireInput::new(Some(Stride { length, leap }));
    for input in [wire(0, None), wire(1, None), wire(1, Some(2)), WireInput::new(None)] {
        let bytes = postcard::to_allocvec(&input).unwrap();
        assert_eq!((bytes.len(), postcard::from_bytes(&bytes)), (4, Ok(input)));
    }
    assert_eq!(wire(0, None), WireInput::default());
    assert_eq!(Repeat::predict(wire(1, Some(2))), wire(1, None));
    let read = |bytes: [u8; 4]| postcard::from_bytes::<WireInput<Stride>>(&bytes).unwrap().get();
    assert_eq!(read([1, 7, 1, 9]), Some(Stride { length: 3, leap: Some(1) }));
    assert_eq!(read([1, 2, 77, 0]), Some(Stride::default()));
    assert_eq!(postcard::from_bytes(&[1, 2, 77, 0]), Ok(wire(0, None)));
    assert_eq!(read([77, 2, 0, 0]), Some(Stride::default()));
}

fn stepper() -> Stepper<Race> {
    let setup = Setup::new(1, 7, 9);
    Stepper::new(Simulation::new(Race::default(), setup.clone()).unwrap()).with_rounds(setup, 2)
}

#[test]
fn a_round_that_was_only_predicted_to_end_leaves_no_trace() {
    let tape = Tape::default();
    let mut stepper = stepper().with_replay(tape.clone());
    let round = |it: &Stepper<Race>| it.simulation().world().resource::<Round>().unwrap().number;
    (0..4).for_each(|_| stepper.advance(vec![Some(Stride { length: 3, leap: Some(3) })]));
    assert_eq!(round(&stepper), 2);
    stepper.load(0).unwrap();
    (0..6).for_each(|_| stepper.advance(vec![None]));
    assert_eq!(round(&stepper), 1);
    stepper.confirm(5);
    assert!(matches!(
        stepper.poll_event(),
        Some(PeerEvent::Rewound { from: Tick(4), to: Tick(0), .. })
    ));
    assert_eq!(stepper.poll_event(), None);
    assert!(stepper.load(4).is_err() && stepper.load(7).is_err());
    let crc = stepper.simulation().checksum_at(Tick(5)).ok();
    drop(stepper);
    assert_eq!((tape.replay().last_tick(), tape.replay().crc(Tick(5))), (Tick(5), crc));
}

struct FullDisk;

impl Write for FullDisk {
    fn write(&mut self, _: &[u8]) -> io::Result<usize> {
        Err(io::ErrorKind::StorageFull.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_full_disk_ends_the_replay_and_not_the_match() {
    let mut stepper = stepper().with_replay(FullDisk);
    (0..3).for_each(|_| stepper.advance(vec![None]));
    stepper.confirm(3);
    assert_eq!(stepper.confirmed_tick(), Tick(3));
    assert_eq!(stepper.replay_error().map(io::Error::kind), Some(io::ErrorKind::StorageFull));
}

/// Plays against a `Peer` as bevy_ggrs does in slow frames: several ticks between two updates.
fn play_with_own_session(foreign_checksum: u128) -> (Table, Status) {
    let mut table = Table::rough(7);
    table.add(bot(0, 2, 200));
    let mut own =
        Participant::<Race>::new(Arc::default(), table.mesh.join(), bot(1, 2, 200)).unwrap();
    let (mut session, mut turns) = (None, 0);
    table.run_until(|table| {
        turns += 1;
        if turns % 16 != 0 {
            return false;
        }
        session = session.take().or(own.update(table.now));
        if let Some(GgrsSession::Players(session)) = &mut session {
            for _ in 0..5 {
                session.add_local_input(1, own.local_input(1)).unwrap();
                for request in session.advance_frame().unwrap_or_default() {
                    match request {
                        GgrsRequest::SaveGameState { cell, frame } => {
                            cell.save(frame, None, Some(own.checksum() ^ foreign_checksum));
                        }
                        GgrsRequest::LoadGameState { frame, .. } => own.load(frame),
                        GgrsRequest::AdvanceFrame { inputs } => own.advance(&inputs),
                    }
                }
            }
            own.observe_players(session);
        }
        own.status().is_over() && table.places[0].peer.status().is_over()
    });
    (table, own.status().clone())
}

#[test]
fn a_participant_with_its_own_session_plays_against_a_peer() {
    let (table, status) = play_with_own_session(0);
    assert_eq!(status, Status::Finished(table.common_end(&[0])));
}

#[test]
fn ggrs_finds_a_difference_in_state_beside_the_simulation() {
    let (table, status) = play_with_own_session(1);
    let found = |status: &Status| matches!(status, Status::Failed(Error::ForeignDesync { .. }));
    assert!(found(&status) && found(table.places[0].peer.status()), "{status}");
}
