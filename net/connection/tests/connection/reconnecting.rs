use std::time::Duration;

use retick::Tick;
use retick_connection::{
    ClientEvent, CloseKind, Connection, ConnectionThread, Enquiry, Error, RoomRequest,
    SnapshotCause, Status,
};

use crate::bench::{Cable, Clicker, PATIENCE, player, relay, wait_until};

fn playing(connection: Connection<Clicker>) -> ConnectionThread<Clicker> {
    let thread = connection.spawn().unwrap();
    wait_until(&thread, |connection| connection.stats().last_tick >= Tick(5));
    thread
}

#[track_caller]
fn failure(thread: &ConnectionThread<Clicker>) -> Error {
    match thread.wait_until_over(PATIENCE) {
        Status::Failed(error) => error,
        status => panic!("{status}"),
    }
}

#[test]
fn a_lost_link_is_made_again_to_the_same_seat() {
    let relay = relay();
    let other = player(relay.connector(), 2, |options| options).spawn().unwrap();
    wait_until(&other, |connection| connection.seat().is_some());
    let cable = Cable::to(&relay);
    let thread = playing(player(cable.clone(), 2, |options| options));

    for _ in 0..2 {
        let attempts = cable.attempts();
        cable.cut();
        wait_until(&thread, |_| cable.attempts() >= attempts + 2);
        assert!(matches!(thread.status(), Status::Reconnecting { .. }));
        let checked = thread.stats().checked_ticks;
        cable.plug(&relay);
        wait_until(&thread, |connection| connection.stats().checked_ticks > checked + 10);
    }
    let stats = thread.stats();
    assert_eq!((stats.seat.unwrap().number(), stats.first_tick, stats.desyncs), (1, Tick(0), 0));
    let events = std::iter::from_fn(|| thread.lock().poll_event());
    let returns = events.filter(|event| {
        matches!(event, ClientEvent::SnapshotLoaded { cause: SnapshotCause::Reconnected, .. })
    });
    assert_eq!(returns.count(), 2);
}

#[test]
fn retries_end_with_the_window() {
    let relay = relay();
    let (cable, window) = (Cable::to(&relay), Duration::from_millis(800));
    let thread = playing(player(cable.clone(), 1, |options| options).with_reconnect_window(window));
    cable.cut();
    let error = failure(&thread);
    assert!(matches!(error, Error::Lost { .. }) && error.to_string().contains("the cable was cut"));
    assert!((2..=4).contains(&cable.attempts()), "{}", cable.attempts());
}

#[test]
fn a_first_attempt_is_not_repeated() {
    let cable = Cable::default();
    let thread = player(cable.clone(), 1, |options| options).spawn().unwrap();
    assert!(matches!(failure(&thread), Error::Connect(_)));
    assert_eq!(cable.attempts(), 1);
}

#[test]
fn a_relay_that_says_goodbye_is_not_called_again() {
    let relay = relay();
    let cable = Cable::to(&relay);
    let thread = playing(player(cable.clone(), 1, |options| options));
    drop(relay);
    assert!(
        matches!(failure(&thread), Error::Closed(why) if why.kind() == CloseKind::ShuttingDown)
    );
    assert_eq!(cable.attempts(), 1);
}

#[test]
fn a_relay_that_has_lost_the_match_is_not_taken_for_it() {
    let (first, second) = (relay(), relay());
    let cable = Cable::to(&first);
    let thread = playing(player(cable.clone(), 1, |options| options));
    cable.cut();
    cable.plug(&second);
    assert!(matches!(failure(&thread), Error::MatchGone));
    assert!(thread.stats().last_tick >= Tick(5));
    assert_eq!(Enquiry::new(&second.connector()).wait().unwrap().info.rooms, []);
}

#[test]
fn a_lobby_that_the_relay_has_lost_is_made_anew_whoever_is_back_first() {
    let (first, second) = (relay(), relay());
    let cables = [Cable::to(&first), Cable::to(&first)];
    let rooms = [RoomRequest::default().seats(3).create_only(), RoomRequest::default().join_only()];
    let [creator, guest] = [0, 1].map(|index| {
        let connection = player(cables[index].clone(), 3, |it| it.room(rooms[index].clone()));
        let thread = connection.spawn().unwrap();
        wait_until(&thread, |connection| connection.seat().is_some());
        thread
    });
    cables.iter().for_each(Cable::cut);
    cables[1].plug(&second);
    let attempts = cables[1].attempts();
    wait_until(&guest, |_| cables[1].attempts() >= attempts + 2);
    cables[0].plug(&second);
    wait_until(&creator, |it| matches!(it.status(), Status::Waiting { present: 2, seats: 3, .. }));
    let _third = playing(player(second.connector(), 3, |options| options));
    wait_until(&guest, |connection| connection.stats().checked_ticks > 0);
}
