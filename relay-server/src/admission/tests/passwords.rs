use retick_protocol::CloseKind::{RoomExists, TooFast, WrongPassword};
use retick_protocol::admission::{Password, RelayInfo};

use super::super::Unreadable;
use super::super::lock::MAX_REMEMBERED_ENTRANTS;
use super::super::throttle::{FREE_GUESSES, GUESS_INTERVAL};
use super::*;

fn with(key: u8, password: &str) -> Applicant {
    applicant(key, ada().password(Password::new(password)))
}

fn closed_relay() -> Bench {
    Bench::new(Policy { password: Some(Password::new("house")), ..Policy::default() })
}

fn use_up_guesses(bench: &Bench, lock: &mut RoomLock) {
    let guesser = with(9, "guess");
    (0..FREE_GUESSES)
        .for_each(|_| refused(bench.enter(lock, &guesser), WrongPassword, "wrong one"));
}

#[test]
fn by_default_anyone_gets_in() {
    let bench = Bench::new(Policy::default());
    let mut lock = bench.create(&applicant(1, ada())).unwrap();
    bench.enter(&mut lock, &applicant(2, ada())).unwrap();
    assert!(!lock.needs_password());
}

#[test]
fn a_room_takes_its_creators_password_from_players_and_spectators_also_after_a_restart() {
    let mut lock = Bench::new(Policy::default()).create(&with(1, "pw")).unwrap();
    assert!(lock.needs_password() && lock.take_changed() && !lock.take_changed());
    let (bench, saved) = (Bench::new(Policy::default()), lock.to_bytes());
    let mut lock = RoomLock::from_bytes(&saved).unwrap();
    for stranger in [applicant(2, ada()), applicant(2, ada().spectate(true))] {
        refused(bench.enter(&mut lock, &stranger), WrongPassword, "room \"default\" needs one");
    }
    refused(bench.enter(&mut lock, &with(2, "Pw")), WrongPassword, "wrong one for the room");
    assert!(!lock.take_changed());
    bench.enter(&mut lock, &with(2, "pw")).unwrap();
    assert!(lock.take_changed());
    for damaged in [&[][..], &saved[..saved.len() - 1], &[&[2], &saved[1..]].concat()] {
        assert_eq!(RoomLock::from_bytes(damaged).err(), Some(Unreadable));
    }
}

#[test]
fn whoever_wants_a_private_room_is_not_put_in_an_open_one() {
    let bench = Bench::new(Policy::default());
    let mut lock = bench.create(&applicant(1, ada())).unwrap();
    refused(bench.enter(&mut lock, &with(2, "pw")), RoomExists, "would protect nothing");
    bench.enter(&mut lock, &applicant(2, join_only(ada().password(Password::new("pw"))))).unwrap();
}

#[test]
fn a_relays_password_is_needed_to_create_and_to_join() {
    let bench = closed_relay();
    refused(bench.create(&applicant(1, ada())), WrongPassword, "this relay needs one");
    refused(bench.create(&with(1, "mine")), WrongPassword, "wrong one for this relay");
    let mut lock = bench.create(&with(1, "house")).unwrap();
    refused(bench.enter(&mut lock, &with(2, "mine")), WrongPassword, "wrong one for this relay");
    bench.enter(&mut lock, &with(2, "house")).unwrap();
}

#[test]
fn a_token_stands_in_for_either_password() {
    let holder = applicant(2, ada().token(token(1)));
    let bench = Bench::new(Policy::default());
    bench.enter(&mut bench.create(&with(1, "pw")).unwrap(), &holder).unwrap();

    let bench = closed_relay();
    let hopeful = applicant(2, ada().token(token(1)).password(Password::new("mine")));
    refused(bench.create(&hopeful), WrongPassword, "wrong one for this relay");
    let mut lock = bench.create(&holder).unwrap();
    refused(bench.enter(&mut lock, &applicant(3, ada())), WrongPassword, "this relay needs one");
}

#[test]
fn a_guesser_waits_even_with_the_right_password_while_others_get_in() {
    let mut bench = Bench::new(Policy::default());
    let mut lock = bench.create(&with(1, "pw")).unwrap();
    use_up_guesses(&bench, &mut lock);
    refused(bench.enter(&mut lock, &with(9, "pw")), TooFast, "Try again in 10 s");
    // From the same address: one who is seated, one with a token, and one with a room of its own.
    bench.enter(&mut lock, &with(1, "pw")).unwrap();
    bench.enter(&mut lock, &applicant(2, ada().token(token(1)))).unwrap();
    bench.create(&with(3, "another")).unwrap();

    bench.now += GUESS_INTERVAL;
    refused(bench.enter(&mut lock, &with(9, "guess")), WrongPassword, "wrong one");
    refused(bench.enter(&mut lock, &with(9, "guess")), TooFast, "wrong passwords");
    bench.from = address("192.0.2.2:1");
    bench.enter(&mut lock, &with(9, "pw")).unwrap();
}

#[test]
fn being_seated_buys_no_run_of_guesses() {
    let bench = closed_relay();
    let mut lock = bench.create(&with(1, "house")).unwrap();
    bench.enter(&mut lock, &applicant(2, ada().token(token(1)))).unwrap();
    use_up_guesses(&bench, &mut lock);
    refused(bench.enter(&mut lock, &with(2, "guess")), TooFast, "wrong passwords");
    refused(bench.enter(&mut lock, &with(1, "guess")), WrongPassword, "wrong one");
    refused(bench.enter(&mut lock, &with(1, "guess")), TooFast, "wrong passwords");
    refused(bench.create(&with(3, "house")), TooFast, "wrong passwords");
}

#[test]
fn an_ipv6_network_counts_as_one_address() {
    let mut bench = Bench { from: address("[2001:db8:0:1::1]:1"), ..closed_relay() };
    let mut lock = bench.create(&with(1, "house")).unwrap();
    use_up_guesses(&bench, &mut lock);
    bench.from = address("[2001:db8:0:1:ffff::2]:2");
    refused(bench.enter(&mut lock, &with(2, "house")), TooFast, "wrong passwords");
    bench.from = address("[2001:db8:0:2::1]:1");
    bench.enter(&mut lock, &with(2, "house")).unwrap();
}

#[test]
fn a_stream_of_spectators_neither_grows_a_lock_nor_pushes_out_a_player() {
    let (player, spectator) = (with(1, "pw"), applicant(2, ada().spectate(true)));
    let mut lock = Bench::new(Policy::default()).create(&player).unwrap();
    let mut sizes = Vec::new();
    for number in 0..=MAX_REMEMBERED_ENTRANTS as u128 {
        lock.remember(&spectator, Some(number.to_le_bytes()));
        sizes.push(lock.to_bytes().len());
    }
    assert_eq!(sizes.pop(), sizes.pop());
    assert!(lock.has_admitted(&player, None));
}

#[test]
fn a_closed_relay_says_what_it_needs_and_shows_no_room() {
    let tokens_only = Bench::new(Policy { requires_token: true, ..Policy::default() });
    let told = [Bench::new(Policy::default()), closed_relay(), tokens_only].map(|bench| {
        let mut info = RelayInfo::new(&identity());
        info.unlisted_rooms = 1;
        bench.gate.describe(&mut info);
        (info.needs_password, info.needs_token, info.unlisted_rooms)
    });
    assert_eq!(told, [(false, false, 1), (true, false, 0), (false, true, 0)]);
}
