//! The relay's part in streaming: its options, its log and its metrics.

use std::time::Duration;

use retick::Tick;
use retick_protocol::{Mode, Status};

use super::bench::{Bench, client, room};
use crate::RelayOptions;

fn finish(bench: &mut Bench, player: usize) -> (Mode, u64) {
    bench.run_until(|bench| bench.status(player).is_over());
    assert!(matches!(bench.status(player), Status::Finished(_)), "{:?}", bench.status(player));
    let stats = bench.players[player].predictor.stats();
    (stats.mode, stats.desyncs)
}

#[test]
fn a_streamed_client_is_logged_and_counted() {
    let mut bench = Bench::new();
    let ann = bench.admits("ann", room("red").last_tick(Tick(60)));
    let bob = bench.join_as(client("bob").room(room("red")).stream());
    assert_eq!(["players", "streamed_clients"].map(|name| bench.metric(name)), [2.0, 1.0]);
    assert_eq!(
        [ann, bob].map(|it| finish(&mut bench, it)),
        [(Mode::Lockstep, 0), (Mode::Stream, 0)]
    );
    bench.run_until(|bench| bench.relay().rooms == 0);
    bench.assert_logged(&["connected", "\"ann\"", "mode=lockstep"]);
    bench.assert_logged(&["connected", "\"bob\"", "mode=stream"]);
    assert_eq!(bench.metric("streamed_clients"), 0.0);
    assert!(
        (1.0..bench.metric("sent_bytes_total")).contains(&bench.metric("streamed_bytes_total"))
    );
    assert!(bench.metric("view_seconds_total") > 0.0);
}

#[test]
fn a_stream_only_relay_streams_everyone_and_says_so_in_its_list() {
    let mut bench = Bench::with(60, RelayOptions::new().stream_only(true), None);
    let ann = bench.admits("ann", room("red").bots(1).last_tick(Tick(30)));
    assert!(bench.enquire().rooms[0].is_stream_only);
    assert_eq!(finish(&mut bench, ann), (Mode::Stream, 0));
    bench.assert_logged(&["room opened", "stream_only=true"]);
}

#[test]
fn the_option_says_after_how_many_desyncs_a_client_is_moved() {
    use crate::limits::MAX_STREAM_AFTER_DESYNCS as MOST;
    for after in [Some(1), Some(MOST), None] {
        let mut bench = Bench::with(60, RelayOptions::new().stream_after_desyncs(after), None);
        bench.skewed = Some(0);
        let ann = bench.admits("ann", room("red").bots(1));
        bench.run_for(Duration::from_secs(50));
        let stats = bench.players[ann].predictor.stats();
        assert_eq!(bench.metric("moved_to_stream_total"), f64::from(after.is_some()), "{after:?}");
        match after {
            Some(desyncs) => {
                assert_eq!((stats.mode, stats.desyncs), (Mode::Stream, desyncs.into()));
                bench.assert_logged(&["moved to streaming", "\"ann\""]);
            }
            None => assert!(stats.mode == Mode::Lockstep && stats.desyncs > u64::from(MOST)),
        }
    }
}
