use std::sync::Arc;
use std::time::{Duration, Instant};

use bevy::prelude::*;
use retick_bridge::{Relay, RelayDriver, RelayOptions, Session, SimRes, Timeline};
use retick_connection::{ClientOptions, Connection, InputDelay, RoomRequest, Status, guest};

use crate::game::{Happening, Jumps, Marbles, Orders};
use crate::viewer::Viewer;

const PATIENCE: Duration = Duration::from_secs(60);

fn hosting() -> Viewer {
    let game = Arc::new(Marbles);
    let relay = Relay::start_shared(game.clone(), RelayOptions::in_memory()).unwrap();
    let (name, key) = guest().unwrap();
    let options = ClientOptions::new(name).room(RoomRequest::default().seats(2).bots(1));
    let options = options.input_delay(InputDelay::Fixed(2));
    let connection = Connection::new(game, relay.connector(), key, options).unwrap();
    Viewer::new().showing(RelayDriver::hosting(relay, connection).unwrap())
}

fn driver(viewer: &Viewer) -> &RelayDriver<Marbles> {
    viewer.world().resource::<Session<Marbles>>().driver().unwrap()
}

fn wait_for(mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !condition() {
        assert!(Instant::now() < deadline, "gave up waiting");
        std::thread::sleep(Duration::from_millis(5));
    }
}

#[test]
fn the_match_goes_on_between_frames_and_a_press_counts_once() {
    let mut viewer = hosting();
    wait_for(|| matches!(driver(&viewer).connection().status(), Status::Playing));

    // A busy machine can make a press late. The relay then replaces it, and it is pressed again.
    let mut presses = 0;
    while viewer.world().get_resource::<SimRes<Jumps>>().is_none_or(|jumps| jumps.0 == 0) {
        presses += 1;
        assert!(presses <= 10, "no press reached the relay");
        viewer.submit(Orders { jump: true, ..default() });
        viewer.update();
        let pressed = viewer.world().resource::<Timeline>().tick;
        wait_for(|| driver(&viewer).connection().stats().last_tick > pressed + 20);
        viewer.update();
    }

    let timeline = viewer.world().resource::<Timeline>();
    assert!(timeline.confirmed.0 > 20 && timeline.seat.is_some());
    assert_eq!(**viewer.world().resource::<SimRes<Jumps>>(), Jumps(1));
    assert!(matches!(viewer.seen().events[..], [(_, Happening::Jumped)]));
    assert_eq!(driver(&viewer).connection().stats().desyncs, 0);
}

#[test]
fn each_desync_report_arrives_once_as_a_message() {
    let mut viewer = hosting();
    viewer.submit(Orders { haunt: true, ..default() });
    wait_for(|| {
        viewer.update();
        !viewer.seen().desyncs.is_empty()
    });
    driver(&viewer).connection().leave();
    (0..3).for_each(|_| viewer.update());

    let seen: Vec<_> = viewer.seen().desyncs.iter().map(|message| message.0.clone()).collect();
    assert_eq!(seen, driver(&viewer).connection().lock().reports());
    assert_eq!(seen[0].report.findings[0].component, "Jumps");
}
