//! Loadouts, readiness, leading, results and rematches.

use super::joust::{BOT_SPEED, Horse, JOUST, Joust, TOP_SPEED, horse, lists};
use super::*;
use crate::Lobby;
use crate::admission::RoomPhase;
use crate::limits::MAX_LOADOUT_BYTES;
use crate::output::round_number;

fn lobby_of(seats: u8, round_ticks: u64) -> RoomRequest {
    RoomRequest::default().seats(seats).lobby(true).config::<Joust>(&round_ticks)
}

fn rider(rig: &mut Rig<Joust>, name: &str, room: &RoomRequest, speed: u8) -> ClientId {
    join(rig, player(name, room).loadout::<Joust>(&horse(speed)), link(40))
}

/// What the client sees once everything has had time to arrive.
fn seen(rig: &mut Rig<Joust>, id: ClientId) -> Lobby<u64, Horse> {
    rig.run_for(ms(500));
    rig[id].predictor().lobby().unwrap().clone()
}

fn await_phase(rig: &mut Rig<Joust>, id: ClientId, phase: RoomPhase, round: u32) {
    let is_there = |lobby: &Lobby<_, _>| (lobby.phase, lobby.round) == (phase, round);
    rig.run_until(PATIENCE, |rig| rig[id].predictor().lobby().is_some_and(is_there)).unwrap();
}

fn ready(rig: &mut Rig<Joust>, ids: &[ClientId]) {
    ids.iter().for_each(|&id| rig[id].predictor_mut().set_ready(true));
}

fn set_up(rig: &Rig<Joust>) -> (u32, u64, Vec<u8>) {
    let simulation = rig.room().unwrap().simulation();
    (
        round_number(simulation),
        lists(simulation).round_ticks,
        lists(simulation).first_speeds.clone(),
    )
}

#[test]
fn a_match_starts_when_all_are_ready_and_a_rematch_takes_the_new_choices() {
    let (mut rig, room) = (Rig::new(JOUST, 1).unwrap(), lobby_of(3, 200).last_tick(Tick(900)));
    let [ada, bob] =
        [("ada", 200), ("bob", 2)].map(|(name, speed)| rider(&mut rig, name, &room, speed));
    let fan = join(&mut rig, player("fan", &room).spectate(true), link(40));
    ready(&mut rig, &[ada, fan]);
    rig.run_for(ms(5000));
    let lobby = seen(&mut rig, fan);
    let lines = lobby
        .seats
        .iter()
        .map(|s| (s.name.as_ref().map(Name::as_str), s.is_ready, s.loadout.clone()));
    let expected = [
        (Some("ada"), true, Some(horse(TOP_SPEED))),
        (Some("bob"), false, Some(horse(2))),
        (None, false, None),
    ];
    assert_eq!(lines.collect::<Vec<_>>(), expected);
    assert_eq!(
        (lobby.phase, lobby.config, lobby.spectators[0].as_str()),
        (RoomPhase::Lobby, Some(200), "fan")
    );

    ready(&mut rig, &[bob]);
    run_to(&mut rig, 10);
    assert_eq!(set_up(&rig), (1, 200, vec![TOP_SPEED, 2, 0]));
    rig[bob].predictor_mut().set_loadout(&horse(5)).unwrap();
    await_phase(&mut rig, bob, RoomPhase::Results, 1);
    assert_eq!(
        rig.room().unwrap().simulation().loadout(Seat::new(1)),
        horse(2),
        "not in mid-round"
    );
    let summary = rig.room().unwrap().summary(rig.now(), &Name::default_room());
    assert_eq!(
        (summary.phase, summary.players, summary.free_seats, summary.spectators),
        (RoomPhase::Results, 2, 1, 1)
    );

    let late = rider(&mut rig, "late", &room, 4);
    let result = seen(&mut rig, late).result.unwrap();
    assert_eq!((result.round, result.tick, &*result.text), (1, Tick(200), "200"));
    rig[ada].predictor_mut().set_config(&1).unwrap();
    ready(&mut rig, &[ada, late]);
    rig.run_for(ms(2000));
    assert_eq!(set_up(&rig).0, 1, "readiness is for one round");
    ready(&mut rig, &[bob]);
    await_phase(&mut rig, fan, RoomPhase::Results, 2);
    assert_eq!(set_up(&rig), (2, 60, vec![TOP_SPEED, 5, 4]));
    finish(&mut rig, &[ada, bob, fan, late], 900);
}

