use std::time::{Duration, Instant};

use retick::Tick;
use retick_connection::{ClientEvent, Connection, Error, Status};

use crate::bench::{Button, Clicker, PATIENCE, Tally, player, relay, wait_until};

pub(crate) fn tally(connection: &Connection<Clicker>) -> Tally {
    *connection.simulation().unwrap().world().resource().unwrap()
}

pub(crate) fn poll_until(
    connection: &mut Connection<Clicker>,
    origin: Instant,
    done: impl Fn(&Connection<Clicker>) -> bool,
) {
    while !done(connection) {
        assert!(origin.elapsed() < PATIENCE, "still {}", connection.status());
        std::thread::sleep(Duration::from_millis(2));
        connection.poll(origin.elapsed());
    }
}

#[test]
fn a_polled_and_a_threaded_connection_stop_at_one_checkpoint() {
    let relay = relay();
    let stop = |options: retick_connection::ClientOptions| options.stop_at(Tick(40));
    let threaded = player(relay.connector(), 2, stop).spawn().unwrap();
    let mut polled = player(relay.connector(), 2, stop);
    poll_until(&mut polled, Instant::now(), Connection::is_closed);

    let Status::Finished(end) = threaded.wait_until_over(PATIENCE) else {
        panic!("{}", threaded.status())
    };
    assert_eq!((end.tick, end.crc), (Tick(40), polled.simulation().unwrap().checksum()));
    let events: Vec<_> = std::iter::from_fn(|| polled.poll_event()).collect();
    assert!(matches!(events[0], ClientEvent::Admitted { .. }), "{events:?}");
    assert_eq!(events.last(), Some(&ClientEvent::Finished(end)));
}

#[test]
fn a_press_before_the_match_never_fires_but_its_button_stays_held() {
    let (relay, origin) = (relay(), Instant::now());
    let mut connection = player(relay.connector(), 1, |options| options);
    connection.submit(Button { held: true, pressed: true });
    poll_until(&mut connection, origin, |connection| {
        connection.stats().last_tick >= Tick(10) && tally(connection).held_ticks > 0
    });
    assert_eq!(tally(&connection).presses, 0);
}

#[test]
fn a_tap_between_two_ticks_counts_once_and_a_held_button_stays_held() {
    let (relay, origin) = (relay(), Instant::now());
    let mut connection = player(relay.connector(), 1, |options| options);
    poll_until(&mut connection, origin, |connection| connection.stats().last_tick >= Tick(10));

    // A loaded machine can make an input late, and a late press is dropped: try until none is.
    loop {
        let (before, stats) = (tally(&connection), connection.stats());
        connection.submit(Button { held: true, pressed: true });
        connection.submit(Button { held: true, pressed: false });
        let settled = connection.simulation().unwrap().tick() + 25;
        poll_until(&mut connection, origin, |connection| connection.stats().last_tick >= settled);
        if connection.stats().late_inputs == stats.late_inputs {
            let after = tally(&connection);
            assert_eq!(after.presses - before.presses, 1);
            assert!(after.held_ticks - before.held_ticks > 1, "{after:?}");
            break;
        }
    }
}

#[test]
fn dropping_the_thread_frees_the_seat_at_once() {
    let relay = relay();
    let start = || player(relay.connector(), 2, |options| options).spawn().unwrap();
    let (stays, goes) = (start(), start());
    wait_until(&goes, |connection| connection.stats().last_tick >= Tick(5));
    let seat = goes.lock().seat().unwrap();
    drop(goes);
    wait_until(&stays, |connection| {
        connection.simulation().unwrap().inputs().seats()[seat.index()].is_none()
    });
    let next = start();
    wait_until(&next, |connection| !matches!(connection.status(), Status::Connecting));
    assert_eq!(next.stats().seat, Some(seat), "{}", next.status());
}

#[test]
fn a_panic_in_the_game_becomes_the_status() {
    let relay = relay();
    let thread = player(relay.connector(), 1, |options| options).with_bot(1).spawn().unwrap();
    let status = thread.wait_until_over(PATIENCE);
    assert!(
        matches!(&status, Status::Failed(Error::Panicked(text)) if text == "the bot is broken"),
        "{status}"
    );
}
