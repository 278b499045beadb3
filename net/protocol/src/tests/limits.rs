//! The limits in `RoomOptions`, and the largest room.

use super::joust::{JOUST, Joust};
use super::*;
use crate::limits::SILENCE_TIMEOUT;
use crate::wire::{self, Choices, ClientMessage};

fn limited(options: impl FnOnce(RoomOptions) -> RoomOptions) -> Rig<Race> {
    let mut rig = race(1);
    rig.set_room_options(options(RoomOptions::new([1; 16])));
    rig
}

/// Makes the client send `message` with each of its datagrams.
fn nag(rig: &mut Rig<Race>, id: ClientId, message: ClientMessage) {
    rig[id].set_tap(move |direction, transmit| match (direction, &transmit) {
        (Direction::Up, Transmit::Datagram(bytes)) => {
            vec![Transmit::Message(wire::tagged(tag_of(bytes), &message)), transmit]
        }
        (Direction::Down, Transmit::Message(_)) => Vec::new(),
        _ => vec![transmit],
    });
}

#[test]
fn a_flood_of_datagrams_ends_its_own_connection() {
    let mut rig = limited(|options| options.max_inputs_per_second(500));
    let [calm, flood] = fill(&mut rig, 300, link(40));
    run_to(&mut rig, 60);
    rig[flood].set_tap(|direction, transmit| {
        vec![transmit; if direction == Direction::Up { 100 } else { 1 }]
    });
    assert_closed(&mut rig, flood, CloseKind::TooFast, "500 datagrams and messages a second");
    assert!(closed(&rig) < 120);
    finish(&mut rig, &[calm], 300);
}

#[test]
fn an_honest_client_is_never_too_fast_even_after_a_long_stall() {
    for tick_rate in [10, 60, 500] {
        let mut rig = Rig::new(Race { tick_rate, ..RACE }, 2).unwrap();
        rig.set_room_options(RoomOptions::new([1; 16]).max_inputs_per_second(1));
        let last_tick = u64::from(tick_rate) * 14;
        let ids = fill::<2>(&mut rig, last_tick, link(40));
        run_to(&mut rig, tick_rate.into());
        rig.pause_relay(SILENCE_TIMEOUT - ms(500));
        finish_healed(&mut rig, &ids, last_tick);
    }
}

#[test]
fn too_many_snapshot_requests_or_lobby_messages_end_the_connection() {
    let request = ClientMessage::SnapshotRequest { mismatch: None, not_after: None };
    let choice = ClientMessage::Choose(Box::<Choices>::default());
    for (message, text) in
        [(request, "5 snapshot requests a minute"), (choice, "20 lobby messages a second")]
    {
        let mut rig = limited(|options| options.max_snapshots_per_minute(5));
        let [calm, nagger] = fill(&mut rig, 600, link(40));
        nag(&mut rig, nagger, message);
        assert_closed(&mut rig, nagger, CloseKind::TooFast, text);
        finish(&mut rig, &[calm], 600);
    }
}

#[test]
fn a_player_who_keeps_changing_its_mind_is_not_too_fast() {
    let mut rig = race(3);
    let [fickle, other] = ["fickle", "other"]
        .map(|name| join(&mut rig, player(name, &room(2, 9).lobby(true)), link(40)));
    for step in 0..6001 {
        rig[fickle].predictor_mut().set_ready(step % 2 == 0);
        rig.run_for(ms(5));
    }
    rig[other].predictor_mut().set_ready(true);
    finish(&mut rig, &[fickle, other], 9);
}

#[test]
fn a_seat_is_kept_for_as_long_as_the_relay_says() {
    let mut rig = limited(|options| options.seat_reservation(ms(2000)));
    let [stays, fails] = fill(&mut rig, 400, link(40));
    run_to(&mut rig, 30);
    rig.break_link(fails);
    let early = join(&mut rig, player("early", &room(2, 400)), link(40));
    assert_closed(&mut rig, early, CloseKind::RoomFull, "1 kept");
    rig.run_for(ms(2000));
    assert_eq!(rig[stays].predictor().lobby().unwrap().seats[1].name, None);
    let next = join(&mut rig, player("next", &room(2, 400)), link(40));
    finish(&mut rig, &[stays, next], 400);
}

#[test]
fn a_room_that_never_starts_or_sits_on_its_results_is_closed() {
    for (is_ready, text) in
        [(false, "its match did not start in 5s"), (true, "a rematch did not start in 5s")]
    {
        let mut rig = Rig::new(JOUST, 4).unwrap();
        rig.set_room_options(RoomOptions::new([1; 16]).idle_limit(ms(5000)));
        let room = RoomRequest::default().lobby(true).config::<Joust>(&600);
        let id = join(&mut rig, player("ada", &room), link(40));
        rig[id].predictor_mut().set_ready(is_ready);
        assert_closed(&mut rig, id, CloseKind::Idle, text);
        assert_eq!(rig.now().as_secs(), if is_ready { 15 } else { 5 });
        assert!(rig.room().unwrap().is_abandoned(rig.now()));
    }
}

#[test]
fn sixty_four_players_end_on_one_crc() {
    let (mut rig, room) = (race(5), room(64, 180));
    let ids: Vec<_> =
        (0..64).map(|index| rig.add(player(&format!("p{index}"), &room), link(30))).collect();
    (0..).zip(&ids).for_each(|(seed, &id)| rig[id].set_inputs(casual(seed)));
    finish(&mut rig, &ids, 180);
    assert_undisturbed(&rig, &ids);
    assert_eq!(rig.room().unwrap().stats().inputs, 64 * 180);
    assert!(rig[ids[0]].predictor().lobby().unwrap().seats.iter().all(|seat| seat.name.is_some()));
}

#[test]
fn a_client_that_has_played_enters_no_other_match() {
    let mut rig = limited(|options| options.seat_reservation(ms(100)));
    let [ada, bob] = fill(&mut rig, 600, link(40));
    run_to(&mut rig, 30);
    [ada, bob].into_iter().for_each(|id| rig.break_link(id));
    rig.run_for(ms(200));
    join(&mut rig, player("stranger", &room(2, 600)), link(40));
    rig.reconnect(ada);
    assert_closed(&mut rig, ada, CloseKind::NoSuchRoom, "is gone");
}

#[test]
fn a_spectator_does_not_keep_a_match_without_players_going() {
    for (bots, seconds) in [(1, 12), (2, 20)] {
        let mut rig =
            limited(|options| options.seat_reservation(ms(12_000)).idle_limit(ms(20_000)));
        let room = RoomRequest::default().bots(bots);
        let ada = (bots == 1).then(|| join(&mut rig, player("ada", &room), link(40)));
        let fan = join(&mut rig, player("fan", &room).spectate(true), link(40));
        if let Some(ada) = ada {
            rig.run_for(ms(25_000));
            rig[ada].predictor_mut().leave();
        }
        let deserted = rig.now();
        assert_closed(
            &mut rig,
            fan,
            CloseKind::Idle,
            &format!("no player was connected for {seconds}s"),
        );
        assert!((rig.now() - deserted).abs_diff(Duration::from_secs(seconds)) < ms(200));
        assert!(rig.room().unwrap().is_abandoned(rig.now()));
    }
}
