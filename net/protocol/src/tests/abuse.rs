//! Clients that keep desyncing or claim to, and inquiry messages that no sound peer would send.

use super::desyncs::*;
use super::*;
use crate::limits::*;
use crate::wire::{self, ClientMessage, Mismatch, RelayMessage, Turn};
use crate::{RoomStats, fuzz};

const MINUTE_TICKS: u64 = 3600;
/// The free ones, four more while the wait doubles, then the slowest pace, and one at the end.
const MOST_SNAPSHOTS_PER_MINUTE: u64 =
    FREE_SNAPSHOTS as u64 + 4 + 60 / MAX_SNAPSHOT_INTERVAL.as_secs() + 1;

/// Ends the match, demands that `sound` noticed nothing, and returns the room's figures without
/// that player's snapshot.
#[track_caller]
fn finish_unnoticed(rig: &mut Rig<Flock>, sound: ClientId) -> RoomStats {
    finish(rig, &[sound], MINUTE_TICKS);
    assert_undisturbed(rig, &[sound]);
    let stats = rig.room().unwrap().stats();
    assert_eq!(relay_reports(rig).len() as u64, stats.reports);
    println!("{stats:?}");
    RoomStats { snapshots: stats.snapshots - 1, ..stats }
}

/// Adds a claim and an inquiry to each datagram, about ticks old, new and yet to come.
fn claim_all_the_time(rig: &mut Rig<Flock>, id: ClientId, seed: u64) {
    let (mut rng, mut sent) = (Rng::new(seed), closed(rig) as u32);
    rig[id].set_tap(move |direction, transmit| match (direction, &transmit) {
        (Direction::Up, Transmit::Datagram(datagram)) => {
            sent += 1;
            let tick = match rng.below(8) {
                0 => rng.next_u64(),
                _ => sent.saturating_sub(rng.below(600)).into(),
            };
            let mismatch =
                Some(Mismatch { tick: Tick(tick), crc: 0, untracked: rng.below(2) == 0 });
            let not_after = (rng.below(2) == 0).then_some(Tick(rng.below(sent).into()));
            let claims = [
                ClientMessage::SnapshotRequest { mismatch, not_after },
                ClientMessage::OpenInquiry { number: 1, first: vec![0; 100] },
            ];
            let claims =
                claims.map(|claim| Transmit::Message(wire::tagged(tag_of(datagram), &claim)));
            [transmit].into_iter().chain(claims).collect()
        }
        // It would hang up on a snapshot that it did not ask for.
        (Direction::Down, Transmit::Message(message)) if message[0] == wire::tagged(0, &())[0] => {
            Vec::new()
        }
        _ => vec![transmit],
    });
}

#[test]
fn a_client_that_desyncs_on_every_tick_gets_few_snapshots_and_three_reports() {
    let room = pasture(2, MINUTE_TICKS, (1, FOR_EVER));
    let (mut rig, shorn, sound) = flock(1, Flock::Shorn, &room, link(10));
    let stats = finish_unnoticed(&mut rig, sound);
    finish_healed(&mut rig, &[shorn], MINUTE_TICKS);
    assert!((10..=MOST_SNAPSHOTS_PER_MINUTE).contains(&stats.snapshots));
    assert_eq!(stats.reports, u64::from(MAX_SEAT_INQUIRIES));
    assert_eq!(client_reports(&rig, shorn).len(), usize::from(MAX_CLIENT_INQUIRIES));
}

#[test]
fn a_client_and_its_seat_get_one_inquiry_back_in_each_interval() {
    let last_tick = (INQUIRY_REFILL_INTERVAL.as_secs() + 30) * 60;
    let room = pasture(2, last_tick, (1, FOR_EVER));
    let (mut rig, shorn, _) = flock(1, Flock::Shorn, &room, link(10));
    rig.run_for(INQUIRY_REFILL_INTERVAL);
    assert_eq!(relay_reports(&rig).len(), MAX_SEAT_INQUIRIES as usize);
    finish_healed(&mut rig, &[shorn], last_tick);
    assert_eq!(relay_reports(&rig).len(), MAX_SEAT_INQUIRIES as usize + 1);
    assert_eq!(client_reports(&rig, shorn).len(), usize::from(MAX_CLIENT_INQUIRIES) + 1);
}

