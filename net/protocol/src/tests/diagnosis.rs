//! Inquiries between honest ends, and the audit.

use std::cell::Cell;
use std::rc::Rc;

use retick::desync::{Cause, Side};

use super::desyncs::*;
use super::*;
use crate::limits::{KEYFRAME_INTERVAL_TICKS, MAX_OPEN_INQUIRIES, MAX_REBUILT_PER_POLL_TICKS};
use crate::wire::{self, ClientMessage, Envelope, RelayMessage};

#[test]
fn a_planted_fault_is_named_on_both_sides_and_healed_within_a_second() {
    for seed in 0..10 {
        let (mut rig, shorn, sound) =
            flock(seed, Flock::Shorn, &pasture(2, 600, (300, 300)), bad_link());
        run_to(&mut rig, 300);
        rig.run_until(ms(1000), |rig| stats(rig, shorn).snapshots == 2).unwrap();
        finish_healed(&mut rig, &[shorn], 600);
        finish(&mut rig, &[sound], 600);

        let reports = both_reports(&rig, shorn);
        assert_eq!(reports.map(|report| report.saved_by), [Side::Client, Side::Relay]);
        for report in reports {
            assert_names_the_shearing(report, 300);
            assert_eq!(report.relay.crc, rig.relay_crc(Tick(300)));
            let here = report.reproduce(&Arc::new(Flock::Shorn)).unwrap();
            assert!(here.agrees_with_client && !here.agrees_with_relay);
        }
        assert!(client_reports(&rig, sound).is_empty());
    }
}

#[test]
fn a_large_worlds_diagnosis_sends_a_small_fraction_of_its_snapshot() {
    let room = room(2, 40).config::<Flock>(&Pasture { sheep: 30_000, fault: (20, 20) });
    let (mut rig, shorn, _) = flock(1, Flock::Shorn, &room, link(40));
    let sent = Rc::new(Cell::new(0));
    let counter = sent.clone();
    rig[shorn].set_tap(move |direction, transmit| {
        if let Transmit::Message(bytes) = &transmit
            && let Ok(Envelope::Tagged { body, .. }) = Envelope::open(bytes, usize::MAX)
            && (direction == Direction::Up
                || !matches!(wire::read(body), Ok(RelayMessage::Snapshot(_))))
        {
            counter.set(counter.get() + bytes.len());
        }
        vec![transmit]
    });
    finish_healed(&mut rig, &[shorn], 40);
    both_reports(&rig, shorn).into_iter().for_each(|report| assert_names_the_shearing(report, 20));
    let (sent, snapshot) = (sent.get(), rig.room().unwrap().simulation().snapshot().len());
    println!("the inquiry took {sent} bytes both ways, and the snapshot has {snapshot}");
    assert!(sent > 0 && sent < snapshot / 20);
}

#[test]
fn a_fault_in_the_last_tick_is_reported_before_the_client_finishes() {
    let own_stop = (pasture(2, 600, (100, 100)), Some(Tick(100)));
    for (room, stop) in [(pasture(2, 100, (100, 100)), None), own_stop] {
        let mut rig = Rig::new(Flock::Sound, 2).unwrap();
        let options = stop.into_iter().fold(player("suspect", &room), ClientOptions::stop_at);
        let shorn = join_with(&mut rig, Flock::Shorn, options, bad_link());
        join(&mut rig, player("sound", &room), link(0));
        finish_healed(&mut rig, &[shorn], 100);
        // The relay has its report by now, however abruptly the link closes.
        both_reports(&rig, shorn)
            .into_iter()
            .for_each(|report| assert_names_the_shearing(report, 100));
        assert!(matches!(rig[shorn].events().last(), Some(ClientEvent::Finished(_))));
    }
}

/// Holds back the client's ordered messages until the relay has sent this many datagrams.
fn delay_claim(rig: &mut Rig<Flock>, id: ClientId, datagrams: u32) {
    let (mut held, mut waited) = (Vec::new(), 0);
    rig[id].set_tap(move |direction, transmit| match (direction, transmit) {
        (Direction::Up, message @ Transmit::Message(_)) if waited < datagrams => {
            held.push(message);
            Vec::new()
        }
        (Direction::Up, transmit) if waited >= datagrams => {
            held.drain(..).chain([transmit]).collect()
        }
        (direction, transmit) => {
            waited += u32::from(direction == Direction::Down && !held.is_empty());
            vec![transmit]
        }
    });
}

#[test]
fn a_tick_that_has_left_the_relays_history_is_rebuilt_a_few_steps_at_a_time() {
    // On both sides of a keyframe, and after the first keyframes have been dropped.
    for tick in [1, 256, 257, 1500] {
        let room = pasture(2, tick + 500, (tick, tick));
        let (mut rig, shorn, sound) = flock(tick, Flock::Shorn, &room, link(40));
        delay_claim(&mut rig, shorn, 300);
        let mut rebuilt = 0;
        let is_reported = |rig: &Rig<Flock>| {
            let before = std::mem::replace(&mut rebuilt, rig.room().unwrap().stats().rebuilt_ticks);
            assert!(rebuilt - before <= MAX_REBUILT_PER_POLL_TICKS as u64);
            rig[shorn].predictor().status().is_over()
        };
        rig.run_until(PATIENCE, is_reported).unwrap();
        finish(&mut rig, &[sound], tick + 500);
        both_reports(&rig, shorn)
            .into_iter()
            .for_each(|report| assert_names_the_shearing(report, tick));
        assert_eq!(rebuilt, (tick - 1) % KEYFRAME_INTERVAL_TICKS + 1);
    }
}

