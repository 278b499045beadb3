//! Views with a wrong CRC, and simulating clients that are moved to streaming.

use retick::ecs::Touched;
use retick::replay::RecorderOptions;

use super::super::desyncs::{client_reports, relay_reports};
use super::super::healing::desyncs;
use super::*;
use crate::limits::{DESYNC_MEMORY, FREE_SNAPSHOTS};

const FAULTY: Race = Race { build: Build::Faulty, ..OPEN_RACE };

/// Spoils the CRC of each update to one of `ticks` that goes in a datagram.
fn spoil(rig: &mut Rig<Race>, id: ClientId, ticks: std::ops::RangeInclusive<u64>) {
    edit_downlink(rig, id, move |datagram| {
        let part = datagram.view.as_mut().and_then(|view| view.part.as_mut());
        if let Some(part) = part.filter(|_| ticks.contains(&datagram.ticks.closed.0)) {
            // An update begins with one flag and the CRC.
            part.bytes[1] ^= 1;
        }
        true
    });
}

fn was_reloaded(rig: &mut Rig<Race>, id: ClientId) -> bool {
    let mut touched = Touched::default();
    rig[id].predictor_mut().drain_touched(&mut touched);
    touched.reloaded() && touched.indices().eq(0..2)
}

/// A room whose first player goes wrong in every tick from `fault` on.
fn with_faulty_player(
    rig: &mut Rig<Race>,
    fault: u64,
    last_tick: u64,
    link: Conditions,
) -> [ClientId; 2] {
    let room =
        room(2, last_tick).config::<Race>(&Rules { fault: (fault, u64::MAX), ..Rules::default() });
    [
        join_with(rig, FAULTY, player("faulty", &room).roster("here"), link),
        join(rig, player("sound", &room), link),
    ]
}

#[test]
fn a_wrong_view_crc_is_a_desync_on_both_ends_and_the_view_is_opened_again() {
    for (seed, jitter) in (0..).zip([0, 10, 40]) {
        let mut rig = open_race(seed);
        let [viewer, simulator] = mixed_pair(&mut rig, &room(2, 300), link(100).jitter_ms(jitter));
        spoil(&mut rig, viewer, 100..=103);
        run_to(&mut rig, 90);
        was_reloaded(&mut rig, viewer);
        assert!(!was_reloaded(&mut rig, viewer));
        finish_viewing_healed(&mut rig, &[viewer], 300);
        finish(&mut rig, &[simulator], 300);
        let [desync] = desyncs(&rig, viewer)[..] else { panic!("{:?}", desyncs(&rig, viewer)) };
        assert!((100..=103).contains(&desync.tick.0) && desync.relay_crc != desync.client_crc);
        assert_eq!(snapshots(&rig, viewer), [SnapshotCause::Joined, SnapshotCause::Healed]);
        assert!(was_reloaded(&mut rig, viewer));
        assert_eq!(client_reports(&rig, viewer).len() + relay_reports(&rig).len(), 0);
    }
}

#[test]
fn an_update_that_cannot_be_applied_ends_the_connection_unless_the_view_is_being_healed() {
    for is_healing in [false, true] {
        let mut rig = open_race(2);
        let [viewer, _] = mixed_pair(&mut rig, &room(2, 200), link(100));
        edit_downlink(&mut rig, viewer, move |datagram| {
            match (datagram.ticks.closed.0, &mut datagram.view.as_mut().unwrap().part) {
                (100, Some(part)) if is_healing => part.bytes[1] ^= 1,
                (101, Some(part)) => drop(part.bytes.pop()),
                _ => {}
            }
            true
        });
        if is_healing {
            finish_viewing_healed(&mut rig, &[viewer], 200);
        } else {
            assert_closed(&mut rig, viewer, CloseKind::Malformed, "update of the view");
        }
    }
}

#[test]
fn a_view_that_is_always_wrong_is_opened_under_the_rations_and_right_in_the_end() {
    let mut rig = open_race(3);
    let [viewer, _] = mixed_pair(&mut rig, &room(2, 600), link(40));
    spoil(&mut rig, viewer, 1..=600);
    finish_viewing_healed(&mut rig, &[viewer], 600);
    // The waits of 0.5, 1, 2 and 4 s fit in the match, and the last tick skips the next.
    assert_eq!(stats(&rig, viewer).snapshots, u64::from(FREE_SNAPSHOTS) + 5);
}