#[test]
fn a_long_wait_for_a_snapshot_does_not_make_a_client_miss_its_stop() {
    let (mut rig, room) = (Rig::new(Flock::Sound, 2).unwrap(), pasture(2, 2000, (1, FOR_EVER)));
    let options = player("suspect", &room).stop_at(Tick(1000));
    let shorn = join_with(&mut rig, Flock::Shorn, options, link(100));
    join(&mut rig, player("sound", &room), link(0));
    finish_healed(&mut rig, &[shorn], 1000);
    assert!(closed(&rig) < 1030);
}

#[test]
fn a_client_that_has_calmed_down_is_healed_at_once_again() {
    let (mut rig, room) = (Rig::new(Flock::Sound, 3).unwrap(), pasture(1, 9000, (8000, 8000)));
    let shorn = join_with(&mut rig, Flock::Shorn, player("suspect", &room), link(10));
    let mut waits = Vec::new();
    for _ in 0..10 {
        let began = rig.now();
        rig.reconnect(shorn);
        await_answer(&mut rig, shorn);
        waits.push((rig.now() - began).as_secs_f32().round() as u8);
    }
    assert_eq!(waits[4..], [1, 2, 4, 8, 8, 8]);
    run_to(&mut rig, 8000);
    rig.run_until(ms(100), |rig| snapshots(rig, shorn).contains(&SnapshotCause::Healed)).unwrap();
    rig.reconnect(shorn);
    rig.run_until(ms(100), |rig| *rig[shorn].predictor().status() == Status::Playing).unwrap();
}

#[test]
fn false_claims_at_any_rate_cost_the_relay_little_even_across_reconnections() {
    for reconnect_ms in [100, 700, 9000, 100_000] {
        let room = pasture(2, MINUTE_TICKS, (0, 0));
        let (mut rig, rogue, sound) = flock(reconnect_ms, Flock::Sound, &room, link(10));
        run_to(&mut rig, 600);
        claim_all_the_time(&mut rig, rogue, reconnect_ms);
        while rig.run_until(ms(reconnect_ms), |rig| closed(rig) == MINUTE_TICKS).is_err() {
            rig.reconnect(rogue);
        }
        let stats = finish_unnoticed(&mut rig, sound);
        assert!(stats.snapshots <= MOST_SNAPSHOTS_PER_MINUTE);
        assert!(
            stats.desyncs <= 2 * stats.snapshots && stats.declined_inquiries <= 2 * stats.snapshots
        );
        assert!((1..=MAX_SEAT_INQUIRIES.into()).contains(&stats.reports));
        assert!(stats.rebuilt_ticks <= stats.reports * KEYFRAME_INTERVAL_TICKS);
    }
}

#[test]
fn changing_names_earns_no_more_reports_and_few_more_snapshots() {
    for spectates in [false, true] {
        let mut rig = Rig::new(Flock::Sound, 4).unwrap();
        rig.set_room_options(RoomOptions::new([1; 16]).max_spectators(2));
        let room = pasture(2 - u8::from(spectates), MINUTE_TICKS, (1, FOR_EVER));
        let sound = join(&mut rig, player("sound", &room), link(10));
        let mut names = 0..;
        while closed(&rig) < MINUTE_TICKS - 60 {
            let options = player(&format!("r{}", names.next().unwrap()), &room).spectate(spectates);
            let key = Rig::<Flock>::key_of(options.name());
            let rogue = Predictor::new(Arc::new(Flock::Shorn), key, options).unwrap();
            let rogue = rig.add_predictor(rogue, link(10));
            rig.run_for(ms(400));
            rig[rogue].predictor_mut().leave();
            rig.run_for(ms(20));
        }
        let stats = finish_unnoticed(&mut rig, sound);
        let newcomers = 4 + 60 / NEWCOMER_INTERVAL.as_secs();
        assert!(stats.snapshots <= newcomers * u64::from(FREE_SNAPSHOTS));
        assert_eq!(stats.reports, u64::from(MAX_SEAT_INQUIRIES));
    }
}

