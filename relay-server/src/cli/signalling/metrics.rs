//! What the signalling server counts. No label holds text that a peer chose.

use prometheus_client::encoding::text;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::registry::Registry;

use crate::metrics::Reasons;

#[derive(Default)]
pub(super) struct Metrics {
    pub(super) forwarded: Counter,
    pub(super) dropped: Counter,
    pub(super) refusals: Reasons,
    pub(super) disconnects: Reasons,
}

impl Metrics {
    pub(super) fn encode(&self, rooms: usize, peers: usize) -> String {
        let mut all = Registry::with_prefix("retick_signal");
        all.register("rooms", "Rooms with a peer in them", ConstGauge::new(rooms as i64));
        all.register("peers", "Peers in rooms", ConstGauge::new(peers as i64));
        all.register("forwarded", "Signals passed from peer to peer", self.forwarded.clone());
        all.register("dropped", "Signals for an absent or slow peer", self.dropped.clone());
        all.register("refusals", "Requests that were not admitted", self.refusals.0.clone());
        all.register("disconnects", "Admitted connections that ended", self.disconnects.0.clone());
        let mut out = String::new();
        text::encode_registry(&mut out, &all).expect("a string takes whatever is written");
        out
    }
}