#[test]
fn a_claim_about_a_tick_beyond_retention_is_declined_and_the_client_still_reports() {
    let (mut rig, shorn, _) = flock(3, Flock::Shorn, &pasture(2, 1300, (1200, 1200)), link(40));
    edit_client_messages(&mut rig, shorn, |mut message| {
        if let ClientMessage::SnapshotRequest { mismatch: Some(claim), .. } = &mut message {
            claim.tick = Tick(100);
        }
        vec![message]
    });
    finish_healed(&mut rig, &[shorn], 1300);
    let [report] = client_reports(&rig, shorn)[..] else { panic!() };
    assert_eq!(report.note, "the relay declined: it does not have that tick");
    let stats = rig.room().unwrap().stats();
    assert_eq!((stats.reports, stats.declined_inquiries, stats.rebuilt_ticks), (0, 1, 0));
}

#[test]
fn clients_that_desync_at_once_all_get_their_reports() {
    let players = 2 * MAX_OPEN_INQUIRIES + 1;
    let (mut rig, room) =
        (Rig::new(Flock::Sound, 4).unwrap(), pasture(players as u8, 50, (50, 50)));
    let add = |n| join_with(&mut rig, Flock::Shorn, player(&format!("p{n}"), &room), link(150));
    let ids: Vec<_> = (0..players).map(add).collect();
    finish_healed(&mut rig, &ids, 50);
    assert_eq!(relay_reports(&rig).len(), players);
    ids.iter().for_each(|&id| assert_names_the_shearing(client_reports(&rig, id)[0], 50));
}

#[test]
fn both_sides_report_what_they_know_when_the_link_ends_in_mid_inquiry() {
    for wait_ms in [60, 80, 100] {
        let (mut rig, shorn, _) = flock(5, Flock::Shorn, &pasture(2, 200, (50, 50)), link(100));
        rig.run_until(PATIENCE, |rig| stats(rig, shorn).desyncs == 1).unwrap();
        rig.run_for(ms(wait_ms));
        rig.break_link(shorn);
        rig.run_for(ms(200));
        let [client, relay] = both_reports(&rig, shorn);
        assert_eq!((client.tick, client.cause), (Tick(50), Cause::Unfinished));
        assert_eq!(client.note, "the connection ended: the connection was lost");
        assert_eq!((relay.system(), &relay.note), (Some("Shear"), &client.note));
        assert!(matches!(rig[shorn].events().last(), Some(ClientEvent::Closed(_))));
    }
}

#[test]
fn an_unanswered_inquiry_times_out_on_both_sides_and_holds_up_no_healing() {
    let (mut rig, shorn, _) = flock(6, Flock::Shorn, &pasture(2, 100, (50, 50)), link(100));
    edit_relay_messages(&mut rig, shorn, |message| match message {
        RelayMessage::Inquiry { .. } => Vec::new(),
        other => vec![other],
    });
    run_to(&mut rig, 100);
    assert_eq!(stats(&rig, shorn).snapshots, 2);
    rig.run_for(ms(5000));
    assert_eq!(*rig[shorn].predictor().status(), Status::Playing);
    finish_healed(&mut rig, &[shorn], 100);
    rig.run_for(ms(200));
    for report in both_reports(&rig, shorn) {
        assert!(report.note.contains("took more than 10s"), "{}", report.note);
    }
}

#[test]
fn an_untracked_write_on_a_client_is_a_desync_although_the_crcs_agree() {
    let (mut rig, ringing, sound) = flock(7, Flock::Ringing, &pasture(2, 300, (100, 100)), link(0));
    rig[ringing].set_inputs(|_, _| Pad::default());
    rig[sound].set_inputs(|_, _| Pad::default());
    finish_healed(&mut rig, &[ringing], 300);
    finish(&mut rig, &[sound], 300);
    let logged = rig.room_events().iter().find_map(|event| match event {
        RoomEvent::Desync { desync, .. } => Some(*desync),
        _ => None,
    });
    let desync = logged.unwrap();
    assert!(desync.untracked && desync.relay_crc == desync.client_crc, "{desync}");
    assert!(rig[ringing].events().contains(&ClientEvent::Desync(desync)));
    for report in [client_reports(&rig, ringing)[0], relay_reports(&rig)[0].1] {
        assert_eq!((report.cause, report.system()), (Cause::Untracked, Some("Ring")), "{report}");
        assert_eq!(report.findings[0].component, "Bell");
    }
}

#[test]
fn a_relay_with_untracked_writes_says_so_once_and_its_snapshots_still_load() {
    let (mut rig, room) = (Rig::new(Flock::Ringing, 8).unwrap(), pasture(1, 600, (100, FOR_EVER)));
    let player = join(&mut rig, player("early", &room), link(40));
    run_to(&mut rig, 300);
    let late = join(&mut rig, super::player("late", &room).spectate(true), link(40));
    rig.run_until(PATIENCE, Rig::is_over).unwrap();
    for id in [player, late] {
        assert!(matches!(rig[id].predictor().status(), Status::Finished(_)));
        assert!(snapshots(&rig, id).contains(&SnapshotCause::Healed));
    }
    let findings = rig.room_events().iter().filter_map(|event| match event {
        RoomEvent::Untracked { tick, finding } => Some((tick.0, finding.type_name.as_str())),
        _ => None,
    });
    assert_eq!(Vec::from_iter(findings), [(100, "Bell")]);
}
