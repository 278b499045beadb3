//! Hosting, joining and watching.

use retick::Seat;
use retick_bridge::ConnectionState::{Connecting, Failed, Playing, Waiting};
use retick_bridge::connection::Password;
use retick_bridge::{Relay, RelayDriver, RoomRequest, SessionError};

use crate::hops::{Hops, JUMP, RUN};
use crate::network::{Cable, Home, against_a_bot, named, on_loopback, relay};
use crate::player::{Player, TICK};

fn only_error(app: &mut Player) -> SessionError {
    app.reach(Failed);
    app.frame(TICK);
    let [error] = &app.log().errors[..] else { panic!("{:?}", app.log().errors) };
    assert_eq!(app.status().text, error.to_string());
    error.clone()
}

#[test]
fn a_host_a_guest_and_a_spectator_agree_on_a_match_of_four_players() {
    let room = RoomRequest::default().seats(4);
    let mut host =
        Player::of(RelayDriver::host(Hops, on_loopback(), named("ada", room).local_players(2)));
    host.reach(Waiting);
    let address = host.status().join_addresses[0];
    let homes = [Home::new(), Home::new()];
    let options = named("bob", RoomRequest::default()).local_players(2);
    let mut guest = Player::of(homes[0].join(address, options));
    let watcher = RelayDriver::watch(Hops, address, named("eve", RoomRequest::default()));
    let mut watcher = Player::of(watcher.with_data_dir(homes[1].data_dir()));
    for app in [&mut host, &mut guest, &mut watcher] {
        app.reach(Playing);
    }
    assert_eq!(guest.status().seats, [Seat::new(2), Seat::new(3)]);
    assert!(watcher.status().seats.is_empty());

    watcher.until("the second players to run", |watcher| {
        for app in [&mut host, &mut guest] {
            app.submit(1, RUN);
            app.update();
        }
        watcher.submit(0, RUN);
        watcher.each(|it| it.x.min(20)) == [0, 20, 0, 20]
    });
    let agreed = watcher.confirmed();
    for app in [&mut host, &mut guest] {
        app.settle(1);
        assert!(app.log().confirmed.iter().any(|(it, _)| *it == agreed));
        assert!(app.stats().checked_ticks > 0 && app.stats().desyncs == 0);
        assert_eq!(app.log().rewinds.len() as u64, app.stats().rollbacks);
    }
    assert!(!guest.stats().rtt.is_zero());

    host.quit();
    assert!(only_error(&mut guest).to_string().contains("shutting down"));
    assert_eq!(guest.jumps().len(), 4, "the last picture stays");
}

#[test]
fn the_lobby_takes_choices_and_a_round_ends_once() {
    let room = RoomRequest::default().seats(2).bots(1).lobby(true);
    let mut app = Player::new();
    app.lobby().set_loadout(5);
    app.lobby().set_config(1);
    app.enter(RelayDriver::host(Hops, on_loopback(), named("ada", room)));
    app.until("the choices to come back", |it| {
        it.lobby().get().is_some_and(|it| it.seats[0].loadout == Some(5) && it.config == Some(1))
    });
    app.submit(0, JUMP);
    app.update();
    assert_eq!(app.status().state, Waiting);
    app.submit(0, RUN);
    app.lobby().set_ready(true);
    app.reach(Playing);
    app.settle(10);
    assert_eq!(app.each(|it| (it.hat, it.jumps)), [(5, 0), (99, 0)]);

    app.until("a win", |it| {
        it.submit(0, JUMP);
        !it.log().rounds.is_empty()
    });
    app.settle(10);
    assert_eq!(app.log().rounds, [(1, Seat::new(0))]);
    app.quit();
    assert!(app.lobby().get().is_none());
}

#[test]
fn a_missing_password_is_told_apart_and_the_app_can_try_again() {
    let relay = Relay::start(Hops, on_loopback().password(Password::new("sesame"))).unwrap();
    let (home, address) = (Home::new(), relay.local_address().unwrap());
    let mut app = Player::of(home.join(address, against_a_bot()));
    assert!(only_error(&mut app).needs_password());
    app.enter(home.join(address, against_a_bot().password(Password::new("sesame"))));
    app.reach(Playing);
}

#[test]
fn a_changed_key_is_told_apart() {
    let ((first, first_address), (second, second_address)) = (relay(), relay());
    let (home, cable) = (Home::new(), Cable::to(first_address));
    home.data_dir().trust(&cable.address.into(), first.fingerprint()).unwrap();
    cable.plug_into(second_address);
    let mut app = Player::of(home.join(cable.address, against_a_bot()));
    assert_eq!(only_error(&mut app).key_change().unwrap().presented, second.fingerprint());
}

#[test]
fn a_mistyped_address_and_a_taken_port_are_readable_errors() {
    let home = Home::new();
    let error = only_error(&mut Player::of(home.join("127.0.0.1:port", against_a_bot())));
    assert!(error.to_string().contains("the port must be a number"), "{error}");

    let (_relay, taken) = relay();
    let host = RelayDriver::host(Hops, on_loopback().bind(taken), against_a_bot());
    let error = only_error(&mut Player::of(host)).to_string();
    assert!(error.starts_with("cannot host") && error.contains(&taken.port().to_string()));
}

#[test]
fn hosting_again_on_the_same_port_works_while_the_old_relay_says_goodbye() {
    let mut host =
        Player::of(RelayDriver::host(Hops, on_loopback(), named("ada", RoomRequest::default())));
    host.reach(Waiting);
    let address = host.status().join_addresses[0];
    let (home, cable) = (Home::new(), Cable::to(address));
    let mut guest = Player::of(home.join(cable.address, named("bob", RoomRequest::default())));
    guest.reach(Playing);

    // The old relay keeps its port while it waits for a guest who does not answer.
    cable.pull();
    host.enter(RelayDriver::host(Hops, on_loopback().bind(address), against_a_bot()));
    assert_eq!(host.status().state, Connecting);
    assert!(host.jumps().is_empty());
    host.reach(Playing);
    assert_eq!(host.status().join_addresses, [address]);
}