#[test]
fn only_the_leader_changes_the_config_or_starts_early_and_the_lead_is_passed_on() {
    let (mut rig, room) = (Rig::new(JOUST, 2).unwrap(), lobby_of(4, 200).last_tick(Tick(100)));
    let [ada, bob, cy] = ["ada", "bob", "cy"].map(|name| rider(&mut rig, name, &room, 1));
    rig[bob].predictor_mut().set_config(&300).unwrap();
    rig[bob].predictor_mut().start_now();
    let lobby = seen(&mut rig, cy);
    assert_eq!(
        (lobby.leader.unwrap().as_str(), lobby.config, lobby.phase),
        ("ada", Some(200), RoomPhase::Lobby)
    );

    rig[ada].predictor_mut().leave();
    let lobby = seen(&mut rig, cy);
    assert_eq!((lobby.leader.unwrap().as_str(), lobby.phase), ("bob", RoomPhase::Lobby));
    rig[bob].predictor_mut().set_config(&400).unwrap();
    rig[bob].predictor_mut().start_now();
    run_to(&mut rig, 10);
    assert_eq!(set_up(&rig), (1, 400, vec![BOT_SPEED, 1, 1, BOT_SPEED]));
    assert!(seen(&mut rig, cy).seats.iter().map(|seat| seat.is_bot).eq([true, false, false, true]));
    finish(&mut rig, &[bob, cy], 100);
}

#[test]
fn a_player_who_comes_back_keeps_its_loadout_and_readiness() {
    let (mut rig, room) = (Rig::new(JOUST, 3).unwrap(), lobby_of(2, 200));
    let [ada, bob] = ["ada", "bob"].map(|name| rider(&mut rig, name, &room, 1));
    rig[bob].predictor_mut().set_loadout(&horse(6)).unwrap();
    ready(&mut rig, &[bob]);
    rig.run_for(ms(500));
    rig.break_link(bob);
    assert!(!seen(&mut rig, ada).seats[1].is_connected);
    let restarted = rider(&mut rig, "bob", &room, 1);
    let seat = seen(&mut rig, restarted).seats.remove(1);
    assert_eq!((seat.is_connected, seat.is_ready, seat.loadout), (true, true, Some(horse(6))));

    rig[restarted].predictor_mut().set_ready(false);
    rig.run_for(ms(500));
    rig.break_link(ada);
    ready(&mut rig, &[ada]);
    rig.reconnect(ada);
    assert!(seen(&mut rig, restarted).seats[0].is_ready, "it was chosen without a link");
}

#[test]
fn a_room_without_a_lobby_has_names_and_gives_a_late_joiner_its_own_loadout() {
    let (mut rig, room) = (Rig::new(JOUST, 4).unwrap(), room(3, 400).bots(1));
    let [ada, bob] =
        [("ada", 1), ("bob", 2)].map(|(name, speed)| rider(&mut rig, name, &room, speed));
    run_to(&mut rig, 50);
    assert_eq!(set_up(&rig), (1, 10_000, vec![1, 2, BOT_SPEED]));
    rig[bob].predictor_mut().leave();
    rig.run_for(ms(200));
    let cy = rider(&mut rig, "cy", &room, 3);
    rig.run_until(PATIENCE, |rig| rig.room().unwrap().simulation().inputs().seats()[1].is_some())
        .unwrap();
    assert_eq!(rig.room().unwrap().simulation().loadout(Seat::new(1)), horse(3));
    let lobby = seen(&mut rig, ada);
    assert_eq!((lobby.seats[1].name.as_ref().unwrap().as_str(), &lobby.leader), ("cy", &None));
    finish(&mut rig, &[ada, cy], 400);
}

#[test]
fn a_loadout_that_is_too_long_is_refused_at_either_end() {
    let (mut rig, room) = (Rig::new(JOUST, 5).unwrap(), lobby_of(2, 200));
    let long = Horse { speed: 1, motto: "x".repeat(MAX_LOADOUT_BYTES) };
    let ada = rider(&mut rig, "ada", &room, 1);
    let error = rig[ada].predictor_mut().set_loadout(&long).unwrap_err();
    assert_eq!(error.to_string(), "the loadout has 261 bytes, over the 256 allowed");
    let bob = join(&mut rig, player("bob", &room).loadout::<Joust>(&long), link(40));
    assert_closed(&mut rig, bob, CloseKind::Malformed, "the loadout is too long");
    assert_eq!(seen(&mut rig, ada).seats[1].name, None);
}

#[test]
fn whoever_is_back_first_creates_a_lost_lobby_as_it_was() {
    let mut rig = Rig::new(JOUST, 6).unwrap();
    rig.set_room_options(RoomOptions::new([1; 16]).seat_reservation(ms(100)));
    let ada = rider(&mut rig, "ada", &lobby_of(3, 200), 1);
    let bob = rider(&mut rig, "bob", &RoomRequest::default(), 2);
    rig[ada].predictor_mut().set_config(&300).unwrap();
    ready(&mut rig, &[bob]);
    rig.run_for(ms(500));
    let lost = rig.room().unwrap().match_id();
    [ada, bob].into_iter().for_each(|id| rig.break_link(id));
    rig.run_for(ms(200));
    rig.reconnect(bob);
    run_to(&mut rig, 10);
    assert_ne!(rig.room().unwrap().match_id(), lost);
    assert_eq!(set_up(&rig), (1, 300, vec![2, 0, 0]));
}
