//! Lobbies, stand-ins and delayed spectators, through the relay.

use std::time::Duration;

use retick::Tick;
use retick_protocol::Status;
use retick_protocol::admission::RoomPhase;

use super::bench::{Bench, client, room};
use super::game::{Crash, Tally};

fn listed(bench: &mut Bench) -> Vec<(RoomPhase, u8)> {
    bench.enquire().rooms.iter().map(|room| (room.phase, room.players)).collect()
}

#[test]
fn a_lobby_waits_until_everyone_is_ready() {
    let mut bench = Bench::new();
    let players = ["ann", "bob"].map(|name| bench.admits(name, room("red").lobby(true)));
    for player in players {
        bench.run_for(Duration::from_secs(5));
        assert_eq!(listed(&mut bench), [(RoomPhase::Lobby, 2)]);
        bench.players[player].predictor.set_ready(true);
    }
    bench.run_until(|bench| bench.metric("ticks_total") > 0.0);
    assert_eq!(listed(&mut bench), [(RoomPhase::Playing, 2)]);
}

#[test]
fn the_relays_bot_stands_in_once_a_player_has_left() {
    let mut bench = Bench::new();
    // This bot gives itself away by panicking.
    bench.admits("ann", room("red").stand_in_bots(true).config::<Tally>(&Crash::InBot));
    let bob = bench.admits("bob", room("red"));
    bench.run_for(Duration::from_secs(1));
    assert!(bench.metric("ticks_total") > 0.0 && bench.metric("panics_total") == 0.0);
    bench.players[bob].predictor.leave();
    bench.run_for(Duration::from_secs(1));
    bench.assert_logged(&["the game panicked", "planted in a bot"]);
}

#[test]
fn the_list_shows_a_match_until_its_delayed_spectators_have_seen_the_end() {
    let mut bench = Bench::new();
    let delayed = room("red").bots(1).last_tick(Tick(60)).spectator_delay(Duration::from_secs(5));
    let ann = bench.admits("ann", delayed);
    let cat = bench.knock(client("cat").room(room("red")).spectate(true));
    bench.assert_undisturbed(&[ann]);
    bench.run_for(Duration::from_secs(2));
    assert!(!bench.status(cat).is_over() && listed(&mut bench).len() == 1);
    bench.run_until(|bench| bench.status(cat).is_over());
    assert!(matches!(bench.status(cat), Status::Finished(_)), "{:?}", bench.status(cat));
    bench.run_for(Duration::from_secs(2));
    assert_eq!(listed(&mut bench), []);
}

#[test]
fn a_room_that_waits_for_its_player_stays_listed_until_a_namesake_has_one() {
    let mut bench = Bench::new();
    let ann = bench.admits("ann", room("red").bots(1));
    bench.run_for(Duration::from_secs(1));
    bench.faults.fail(ann, "no route to host");
    bench.close_of(ann);
    assert_eq!(listed(&mut bench), [(RoomPhase::Playing, 0)]);
    bench.admits("bob", room("red"));
    assert_eq!(listed(&mut bench), [(RoomPhase::Lobby, 1)]);
}
