//! The list from which each machine draws the table of all.

use super::desyncs::*;
use super::*;
use crate::limits::{MAX_LABEL_BYTES, MAX_ROSTER_MEMBERS, NEWCOMER_INTERVAL, ROSTER_LINGER};
use crate::wire::{ClientMessage, RelayMessage};
use crate::{Member, Roster};

fn machine(name: &str, room: &RoomRequest) -> ClientOptions {
    player(name, room).roster(&format!("{name}-host"))
}

fn roster(rig: &Rig<Flock>, id: ClientId) -> &Roster {
    rig[id].predictor().roster().unwrap()
}

fn attendance(rig: &Rig<Flock>, id: ClientId) -> Vec<(&str, bool)> {
    roster(rig, id).members.iter().map(|member| (member.name.as_str(), member.present)).collect()
}

#[test]
fn those_who_wait_see_who_has_arrived_and_who_has_gone() {
    let (mut rig, room) = (Rig::new(Flock::Sound, 1).unwrap(), pasture(4, 100, (0, 0)));
    rig.set_room_options(RoomOptions::new([1; 16]).label("hub"));
    let ada = join(&mut rig, machine("ada", &room), link(40));
    let bob = join(&mut rig, machine("bob", &room), link(40));
    let plain = join(&mut rig, player("plain", &room), link(40));
    rig.run_for(ms(300));
    assert_eq!(attendance(&rig, ada), [("ada", true), ("bob", true), ("plain", true)]);
    assert_eq!(roster(&rig, ada), roster(&rig, bob));
    assert!(rig[plain].predictor().roster().is_none());

    let Roster { relay, seats, members } = roster(&rig, ada);
    let build = retick::Build::of(rig.room().unwrap().simulation());
    assert_eq!((relay.label.as_str(), &relay.build, *seats), ("hub", &build, 4));
    let label = |member: &Member| member.machine.clone().map(|machine| machine.label);
    let labels: Vec<_> = members.iter().map(label).collect();
    assert_eq!(labels, [Some("ada-host".into()), Some("bob-host".into()), None]);
    assert_eq!(members[1].seat, Some(Seat::new(1)));

    rig[bob].predictor_mut().leave();
    rig.run_for(ms(300));
    assert_eq!(attendance(&rig, ada)[1], ("bob", false));
    let messages = rig[ada].traffic(Direction::Down).messages;
    rig.run_for(ms(3000));
    assert_eq!(rig[ada].traffic(Direction::Down).messages, messages, "nothing changed");
    rig.reconnect(bob);
    rig.run_for(ms(400));
    assert_eq!(attendance(&rig, bob), [("ada", true), ("bob", true), ("plain", true)]);
}

#[test]
fn every_member_learns_every_verdict_before_it_leaves() {
    for seed in 0..8 {
        let (mut rig, room) = (Rig::new(Flock::Sound, seed).unwrap(), pasture(3, 200, (199, 199)));
        let quick = join(&mut rig, machine("quick", &room), link(0));
        let shorn = join_with(&mut rig, Flock::Shorn, machine("shorn", &room), bad_link());
        let slow = join(&mut rig, machine("slow", &room), link(400).loss_percent(10.0));
        run_to(&mut rig, 200);
        let ended = rig.now();
        finish_healed(&mut rig, &[quick, shorn, slow], 200);
        assert!(rig.now() < ended + ms(5000));
        for id in [quick, shorn, slow] {
            let members = &roster(&rig, id).members;
            assert_eq!(Vec::from_iter(members.iter().map(|member| member.desyncs)), [0, 1, 0]);
            for member in members {
                let finished = member.finished.map(|last| (last.tick.0, Some(last.crc)));
                assert_eq!(finished, Some((200, rig.relay_crc(Tick(200)))));
                assert_eq!(member.relay_crc, rig.relay_crc(Tick(200)));
                assert_eq!(member.report.is_some(), member.desyncs > 0);
            }
            let report = members[1].report.as_ref().unwrap();
            assert_names_the_shearing(report, 199);
            assert_eq!(*report, report.without_state());
        }
    }
}

#[test]
fn a_member_that_skipped_to_a_snapshot_is_listed_with_the_ticks_that_it_checked() {
    let (mut rig, room) = (Rig::new(Flock::Sound, 1).unwrap(), pasture(2, 900, (0, 0)));
    let ada = join(&mut rig, machine("ada", &room), link(40));
    let bob = join(&mut rig, machine("bob", &room), link(40));
    run_to(&mut rig, 100);
    rig.break_link(bob);
    run_to(&mut rig, 460);
    assert!(roster(&rig, ada).members[1].left_after_start);
    rig.reconnect(bob);
    finish_healed(&mut rig, &[ada, bob], 900);
    let checked = Vec::from_iter(roster(&rig, ada).members.iter().map(|it| it.checked_ticks));
    assert!(checked == [900, stats(&rig, bob).checked_ticks] && checked[1] < 600, "{checked:?}");
}