#[test]
fn a_room_at_its_limit_still_grants_each_seat_one_inquiry() {
    let (mut rig, room) = (Rig::new(Flock::Sound, 5).unwrap(), pasture(7, 900, (1, FOR_EVER)));
    for n in 0..6 {
        join_with(&mut rig, Flock::Shorn, player(&format!("p{n}"), &room), link(10));
    }
    let placeholder = join(&mut rig, player("placeholder", &room), link(10));
    run_to(&mut rig, 600);
    assert_eq!(relay_reports(&rig).len(), MAX_ROOM_INQUIRIES as usize);
    rig[placeholder].predictor_mut().leave();
    rig.run_for(ms(100));
    join_with(&mut rig, Flock::Shorn, player("late", &room), link(10));
    rig.run_until(PATIENCE, Rig::is_over).unwrap();
    let names: Vec<_> = relay_reports(&rig).iter().map(|(name, _)| *name).collect();
    assert_eq!(names[MAX_ROOM_INQUIRIES as usize..], ["late"]);
}

#[test]
fn damaged_inquiry_messages_end_in_one_report_a_side_and_a_healed_client() {
    let mut misunderstood = 0;
    for seed in 0..60 {
        let (mut rig, shorn, sound) =
            flock(seed, Flock::Shorn, &pasture(2, 40, (20, 20)), link(10));
        let mut rng = Rng::new(seed);
        let mut damage = move |bytes: &mut Vec<u8>| {
            if rng.below(3) > 0 {
                super::bad_input::damage(bytes, &mut rng);
            }
        };
        if seed % 2 == 0 {
            edit_client_messages(&mut rig, shorn, move |mut message| {
                if let ClientMessage::OpenInquiry { first: bytes, .. }
                | ClientMessage::Inquiry { turn: Turn::Say(bytes), .. } = &mut message
                {
                    damage(bytes);
                }
                vec![message]
            });
        } else {
            edit_relay_messages(&mut rig, shorn, move |mut message| {
                if let RelayMessage::Inquiry { turn: Turn::Say(bytes), .. } = &mut message {
                    damage(bytes);
                }
                vec![message]
            });
        }
        finish_healed(&mut rig, &[shorn], 40);
        finish(&mut rig, &[sound], 40);
        rig.run_for(ms(100));
        let reports = both_reports(&rig, shorn);
        misunderstood += u32::from(reports.iter().any(|r| r.note.contains("not understood")));
    }
    assert!(misunderstood > 30, "{misunderstood}");
}

#[test]
fn speaking_out_of_turn_in_an_inquiry_ends_that_connection_alone() {
    let (mut rig, shorn, sound) = flock(6, Flock::Shorn, &pasture(2, 100, (20, 20)), link(0));
    edit_client_messages(&mut rig, shorn, |message| match message {
        ClientMessage::OpenInquiry { number, .. } => {
            vec![message, ClientMessage::Inquiry { number, turn: Turn::Say(Vec::new()) }]
        }
        other => vec![other],
    });
    assert_closed(&mut rig, shorn, CloseKind::Malformed, "out of turn");
    finish(&mut rig, &[sound], 100);
}

#[test]
fn a_reason_for_giving_up_cannot_steer_a_terminal() {
    let (mut rig, shorn, _) = flock(7, Flock::Shorn, &pasture(2, 100, (20, 20)), link(10));
    edit_client_messages(&mut rig, shorn, |message| match message {
        ClientMessage::Inquiry { number, .. } => {
            let turn = Turn::Stop("\x1b[2J\n\u{202e}".repeat(9000));
            vec![ClientMessage::Inquiry { number, turn }]
        }
        other => vec![other],
    });
    finish_healed(&mut rig, &[shorn], 100);
    let note = &both_reports(&rig, shorn)[1].note;
    assert!(note.starts_with("the client gave up") && note.len() <= MAX_REASON_BYTES);
    assert!(!note.contains(crate::close::is_unprintable), "{note:?}");
}

#[test]
fn random_scripts_for_the_fuzzer_cause_no_panic() {
    let game = Arc::new(Flock::Sound);
    for seed in 0..100 {
        let mut rng = Rng::new(seed);
        let byte = |_| match rng.below(12) {
            0 => rng.next_u32() as u8,
            1 => 15,
            _ => 0,
        };
        let script: Vec<u8> = (0..400).map(byte).collect();
        fuzz::decoders::<Flock>(&script);
        fuzz::conversation(&game, &script);
    }
}
