//! Spectators who are kept behind the match.

use std::cell::Cell;
use std::rc::Rc;

use super::*;
use crate::admission::RoomPhase;

const DELAY_TICKS: u64 = 300;

fn delayed(rules: &Rules, last_tick: u64) -> RoomRequest {
    room(2, last_tick).config::<Race>(rules).spectator_delay(ms(5000))
}

/// Runs to the match's last tick, and demands all the way that the spectator has nothing newer.
fn keep_behind(rig: &mut Rig<Race>, fan: ClientId, last_tick: u64) {
    let newest = Rc::new(Cell::new(0));
    let sent = newest.clone();
    edit_downlink(rig, fan, move |datagram| {
        assert!(datagram.ticks.early.iter().all(Vec::is_empty));
        sent.set(datagram.ticks.closed.0);
        true
    });
    rig.run_until(PATIENCE, |rig| {
        let predictor = rig[fan].predictor();
        let result = predictor.lobby().and_then(|lobby| Some(lobby.result.as_ref()?.tick.0));
        let known = newest.get().max(head(rig, fan)).max(result.unwrap_or(0));
        assert!(known <= closed(rig).saturating_sub(DELAY_TICKS), "{known} at {}", closed(rig));
        closed(rig) == last_tick
    })
    .unwrap();
}

#[test]
fn a_spectator_stays_behind_and_still_sees_every_tick_and_the_end() {
    let (mut rig, room) = (race(1), delayed(&Rules { round_ticks: 400, ..Rules::default() }, 900));
    let fan = join(&mut rig, player("fan", &room).spectate(true), link(40));
    let ids = fill::<2>(&mut rig, 900, link(40));
    keep_behind(&mut rig, fan, 900);
    assert!(head(&rig, fan) > 900 - DELAY_TICKS - 10);
    assert_eq!(rig[fan].predictor().lobby().unwrap().result.as_ref().unwrap().round, 1);
    assert_eq!(
        rig.room().unwrap().summary(rig.now(), &Name::default_room()).phase,
        RoomPhase::Playing
    );
    finish(&mut rig, &ids, 900);
    let ended = rig.now();

    let late = join(&mut rig, player("late", &room).spectate(true), link(40));
    assert!(head(&rig, late) < 650);
    finish(&mut rig, &[fan, late], 900);
    assert!(rig.now() - ended > ms(4800));
    assert_eq!(stats(&rig, fan).stalled_ticks, 0);
}

#[test]
fn snapshots_and_inquiries_are_as_old_as_the_delay() {
    let (mut rig, room) =
        (race(2), delayed(&Rules { fault: (250, 250), ..Rules::default() }, 1500));
    let ids = ["ada", "bob"].map(|name| join(&mut rig, player(name, &room), link(40)));
    run_to(&mut rig, 400);
    let faulty = Race { build: Build::Faulty, ..RACE };
    let fan = join_with(&mut rig, faulty, player("fan", &room).spectate(true), link(40));
    assert!((100..120).contains(&head(&rig, fan)));
    keep_behind(&mut rig, fan, 700);
    let wakes = rig.now() + ms(6000);
    rig[fan].sleep_until(wakes);
    keep_behind(&mut rig, fan, 1500);
    finish_healed(&mut rig, &[ids[0], ids[1], fan], 1500);
    let causes = [SnapshotCause::Joined, SnapshotCause::Healed, SnapshotCause::FellBehind];
    assert_eq!(snapshots(&rig, fan), causes);
    let is_report = |event: &ClientEvent<_>| matches!(event, ClientEvent::Report(report) if report.tick == Tick(250) && !report.findings.is_empty());
    assert!(rig[fan].events().iter().any(is_report));
}

#[test]
fn the_relay_can_insist_on_a_delay_of_minutes() {
    let mut rig = race(3);
    rig.set_room_options(RoomOptions::new([1; 16]).min_spectator_delay(Duration::from_secs(120)));
    let ids = fill::<2>(&mut rig, 300, link(40));
    let fan = join(&mut rig, player("fan", &room(2, 300)).spectate(true).roster("tv"), link(40));
    finish(&mut rig, &ids, 300);
    rig.run_for(Duration::from_secs(110));
    let predictor = rig[fan].predictor();
    assert!(matches!(predictor.status(), Status::Waiting { .. }) && head(&rig, fan) == 0);
    assert!(predictor.roster().unwrap().members.iter().all(|member| member.finished.is_none()));
    finish(&mut rig, &[fan], 300);
}
