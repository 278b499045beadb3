//! The relay's part in streaming: its options, its log and its metrics.

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use retick::Tick;
use retick_protocol::limits::MAX_DATAGRAM_BYTES;
use retick_protocol::{Mode, Status};
use retick_transport::quic::{QuicConnector, QuicListener, RelayKey, Trust};
use retick_transport::{Connector, Listener, Parker};

use super::bench::{Bench, client, room};
use crate::limits::{MAX_STREAM_AFTER_DESYNCS as MOST, MAX_STREAM_BYTES_PER_SECOND};
use crate::{RelayLimits, RelayOptions};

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
    let bob = bench.join_as(client("bob").room(room("red")).stream(true));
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

#[test]
fn a_link_throttles_no_datagram_of_the_highest_budget() {
    let budget = MAX_STREAM_BYTES_PER_SECOND as usize;
    let limits = RelayLimits { stream_bytes_per_second: budget, ..RelayLimits::default() };
    let (key, address) = (RelayKey::ephemeral(), SocketAddr::from((Ipv4Addr::LOCALHOST, 0)));
    let bound =
        QuicListener::bind_with(&address.into(), &key, limits.for_links(), limits.for_port());
    let (mut listener, parker) = (bound.unwrap(), Parker::new());
    listener.set_waker(parker.waker());
    let trust = Trust::Only(key.fingerprint());
    let _client =
        QuicConnector::new(listener.local_address().into(), trust).connect().wait().unwrap();
    let mut link = loop {
        match listener.accept() {
            Some(link) => break link,
            None => assert!(parker.park_timeout(Duration::from_secs(60))),
        }
    };
    // A link may run a tenth of a second ahead of its rate, so this needs no clock.
    for _ in 0..budget / 10 / MAX_DATAGRAM_BYTES {
        link.send_datagram(&[0; MAX_DATAGRAM_BYTES]).unwrap();
    }
    assert_eq!(link.stats().throttled_datagrams, 0);
}
