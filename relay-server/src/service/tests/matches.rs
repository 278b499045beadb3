//! Rooms when all goes well.

use std::time::Duration;

use retick::Tick;
use retick_protocol::limits::END_LINGER;
use retick_protocol::{CloseKind, Status};

use super::bench::{Bench, room};
use super::game::WINNING_COUNT;
use crate::RelayOptions;
use crate::limits::REPORT_INTERVAL;

#[test]
fn named_rooms_play_apart_and_are_dropped_once_empty() {
    let mut bench = Bench::new();
    let ann = bench.join("ann", room("red").last_tick(Tick(150)));
    let bob = bench.join("bob", room("blue").seats(3).bots(2).last_tick(Tick(60)));
    let cat = bench.join("cat", room("red"));
    assert_eq!(bench.relay().rooms, 2);
    bench.assert_undisturbed(&[bob]);
    bench.assert_undisturbed(&[ann, cat]);
    bench.run_until(|bench| bench.relay().rooms == 0);

    let crc = format!("crc={:08x}", bench.players[ann].predictor.stats().crc);
    bench.assert_logged(&[" connected", r#"room="red" player="cat" seat=1 from=in-process"#]);
    bench.assert_logged(&["round ended", &format!("tick={WINNING_COUNT}"), "everyone wins"]);
    bench.assert_logged(&["match ended", r#"room="red" tick=150"#, &crc]);
    bench.assert_logged(&["INFO", "disconnected", "ann", "the player left"]);
    bench.assert_logged(&["room closed", "blue"]);
    bench.pass();
    assert!(bench.threads.iter().all(|thread| thread.due.is_none()), "an empty relay sleeps");
}

#[test]
fn ticks_close_on_time_at_the_games_rate_and_the_log_says_so() {
    for rate in [15, 60, 128] {
        let mut bench = Bench::with(rate, RelayOptions::new(), None);
        bench.join("ann", room("red").bots(1));
        bench.run_for(REPORT_INTERVAL + Duration::from_secs(1));
        bench.assert_logged(&["ticks", &format!("rate={rate}.0/s"), "mean_time=", "overdue=0"]);
        bench.assert_logged(&["client", "ann", "ping=", "loss_up=0.0%", "rollbacks="]);
        assert_eq!(bench.log().matches("rate=").count(), 1);
    }
}

#[test]
fn an_ended_match_gives_up_its_name_while_its_last_client_lingers() {
    let mut bench = Bench::new();
    let ann = bench.join("ann", room("red").last_tick(Tick(30)));
    bench.join("bob", room("red"));
    let _never_polled_again = bench.players.pop();
    bench.run_until(|bench| bench.status(ann).is_over());

    let cat = bench.join("cat", room("red").bots(1));
    assert_eq!(bench.relay().rooms, 2);
    bench.run_for(END_LINGER);
    assert_eq!((bench.relay().rooms, bench.status(cat)), (1, &Status::Playing));
}

#[test]
fn a_desync_is_logged_with_its_player_and_the_lines_of_its_report() {
    let mut bench = Bench::new();
    let ann = bench.join("ann", room("red").last_tick(Tick(90)));
    bench.skewed = Some(bench.join("bob", room("red")));
    bench.assert_undisturbed(&[ann]);
    bench.assert_logged(&["WARN", "desync at tick 1: relay CRC", r#"player="bob""#]);
    bench.assert_logged(&["Count.presses: relay", r#"room="red" player="bob""#]);
    bench.assert_logged(&["cause: ", r#"room="red" player="bob""#]);
}

#[test]
fn a_name_cannot_pose_as_a_field_of_the_log() {
    let mut bench = Bench::new();
    bench.join(r#"x" seat=9"#, room("red"));
    bench.assert_logged(&[r#"player="x\" seat=9" seat=0"#]);
}

#[test]
fn shutting_down_tells_players_and_those_still_connecting() {
    let mut bench = Bench::new();
    bench.join("ann", room("red").bots(1));
    let mut accepted = bench.bare_link();
    bench.run_for(Duration::from_secs(1));
    let mut unaccepted = bench.bare_link();

    bench.workers.into_iter().for_each(|worker| worker.shut_down(&|| bench.now));
    bench.reception.shut_down(bench.now);
    bench.players[0].poll(bench.now);
    let status = bench.players[0].predictor.status();
    assert!(matches!(status, Status::Closed(reason) if reason.kind() == CloseKind::ShuttingDown));
    for link in [&mut accepted, &mut unaccepted] {
        assert_eq!(link.receive().unwrap_err().text(), Some("the relay is shutting down"));
    }
}
