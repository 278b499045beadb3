//! Bots that fill seats and stand in.

use super::joust::{BOT_PAD, DUEL, JOUST, Joust};
use super::*;
use crate::limits::{SEAT_RESERVATION, STAND_IN_DELAY};

const BOT: Option<Pad> = Some(BOT_PAD);
const PERSON: Option<Pad> = Some(Pad { x: 0, y: 0, aim: 0, fire: false });

fn person(rig: &mut Rig<Joust>, name: &str, room: &RoomRequest) -> ClientId {
    let id = join(rig, player(name, room), link(40));
    rig[id].set_inputs(|_, _| Pad::default());
    id
}

/// Who plays seat 1 over the next ticks, without repeats.
fn turns(rig: &mut Rig<Joust>, ticks: u64) -> Vec<Option<Pad>> {
    let mut turns: Vec<_> = (0..ticks)
        .map(|_| {
            run_to(rig, closed(rig) + 1);
            rig.room().unwrap().simulation().inputs().seats()[1]
        })
        .collect();
    turns.dedup();
    turns
}

#[test]
fn bots_fill_empty_seats_and_give_way_without_a_gap() {
    let (mut rig, room) = (Rig::new(JOUST, 1).unwrap(), room(3, 400).fill_with_bots(true));
    let ada = person(&mut rig, "ada", &room);
    assert_eq!(turns(&mut rig, 60), [BOT]);
    assert_eq!(rig.room().unwrap().summary(rig.now(), &Name::default_room()).free_seats, 2);
    let bob = person(&mut rig, "bob", &room);
    assert_eq!(turns(&mut rig, 60), [BOT, PERSON]);
    rig[bob].predictor_mut().leave();
    assert_eq!(turns(&mut rig, 60), [PERSON, BOT]);
    finish(&mut rig, &[ada], 400);
}

#[test]
fn a_bot_stands_in_until_the_player_or_a_newcomer_plays() {
    let (mut rig, room) = (Rig::new(JOUST, 2).unwrap(), room(2, 900).stand_in_bots(true));
    let [ada, bob] = ["ada", "bob"].map(|name| person(&mut rig, name, &room));
    run_to(&mut rig, 60);
    rig[bob].set_conditions(cut_link());
    assert_eq!(turns(&mut rig, STAND_IN_DELAY.as_secs() * 60 - 5), [PERSON]);
    assert_eq!(turns(&mut rig, 30), [PERSON, BOT], "long before the link times out");
    rig[bob].set_conditions(link(40));
    assert_eq!(turns(&mut rig, 90), [BOT, PERSON]);

    rig.break_link(bob);
    assert_eq!(turns(&mut rig, 60), [BOT]);
    let seat = &rig[ada].predictor().lobby().unwrap().seats[1];
    assert!(seat.is_bot && seat.name.is_some() && !seat.is_connected);
    rig.reconnect(bob);
    assert_eq!(turns(&mut rig, 60), [BOT, PERSON]);
    rig[bob].predictor_mut().leave();
    assert_eq!(turns(&mut rig, 30), [PERSON, BOT]);
    let cy = person(&mut rig, "cy", &room);
    assert_eq!(turns(&mut rig, 60), [BOT, PERSON]);
    finish(&mut rig, &[ada, cy], 900);
}

#[test]
fn a_room_with_only_bots_left_is_abandoned() {
    let room = RoomRequest::default().fill_with_bots(true).stand_in_bots(true);
    let mut rig = Rig::new(JOUST, 3).unwrap();
    let ada = person(&mut rig, "ada", &room);
    run_to(&mut rig, 60);
    rig.break_link(ada);
    let room = rig.room().unwrap();
    assert!(!room.is_abandoned(rig.now()) && room.is_abandoned(rig.now() + SEAT_RESERVATION));
}

#[test]
fn a_stand_in_counts_towards_the_players_that_a_rematch_needs() {
    for (stands_in, rounds) in [(true, 2), (false, 1)] {
        let room =
            RoomRequest::default().lobby(true).stand_in_bots(stands_in).config::<Joust>(&100);
        let mut rig = Rig::new(DUEL, 4).unwrap();
        let [ada, bob] = ["ada", "bob"].map(|name| join(&mut rig, player(name, &room), link(40)));
        [ada, bob].into_iter().for_each(|id| rig[id].predictor_mut().set_ready(true));
        run_to(&mut rig, 50);
        rig.break_link(bob);
        run_to(&mut rig, 130);
        rig[ada].predictor_mut().set_ready(true);
        run_to(&mut rig, 190);
        assert_eq!(rig[ada].predictor().lobby().unwrap().round, rounds);
    }
}
