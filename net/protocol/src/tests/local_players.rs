//! Several seats on one connection.

use std::cell::Cell;
use std::rc::Rc;

use retick::replay::{RecorderOptions, Replay};

use super::games::{Book, Page};
use super::host::Host;
use super::joust::{BOT_PAD, JOUST, Joust, TOP_SPEED, horse, lists};
use super::*;
use crate::limits::{MAX_LOCAL_PLAYERS, MAX_NAME_BYTES};

fn party(name: &str, room: &RoomRequest, players: u8) -> ClientOptions {
    player(name, room).local_players(players)
}

fn seats<G: Game>(rig: &Rig<G>, id: ClientId) -> Vec<u8> {
    rig[id].predictor().seats().iter().map(|seat| seat.number()).collect()
}

fn free_seats<G: Game>(rig: &Rig<G>) -> u8 {
    rig.room().unwrap().summary(rig.now(), &Name::default_room()).free_seats
}

#[test]
fn each_seats_presses_arrive_once_and_in_that_seat_on_a_bad_link() {
    const TICKS: u64 = 1200;
    let (mut rig, room) = (race(1), room(4, TICKS));
    rig.record(RecorderOptions::default());
    let ids = ["ada", "bob"].map(|name| join(&mut rig, party(name, &room, 2), bad_link()));
    assert_eq!(ids.map(|id| seats(&rig, id)), [[0, 1], [2, 3]]);
    // Every input is a press that bears its seat and its number.
    let read: Rc<[Cell<u64>; 4]> = Rc::default();
    for id in ids {
        let read = read.clone();
        rig[id].set_inputs(move |_, seat| {
            let number = read[seat.index()].replace(read[seat.index()].get() + 1);
            Pad { x: seat.number() as i8, y: (number >> 8) as i8, aim: number as u8, fire: true }
        });
    }
    finish(&mut rig, &ids, TICKS);

    let replay = Replay::from_bytes(rig.replay()).unwrap();
    for id in ids {
        let mut arrived = 0;
        for seat in seats(&rig, id) {
            let pads = (1..=TICKS).map(|tick| {
                replay.inputs::<Race>(Tick(tick)).unwrap().seats()[usize::from(seat)].unwrap()
            });
            let presses: Vec<_> = pads.filter(|pad| pad.fire).collect();
            assert!(presses.iter().all(|pad| pad.x == seat as i8));
            assert!(presses.is_sorted_by(|a, b| (a.y, a.aim) < (b.y, b.aim)));
            arrived += presses.len() as u64;
        }
        let ClientStats { late_inputs, inputs_sent, .. } = stats(&rig, id);
        assert_eq!(arrived + late_inputs, 2 * TICKS);
        assert!(late_inputs < 24 && inputs_sent >= arrived, "{late_inputs} of {inputs_sent}");
    }
}

#[test]
fn no_local_seat_is_ever_guessed() {
    let mut rig = race(2);
    let id =
        join(&mut rig, party("ada", &room(MAX_LOCAL_PLAYERS, 300), MAX_LOCAL_PLAYERS), link(150));
    finish(&mut rig, &[id], 300);
    let stats = stats(&rig, id);
    assert_eq!((stats.rollbacks, stats.inputs_sent), (0, 300 * u64::from(MAX_LOCAL_PLAYERS)));
}

#[test]
fn inputs_too_long_for_a_datagram_arrive_for_every_seat() {
    let mut rig = Rig::new(Book, 3).unwrap();
    let id = join(&mut rig, party("ada", &room(3, 100), 3), link(60));
    let mut rng = Rng::new(3);
    rig[id].set_inputs(move |_, _| Page {
        text: (0..900).map(|_| rng.next_u32() as u8).collect(),
        ..Page::default()
    });
    finish(&mut rig, &[id], 100);
    assert_undisturbed(&rig, &[id]);
    assert_eq!(stats(&rig, id).rollbacks, 0);
}

#[test]
fn seats_are_kept_stood_in_for_and_returned_to_together() {
    let (mut rig, room) = (Rig::new(JOUST, 4).unwrap(), room(3, 900).stand_in_bots(true));
    let [cy, ada] = [("cy", 1), ("ada", 2)].map(|(name, players)| {
        let id = join(&mut rig, party(name, &room, players), link(40));
        rig[id].set_inputs(|_, seat| Pad { aim: seat.number(), ..Pad::default() });
        id
    });
    let later = |rig: &mut Rig<Joust>| {
        rig.run_for(ms(2000));
        rig.room().unwrap().simulation().inputs().seats()[1..].to_vec()
    };
    let people = [1, 2].map(|aim| Some(Pad { aim, ..Pad::default() }));
    assert_eq!(later(&mut rig), people);

    rig[ada].set_conditions(cut_link());
    assert_eq!(later(&mut rig), [Some(BOT_PAD); 2]);
    rig[ada].set_conditions(link(40));
    assert_eq!(later(&mut rig), people);
    let late = rig.room().unwrap().peers().last().unwrap().late_inputs;
    assert_eq!([late, stats(&rig, ada).late_inputs], [120; 2], "a second's worth for each seat");

    rig.break_link(ada);
    assert_eq!((later(&mut rig), free_seats(&rig)), (vec![Some(BOT_PAD); 2], 0));
    rig.reconnect(ada);
    assert_eq!((later(&mut rig), seats(&rig, ada)), (people.to_vec(), vec![1, 2]));
    rig[ada].predictor_mut().leave();
    assert_eq!((later(&mut rig), free_seats(&rig)), (vec![Some(BOT_PAD); 2], 2));
    finish(&mut rig, &[cy], 900);
}