#[test]
fn a_client_that_keeps_desyncing_is_moved_with_its_report_and_plays_on() {
    for (seed, conditions) in (0..).zip([link(0), link(100), bad_link()]) {
        let mut rig = open_race(seed);
        let [faulty, sound] = with_faulty_player(&mut rig, 100, 500, conditions);
        rig[faulty].set_inputs(|_, _| Pad { x: 1, ..Pad::default() });
        rig.run_until(PATIENCE, |rig| stats(rig, faulty).desyncs == 3).unwrap();
        was_reloaded(&mut rig, faulty);
        finish_viewing_healed(&mut rig, &[faulty], 500);
        finish(&mut rig, &[sound], 500);

        use SnapshotCause::{Healed, Joined, MovedToStream};
        assert_eq!(snapshots(&rig, faulty), [Joined, Healed, Healed, MovedToStream]);
        assert_eq!(desyncs(&rig, faulty).len(), 3);
        assert!(was_reloaded(&mut rig, faulty));
        let moves = rig.room_events().iter().filter_map(|event| match event {
            RoomEvent::MovedToStream { peer } => Some((peer.name.as_str(), peer.mode)),
            _ => None,
        });
        assert_eq!(Vec::from_iter(moves), [("faulty", Mode::Stream)]);
        assert_eq!(rig.room().unwrap().stats().moved_to_stream, 1);
        assert_eq!(rig[faulty].predictor().roster().unwrap().members[0].mode, Mode::Stream);
        assert_eq!(distance(rig.room().unwrap().simulation(), 0), Some(500));
        assert_eq!(
            stats(&rig, faulty).late_inputs,
            rig.room().unwrap().stats().late_inputs - stats(&rig, sound).late_inputs
        );
        let reports = client_reports(&rig, faulty);
        assert!(!reports.is_empty() && reports.len() == relay_reports(&rig).len());
        assert!(reports.iter().all(|it| it.system() == Some("Record") && it.note.is_empty()));
    }
}

#[test]
fn the_desync_that_moves_a_client_is_still_diagnosed() {
    let mut rig = open_race(4);
    rig.set_room_options(RoomOptions::new([1; 16]).stream_after_desyncs(Some(1)));
    let [faulty, _] = with_faulty_player(&mut rig, 100, 200, link(100));
    rig.run_until(PATIENCE, |rig| stats(rig, faulty).mode == Mode::Stream).unwrap();
    assert!(client_reports(&rig, faulty).is_empty());
    finish_viewing_healed(&mut rig, &[faulty], 200);
    for report in [client_reports(&rig, faulty)[0], relay_reports(&rig)[0].1] {
        assert_eq!((report.tick, report.system(), &*report.note), (Tick(100), Some("Record"), ""));
    }
}

#[test]
fn a_client_is_moved_at_its_last_tick_too() {
    let mut rig = open_race(5);
    rig.set_room_options(RoomOptions::new([1; 16]).stream_after_desyncs(Some(1)));
    let room =
        room(2, 1000).bots(1).config::<Race>(&Rules { fault: (100, 100), ..Rules::default() });
    let faulty = join_with(&mut rig, FAULTY, player("faulty", &room).stop_at(Tick(100)), link(100));
    run_to(&mut rig, 100);
    let expected = expected_view(&rig, faulty);
    finish_with(&mut rig, faulty, 100, &expected);
}

#[test]
fn a_moved_client_stays_streamed_on_a_new_link_in_a_new_process_and_after_a_restart() {
    let mut rig = open_race(6);
    rig.record(RecorderOptions::default());
    let [faulty, sound] = with_faulty_player(&mut rig, 10, 600, link(40));
    rig.run_until(PATIENCE, |rig| stats(rig, faulty).mode == Mode::Stream).unwrap();
    rig.break_link(faulty);
    let again = join_with(&mut rig, FAULTY, player("faulty", &room(2, 600)), link(40));
    assert_eq!(
        (stats(&rig, again).mode, stats(&rig, again).seat),
        (Mode::Stream, Some(Seat::new(0)))
    );
    rig.break_link(again);
    run_to(&mut rig, 300);
    assert!(restart(&mut rig, &[faulty, sound]).is_some());
    finish_viewing_healed(&mut rig, &[faulty], 600);
    assert_eq!(stats(&rig, faulty).desyncs, 3);
}

#[test]
fn nobody_is_moved_if_the_relay_says_so_or_the_desyncs_are_far_apart() {
    let mut rig = open_race(7);
    rig.set_room_options(RoomOptions::new([1; 16]).stream_after_desyncs(None));
    let [faulty, _] = with_faulty_player(&mut rig, 10, 200, link(40));
    finish_healed(&mut rig, &[faulty], 200);
    assert!(stats(&rig, faulty).desyncs > 3);

    // One desync in each round, and a round is just too long for three to count together.
    let slow = |game| Race { tick_rate: 5, ..game };
    let round_ticks = DESYNC_MEMORY.as_secs() * 5 / 2 + 5;
    let rules = Rules { round_ticks, fault: (10, 10), fault_is_fleeting: false };
    let room = room(2, 4 * round_ticks).bots(1).config::<Race>(&rules);
    let mut rig = Rig::new(slow(OPEN_RACE), 8).unwrap();
    let faulty = join_with(&mut rig, slow(FAULTY), player("faulty", &room), link(40));
    finish_healed(&mut rig, &[faulty], 4 * round_ticks);
    assert_eq!((stats(&rig, faulty).desyncs, stats(&rig, faulty).mode), (4, Mode::Lockstep));
}
