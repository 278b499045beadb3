use std::sync::mpsc;
use std::time::Instant;

use retick::{Seat, Tick};
use retick_connection::{Connection, Status};

use crate::bench::{Button, Cable, Clicker, player, relay};
use crate::playing::{poll_until, tally};

const PRESS: Button = Button { held: false, pressed: true };

fn presses(connection: &Connection<Clicker>) -> [u32; 2] {
    [tally(connection).presses, tally(connection).other_presses]
}

#[test]
fn each_local_players_press_counts_once_in_its_own_seat_even_if_made_in_an_outage() {
    let (relay, origin) = (relay(), Instant::now());
    let cable = Cable::to(&relay);
    let mut connection = player(cable.clone(), 2, |options| options.local_players(2));
    poll_until(&mut connection, origin, |connection| connection.stats().last_tick >= Tick(10));
    assert_eq!(connection.seats(), [0, 1].map(Seat::new));

    for (player, has_outage, expected) in
        [(0, false, [1, 0]), (1, true, [0, 1]), (2, false, [0, 0])]
    {
        // A loaded machine can make an input late, and a late press is dropped: try until none is.
        loop {
            let before = presses(&connection);
            if has_outage {
                cable.cut();
                let is_down =
                    |it: &Connection<_>| matches!(it.status(), Status::Reconnecting { .. });
                poll_until(&mut connection, origin, is_down);
                cable.plug(&relay);
            }
            let stats = connection.stats();
            connection.submit_for(player, PRESS);
            connection.submit_for(player, Button::default());
            poll_until(&mut connection, origin, |it| it.stats().inputs_sent > stats.inputs_sent);
            let settled = connection.stats().last_input_tick;
            poll_until(&mut connection, origin, |it| it.stats().last_tick >= settled);
            let after = presses(&connection);
            let counted = [0, 1].map(|seat| after[seat] - before[seat]);
            if counted != [0, 0] || connection.stats().late_inputs == stats.late_inputs {
                assert_eq!(counted, expected);
                break;
            }
        }
    }
    assert_eq!(connection.stats().desyncs, 0);
}

#[test]
fn a_hook_sees_the_end_of_each_poll_and_the_figures_fill() {
    let (relay, origin) = (relay(), Instant::now());
    let (sender, seen) = mpsc::channel();
    let mut connection = player(relay.connector(), 1, |options| options)
        .on_poll(move |connection| sender.send(connection.stats()).unwrap());
    poll_until(&mut connection, origin, |connection| {
        let stats = connection.stats();
        stats.relay_tick_time.is_some()
            && stats.sent_bytes_per_second.min(stats.received_bytes_per_second) > 0
    });
    assert_eq!(seen.try_iter().last(), Some(connection.stats()));
    connection.leave();
    assert_eq!(connection.stats().sent_bytes_per_second, 0);
}
