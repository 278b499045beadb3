//! One client's or one room's trouble gets a clear reason, and everyone else plays on.

use std::time::Duration;

use retick::Tick;
use retick_protocol::limits::{HANDSHAKE_TIMEOUT, SEAT_RESERVATION, SILENCE_TIMEOUT};
use retick_protocol::{CloseKind, PROTOCOL_VERSION};

use super::bench::{Bench, MAX_PLAYERS, room};
use super::game::{Crash, TRAP, Tally};

/// Runs `trouble` while players 0 and 1 have a match in "red" that outlasts every time-out.
fn beside_a_match(seats: u8, trouble: impl FnOnce(&mut Bench)) {
    let mut bench = Bench::new();
    let ann = bench.join("ann", room("red").seats(seats).last_tick(Tick(900)));
    let bob = bench.join("bob", room("red"));
    trouble(&mut bench);
    bench.assert_undisturbed(&[ann, bob]);
    bench.run_until(|bench| bench.relay().rooms == 0);
}

/// Fills the third seat, and lets the match run for a while.
fn third_player(bench: &mut Bench) -> usize {
    let cat = bench.join("cat", room("red"));
    bench.run_for(Duration::from_secs(1));
    cat
}

#[test]
fn a_full_room_refuses_the_next_player() {
    beside_a_match(2, |bench| {
        let cat = bench.join("cat", room("red"));
        assert_eq!(bench.close_of(cat).kind(), CloseKind::RoomFull);
        bench.assert_logged(&["not admitted", r#"room="red" player="cat""#, "the room is full"]);
    });
}

#[test]
fn a_room_over_max_players_is_not_created() {
    beside_a_match(2, |bench| {
        let cat = bench.join("cat", room("big").seats(MAX_PLAYERS + 1));
        assert!(bench.close_of(cat).text().ends_with("this relay allows 4 players, not 5"));
        assert_eq!(bench.relay().rooms, 1);
    });
}

#[test]
fn a_different_game_is_refused_by_naming_the_difference() {
    beside_a_match(2, |bench| {
        bench.client_game.tick_rate = 30;
        let cat = bench.join("cat", room("blue"));
        let difference = "the tick rate is 60 on the relay and 30 on the client";
        assert!(bench.close_of(cat).text().ends_with(difference));
        bench.assert_logged(&["not admitted", difference]);
    });
}

#[test]
fn a_different_protocol_version_is_refused_by_naming_the_older_end() {
    beside_a_match(2, |bench| {
        // A greeting has this form in every version.
        let greeting = [&b"\x01retick"[..], &(PROTOCOL_VERSION + 1).to_le_bytes()].concat();
        let mut link = bench.bare_link();
        link.send_message(greeting).unwrap();
        bench.run_until(|_| link.is_finished());
        assert!(link.receive().unwrap_err().text().unwrap().ends_with("update the relay"));
        bench.assert_logged(&["not admitted", "different protocol versions"]);
    });
}

#[test]
fn a_malformed_or_oversized_first_message_closes_that_link() {
    beside_a_match(2, |bench| {
        let limits = retick_transport::Limits::client().with_outgoing_message_bytes(1 << 20);
        bench.connector = bench.connector.clone().with_limits(limits);
        for message in [Vec::new(), b"GET / HTTP/1.1".to_vec(), vec![0; 1 << 20]] {
            let mut link = bench.bare_link();
            link.send_message(message).unwrap();
            bench.run_for(Duration::from_millis(10));
            assert!(link.receive().is_err());
        }
        assert_eq!(bench.log().matches("reason=\"malformed message: ").count(), 3);
    });
}

#[test]
fn a_malformed_message_in_mid_match_closes_its_sender() {
    beside_a_match(3, |bench| {
        let cat = third_player(bench);
        bench.players[cat].link.send_message(vec![0xEE; 9]).unwrap();
        assert_eq!(bench.close_of(cat).kind(), CloseKind::Malformed);
        bench.assert_logged(&["WARN", "disconnected", "cat", "malformed message"]);
    });
}

#[test]
fn a_link_that_never_speaks_is_closed_with_nothing_else_to_wake_the_relay() {
    let mut bench = Bench::new();
    let mut link = bench.bare_link();
    bench.run_until(|_| link.is_finished());
    assert_eq!(bench.now.as_secs(), HANDSHAKE_TIMEOUT.as_secs());
    assert!(link.receive().unwrap_err().text().unwrap().contains("the handshake took more than"));
    bench.assert_logged(&["not admitted", "timed out"]);
}

#[test]
fn a_player_that_falls_silent_is_closed() {
    beside_a_match(3, |bench| {
        third_player(bench);
        let frozen = bench.players.pop().unwrap();
        bench.run_for(SILENCE_TIMEOUT + Duration::from_secs(1));
        assert!(frozen.link.is_finished());
        bench.assert_logged(&["WARN", "disconnected", "cat", "timed out"]);
    });
}

#[test]
fn a_failing_socket_costs_only_its_own_player() {
    beside_a_match(3, |bench| {
        let cat = third_player(bench);
        bench.faults.fail(cat, "no route to host");
        bench.close_of(cat);
        bench.assert_logged(&["disconnected", "cat", "the connection was lost: no route to host"]);
    });
}

#[test]
fn a_panic_in_the_game_closes_its_room_only_and_frees_the_name() {
    for (crash, panic) in [
        (Crash::InSetup, "planted in set-up"),
        (Crash::InMidMatch, "tick 20"),
        (Crash::InStep, "in a step"),
        (Crash::InBot, "in a bot"),
        (Crash::InSanitize, "in sanitizing"),
    ] {
        beside_a_match(2, |bench| {
            let cat = bench.join("cat", room("blue").bots(1).config::<Tally>(&crash));
            let reason = bench.close_of(cat);
            assert_eq!(reason.text(), "internal error: the game crashed in this room on the relay");
            bench.assert_logged(&["ERROR", "the game panicked", r#"room="blue""#, panic]);
            assert_eq!(bench.metric("panics_total"), 1.0);

            let dan = bench.join("dan", room("blue").bots(1).last_tick(Tick(30)));
            bench.assert_undisturbed(&[dan]);
        });
    }
}

#[test]
fn a_panic_while_a_world_is_dropped_is_contained_too() {
    let mut bench = Bench::new();
    let ann = bench.join("ann", room("red"));
    TRAP.set(true);
    bench.players[ann].predictor.leave();
    bench.run_until(|bench| bench.relay().rooms == 0);
    bench.assert_logged(&["the game panicked", "planted in a drop"]);
    let bob = bench.join("bob", room("red").bots(1).last_tick(Tick(30)));
    bench.assert_undisturbed(&[bob]);
}

#[test]
fn a_lone_player_who_loses_the_link_finds_the_match_again_and_blocks_nobody() {
    let mut bench = Bench::new();
    let ann = bench.join("ann", room("red").bots(1));
    bench.run_for(Duration::from_secs(1));
    let match_id = bench.players[ann].predictor.match_id();
    bench.faults.fail(ann, "no route to host");
    bench.close_of(ann);

    let bob = bench.join("bob", room("red").bots(1).last_tick(Tick(30)));
    bench.assert_undisturbed(&[bob]);
    bench.players.clear();
    let ann = bench.join("ann", room("red"));
    assert_eq!(bench.players[ann].predictor.match_id(), match_id);

    bench.players.clear();
    bench.run_for(SEAT_RESERVATION - Duration::from_secs(1));
    assert_eq!(bench.relay().rooms, 1);
    bench.run_until(|bench| bench.relay().rooms == 0);
}
