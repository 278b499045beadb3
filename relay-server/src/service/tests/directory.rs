//! Finding, creating and listing rooms, and getting past the gate.

use std::time::{Duration, SystemTime};

use retick_protocol::admission::{Claims, Password, TokenSigner};

use super::bench::{Bench, FINGERPRINT, client, room};
use crate::RelayOptions;

#[test]
fn new_rooms_go_to_the_thread_with_the_fewest() {
    let mut bench = Bench::new();
    let counts = |bench: &Bench| [0, 1].map(|worker| bench.workers[worker].room_count());
    let players = ["a", "b", "c", "d"].map(|name| bench.admits("ann", room(name)));
    assert_eq!(counts(&bench), [2, 2]);
    [1, 3].into_iter().for_each(|index| bench.players[players[index]].predictor.leave());
    bench.admits("ann", room("e"));
    bench.admits("ann", room("f"));
    assert_eq!(counts(&bench), [2, 2]);
}

#[test]
fn those_who_name_a_new_room_at_once_meet_in_one() {
    let mut bench = Bench::new();
    for name in ["ann", "bob", "cat", "dan"] {
        bench.knock(client(name).room(room("red").seats(4)));
    }
    bench.run_until(|bench| bench.relay().running_matches == 1);
    assert_eq!((bench.relay().rooms, bench.relay().clients), (1, 4));
}

#[test]
fn those_who_arrive_as_a_room_closes_meet_in_one_whatever_the_timing() {
    for head_start_ms in 0..8 {
        let mut bench = Bench::new();
        let ann = bench.admits("ann", room("red").seats(4));
        let pair = ["bob", "cat"].map(|name| bench.knock(client(name).room(room("red").seats(4))));
        bench.run_for(Duration::from_millis(head_start_ms));
        bench.players[ann].predictor.leave();
        bench.run_for(Duration::from_millis(50));
        let [bob, cat] = pair.map(|player| bench.players[player].predictor.match_id());
        assert!(bob.is_some() && bob == cat);
        assert_eq!((bench.relay().rooms, bench.relay().clients), (1, 2));
    }
}

#[test]
fn a_client_can_insist_on_joining_or_on_creating() {
    let mut bench = Bench::new();
    bench.refuses(client("ann").room(room("red").join_only()), "no_such_room");
    bench.admits("ann", room("red").create_only());
    bench.refuses(client("bob").room(room("red").create_only()), "room_exists");
    bench.admits("ann", room("red").create_only());
    bench.admits("bob", room("red").join_only());
}

#[test]
fn a_room_keeps_its_creators_password_and_the_list_says_so() {
    let mut bench = Bench::new();
    let with =
        |name, password| client(name).room(room("red").seats(3)).password(Password::new(password));
    bench.join_as(with("ann", "secret"));
    bench.admits("ann", room("blue"));
    bench.refuses(with("bob", "guess"), "wrong_password");
    bench.refuses(client("bob").room(room("red")), "wrong_password");
    bench.join_as(with("bob", "secret"));
    let rooms = bench.enquire().rooms;
    let lines = rooms.iter().map(|r| (r.name.as_str(), r.players, r.free_seats, r.needs_password));
    assert_eq!(Vec::from_iter(lines), [("red", 2, 1, true), ("blue", 1, 1, false)]);
    assert!(!bench.log().contains("secret"));
}

#[test]
fn a_closed_relay_admits_by_token_and_tells_strangers_nothing_of_its_rooms() {
    let signer = TokenSigner::from_secret([1; 32]);
    let options = RelayOptions::new().require_token(true).trust_token_key(signer.verifier());
    let mut bench = Bench::with(60, options, None);
    let expiry = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() + 600;
    let (ann, red) = ("ann".parse().unwrap(), "red".parse().unwrap());
    let token = signer.mint(&Claims::new([2; 16], ann, red, FINGERPRINT, expiry)).unwrap();
    bench.join_as(client("ann").room(room("red")).token(token));
    assert_eq!(bench.relay().clients, 1);
    for wish in [room("red"), room("red").create_only(), room("blue").join_only()] {
        bench.refuses(client("bob").room(wish), "bad_token");
    }
    let info = bench.enquire();
    assert!(info.needs_token && info.rooms.is_empty());
}
