//! Links that fail at awkward moments.

use super::joust::{BOT_SPEED, JOUST, Joust, horse};
use super::*;
use crate::PlayerKey;

fn jousting(seed: u64) -> (Rig<Joust>, RoomRequest) {
    (Rig::new(JOUST, seed).unwrap(), RoomRequest::default().config::<Joust>(&100))
}

#[test]
fn a_lobby_whose_only_player_is_away_keeps_its_name_and_the_players() {
    let (mut rig, room) = jousting(1);
    let room = room.lobby(true);
    let ann = join(&mut rig, player("ann", &room), link(40));
    rig.break_link(ann);
    let namesake =
        Predictor::new(Arc::new(JOUST), PlayerKey::from_secret([9; 32]), player("ann", &room));
    let namesake = rig.add_predictor(namesake.unwrap(), link(40));
    assert_closed(&mut rig, namesake, CloseKind::NameTaken, "ann");
    let bob = join(&mut rig, player("bob", &room), link(40));
    assert_eq!(rig[bob].predictor().match_id(), rig[ann].predictor().match_id());
}

#[test]
fn a_config_sent_on_a_dead_link_arrives_on_the_next_and_a_result_is_announced_once() {
    let (mut rig, room) = jousting(2);
    let ann = join(&mut rig, player("ann", &room.lobby(true)), link(40));
    rig[ann].predictor_mut().set_ready(true);
    run_to(&mut rig, 150);
    rig[ann].set_tap(|_, _| Vec::new());
    rig[ann].predictor_mut().set_config(&300).unwrap();
    rig.run_for(ms(500));
    rig[ann].set_tap(|_, transmit| vec![transmit]);
    rig.reconnect(ann);
    rig.run_for(ms(1000));
    assert_eq!(rig[ann].predictor().lobby().unwrap().config, Some(300));
    let results =
        rig[ann].events().iter().filter(|event| matches!(event, ClientEvent::RoundEnded { .. }));
    assert_eq!(results.count(), 1);
}

#[test]
fn a_player_who_left_brings_its_own_loadout_to_a_later_round() {
    let (mut rig, room) = jousting(3);
    let room = room.stand_in_bots(true);
    let options = |name| player(name, &room).loadout::<Joust>(&horse(3));
    let [_, bob] = ["ann", "bob"].map(|name| join(&mut rig, options(name), link(40)));
    let loadout = |rig: &Rig<Joust>| rig.room().unwrap().simulation().loadout(Seat::new(1));
    run_to(&mut rig, 50);
    rig[bob].predictor_mut().leave();
    run_to(&mut rig, 110);
    assert_eq!(loadout(&rig), horse(BOT_SPEED));
    join(&mut rig, options("bob"), link(40));
    run_to(&mut rig, 180);
    assert_eq!(loadout(&rig), horse(3));
}

#[test]
fn a_link_lost_across_the_last_tick_does_not_lose_the_ending() {
    let (mut rig, room) = (race(4), room(2, 200).spectator_delay(ms(5000)));
    let [ann, bob] = ["ann", "bob"].map(|name| join(&mut rig, player(name, &room), link(40)));
    let fan = join(&mut rig, player("fan", &room).spectate(true), link(40));
    run_to(&mut rig, 190);
    rig.break_link(bob);
    finish(&mut rig, &[ann], 200);
    rig.reconnect(bob);
    finish_healed(&mut rig, &[bob], 200);
    rig.run_for(ms(2500));
    rig.break_link(fan);
    assert!(!rig.room().unwrap().is_abandoned(rig.now()));
    rig.reconnect(fan);
    finish_healed(&mut rig, &[fan], 200);
}

#[test]
fn a_spectator_who_brings_back_a_lost_lobby_does_not_lead_it() {
    let (mut rig, room) = jousting(5);
    let room = room.lobby(true);
    rig.set_room_options(RoomOptions::new([1; 16]).seat_reservation(ms(100)));
    let ann = join(&mut rig, player("ann", &room), link(40));
    let fan = join(&mut rig, player("fan", &room).spectate(true), link(40));
    let lost = rig.room().unwrap().match_id();
    [ann, fan].into_iter().for_each(|id| rig.break_link(id));
    rig.run_for(ms(200));
    for (id, leader) in [(fan, None), (ann, Some("ann"))] {
        rig.reconnect(id);
        rig.run_for(ms(500));
        let lobby = rig[fan].predictor().lobby().unwrap();
        assert_eq!(lobby.leader.as_ref().map(Name::as_str), leader);
    }
    assert_ne!(rig.room().unwrap().match_id(), lost);
}