#[test]
fn a_restarted_relay_gives_each_local_player_its_seat_back() {
    let room = room(4, 300).lobby(true);
    let mut host = Host::new(RACE, [party("ada", &room, 1), party("bob", &room, 2)]);
    host.run_for(ms(200));
    // Bob comes back with a third player, who gets the seat before the other two.
    host.clients[0].predictor.leave();
    host.run_for(ms(200));
    let key = Rig::<Race>::key_of(&Name::new("bob").unwrap());
    host.clients[1].predictor =
        Predictor::new(Arc::new(RACE), key, party("bob", &room, 3)).unwrap();
    host.connect(1);
    host.run_for(ms(200));
    host.connect(0);
    host.run_for(ms(200));
    host.clients.iter_mut().for_each(|guest| guest.predictor.set_ready(true));
    host.run_until(|host| host.closed() >= 100);

    host.restart().unwrap();
    host.connect_all();
    host.finish();
    assert_eq!(host.clients[0].predictor.seats(), [Seat::new(3)]);
    assert_eq!(host.clients[1].predictor.seats(), [1, 2, 0].map(Seat::new));
    assert_eq!(host.clients[1].loaded.last(), Some(&SnapshotCause::Resumed));
    assert_eq!(host.clients[1].predictor.stats().late_inputs, 0);
}

#[test]
fn a_client_gets_all_its_seats_or_none() {
    let (mut rig, room) = (race(5), room(4, 300).bots(1));
    let refusals = [
        (4, CloseKind::BadRequest, "4 local players and 1 bots do not fit in 4 seats"),
        (0, CloseKind::Malformed, "1 to 8 local players, not 0"),
        (MAX_LOCAL_PLAYERS + 1, CloseKind::Malformed, "1 to 8 local players, not 9"),
    ];
    for (players, kind, text) in refusals {
        let id = rig.add(party("ada", &room, players), link(40));
        assert_closed(&mut rig, id, kind, text);
    }
    join(&mut rig, party("ada", &room, 2), link(40));
    let bob = rig.add(party("bob", &room, 2), link(40));
    assert_closed(&mut rig, bob, CloseKind::RoomFull, "has a seat for 1 of 2 local players");
    let summary = rig.room().unwrap().summary(rig.now(), &Name::default_room());
    assert_eq!((summary.players, summary.free_seats, summary.spectators), (2, 1, 0));

    let ada = join(&mut rig, party("ada", &room, 1), link(40));
    let bob = join(&mut rig, party("bob", &room, 2), link(40));
    assert_eq!((seats(&rig, ada), seats(&rig, bob)), (vec![0], vec![1, 2]), "ada gave one up");
    finish(&mut rig, &[ada, bob], 300);
}

#[test]
fn an_input_for_a_seat_of_another_client_ends_the_senders_connection() {
    let (mut rig, room) = (race(6), room(4, 200));
    let [ada, bob] = ["ada", "bob"].map(|name| join(&mut rig, party(name, &room, 2), link(40)));
    rig[bob].set_inputs(idle);
    run_to(&mut rig, 50);
    edit_uplink(&mut rig, ada, |datagram| {
        datagram.runs.iter_mut().skip(1).for_each(|run| run.seat = Seat::new(2));
        true
    });
    assert_eq!(watch_seat(&mut rig, 2, 100), [Some(Pad::default()); 50]);
    assert_closed(&mut rig, ada, CloseKind::Malformed, "another player's seat");
    finish(&mut rig, &[bob], 200);
}

#[test]
fn local_players_have_their_own_names_and_loadouts_and_one_readiness() {
    let (mut rig, room) = (Rig::new(JOUST, 7).unwrap(), room(5, 100).lobby(true));
    let long = "é".repeat(MAX_NAME_BYTES / 2);
    let ada = party("ada", &room, 2).loadout::<Joust>(&horse(1));
    let ids = [ada.loadout_for::<Joust>(1, &horse(200)), party("ada (2)", &room, 1)]
        .map(|options| join(&mut rig, options, link(40)));
    let last = join(&mut rig, party(&long, &room, 2), link(40));
    let predictor = rig[last].predictor_mut();
    predictor.set_loadout_for(1, &horse(5)).unwrap();
    let error = predictor.set_loadout_for(2, &horse(5)).unwrap_err().to_string();
    assert_eq!(error, "there is no local player 2: this client has 2, counted from 0");
    ids.into_iter().for_each(|id| rig[id].predictor_mut().set_ready(true));
    rig.run_for(ms(1000));

    let lobby = rig[last].predictor().lobby().unwrap();
    let names = lobby.seats.iter().map(|seat| seat.name.as_ref().unwrap().as_str());
    let shortened = format!("{} (2)", &long[..60]);
    assert_eq!(names.collect::<Vec<_>>(), ["ada", "ada (3)", "ada (2)", &long, &shortened]);
    assert!(lobby.seats.iter().map(|seat| seat.is_ready).eq([true, true, true, false, false]));
    rig[last].predictor_mut().set_ready(true);
    finish(&mut rig, &[ids[0], ids[1], last], 100);
    let simulation = rig[last].predictor().simulation().unwrap();
    assert_eq!(lists(simulation).first_speeds, [1, TOP_SPEED, 0, 0, 5]);
}