#[test]
fn a_member_that_dies_or_plays_on_keeps_the_others_for_a_bounded_time() {
    for dies in [true, false] {
        let (mut rig, room) = (Rig::new(Flock::Sound, 2).unwrap(), pasture(2, 5000, (0, 0)));
        let ada = join(&mut rig, machine("ada", &room).stop_at(Tick(100)), link(40));
        let bob = join(&mut rig, machine("bob", &room), link(40));
        run_to(&mut rig, 100);
        let stopped = rig.now();
        if dies {
            rig.kill(bob);
        }
        finish(&mut rig, &[ada], 100);
        let expected = if dies { crate::limits::SILENCE_TIMEOUT } else { ROSTER_LINGER };
        assert!((rig.now() - stopped).abs_diff(expected) < ms(500));
        let bob = &roster(&rig, ada).members[1];
        assert_eq!((bob.present, bob.finished), (!dies, None));
    }
}

#[test]
fn a_member_that_loses_the_link_while_it_waits_for_the_others_has_finished() {
    let (mut rig, room) = (Rig::new(Flock::Sound, 3).unwrap(), pasture(2, 5000, (0, 0)));
    let ada = join(&mut rig, machine("ada", &room).stop_at(Tick(100)), link(40));
    join(&mut rig, machine("bob", &room), link(40));
    run_to(&mut rig, 200);
    assert_eq!(*rig[ada].predictor().status(), Status::Playing);
    rig.break_link(ada);
    finish(&mut rig, &[ada], 100);
}

#[test]
fn a_peers_text_is_cut_and_cleaned() {
    let (mut rig, room) = (Rig::new(Flock::Sound, 4).unwrap(), pasture(4, 100, (0, 0)));
    let ada = join(&mut rig, machine("ada", &room), link(0));
    let rogue = rig.add(machine("rogue", &room), link(0));
    edit_client_messages(&mut rig, rogue, |mut message| {
        if let ClientMessage::Introduce(machine) = &mut message {
            machine.label = "\x1b[2J".repeat(1000);
            machine.build.os = "a\nb\u{202e}c".to_owned();
            machine.build.id = "x".repeat(100_000);
        }
        vec![message]
    });
    rig.run_for(ms(300));
    let machine = roster(&rig, ada).members[1].machine.as_ref().unwrap();
    assert!(machine.label.len() <= MAX_LABEL_BYTES && machine.label.starts_with(" [2J [2J"));
    assert_eq!((machine.build.os.as_str(), machine.build.id.len()), ("a b c", 512));
}

#[test]
fn repeating_a_roster_message_or_sending_a_line_out_of_place_ends_the_connection() {
    let (mut rig, room) = (Rig::new(Flock::Sound, 5).unwrap(), pasture(4, 100, (0, 0)));
    join(&mut rig, player("host", &room), link(0));
    let chatty = rig.add(machine("chatty", &room), link(0));
    edit_client_messages(&mut rig, chatty, |message| vec![message.clone(), message]);
    assert_closed(&mut rig, chatty, CloseKind::Malformed, "roster twice");

    let misled = rig.add(machine("misled", &room), link(0));
    edit_relay_messages(&mut rig, misled, |mut message| {
        if let RelayMessage::Roster(update) = &mut message {
            update.lines[0].0 = 60_000;
        }
        vec![message]
    });
    assert_closed(&mut rig, misled, CloseKind::Malformed, "beyond the end");
}

#[test]
fn a_full_roster_forgets_those_who_left_first() {
    let (mut rig, room) = (Rig::new(Flock::Sound, 6).unwrap(), pasture(2, 100, (0, 0)));
    let ada = join(&mut rig, machine("ada", &room), link(0));
    for n in 0..MAX_ROSTER_MEMBERS {
        let visitor = join(&mut rig, player(&format!("v{n}"), &room).spectate(true), link(0));
        rig[visitor].predictor_mut().leave();
        rig.run_for(NEWCOMER_INTERVAL);
    }
    let attendance = attendance(&rig, ada);
    assert_eq!(attendance.len(), MAX_ROSTER_MEMBERS);
    assert_eq!(attendance[..3], [("ada", true), ("v127", false), ("v1", false)]);
}
