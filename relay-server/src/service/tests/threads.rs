//! Threads that are stuck or dead.

use std::sync::Arc;
use std::time::{Duration, Instant};

use retick::Tick;
use retick_protocol::CloseKind;
use retick_transport::Connector;

use super::bench::{Bench, client, room};
use super::game::{Crash, HOLD, Tally};
use crate::cli::player::Player;
use crate::{Relay, RelayLimits, RelayOptions};

#[test]
fn a_stuck_thread_turns_health_false_and_strands_nobody_until_it_recovers() {
    let mut bench = Bench::new();
    bench.admits("ann", room("red").seats(3));
    bench.admits("ann", room("blue"));
    bench.reception.shared.workers[0].beat(bench.now);
    bench.threads[0].is_frozen = true;
    let joiner = bench.knock(client("bob").room(room("red")));
    let creator = bench.knock(client("cat").room(room("green")));
    bench.run_for(Duration::from_secs(4));
    assert!(bench.relay().is_healthy);

    assert!(bench.close_of(joiner).text().ends_with("stopped responding in this room"));
    assert_eq!(bench.close_of(joiner).kind(), CloseKind::NoAnswer, "which clients retry");
    assert!(!bench.relay().is_healthy && bench.metric("healthy") == 0.0);
    bench.admits("dan", room("pink"));
    assert!(bench.players[creator].predictor.match_id().is_some());
    assert_eq!(bench.workers[1].room_count(), 3);
    bench.assert_logged(&["ERROR", "stuck or dead", "thread=0"]);

    bench.threads[0].is_frozen = false;
    bench.admits("bob", room("red").join_only());
    assert!(bench.relay().is_healthy);
}

#[test]
fn a_dead_threads_rooms_give_up_their_names() {
    let mut bench = Bench::new();
    bench.admits("ann", room("red"));
    bench.reception.shared.workers[0].end();
    bench.threads[0].is_frozen = true;
    bench.run_for(Duration::from_secs(2));
    assert!(!bench.relay().is_healthy);
    let bob = bench.admits("bob", room("red").bots(1).last_tick(Tick(30)));
    bench.assert_undisturbed(&[bob]);
}

#[test]
fn a_game_that_really_hangs_is_noticed_and_does_not_keep_the_relay_from_stopping() {
    let _held = HOLD.lock().unwrap();
    let limits = RelayLimits { stuck_after: Duration::from_secs(1), ..RelayLimits::default() };
    let options = RelayOptions::in_memory().limits(limits);
    let relay = Relay::start(Tally { tick_rate: 60, on_relay: true }, options).unwrap();
    let (link, origin) = (relay.connector().connect().wait().unwrap(), Instant::now());
    let options = client("ann").room(room("red").bots(1).config::<Tally>(&Crash::Hang));
    let game = Arc::new(Tally { tick_rate: 60, on_relay: false });
    let mut ann = Player::new(Duration::ZERO, game, options, 1, link);
    while relay.status().is_healthy || relay.status().running_matches == 0 {
        assert!(origin.elapsed() < Duration::from_secs(60));
        ann.poll(origin.elapsed());
        std::thread::sleep(Duration::from_millis(5));
    }
    assert!(relay.is_running());
    drop(relay);
    assert!(ann.link.is_finished());
}
