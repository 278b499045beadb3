//! QUIC's settings, for a game where quinn's defaults are for file transfer.

use std::sync::Arc;
use std::time::Duration;

use quinn::{
    AckFrequencyConfig, ClientConfig, EndpointConfig, ServerConfig, TransportConfig, VarInt,
};
use quinn_proto::RandomConnectionIdGenerator;
use ring::{hkdf, hmac};

use super::congestion::{FlooredCubic, WINDOW_FLOOR_BYTES};
use super::ids::{self, CheckedIds};
use super::tls::KeyVerifier;
use super::{RelayKey, tls};
use crate::{Limits, MAX_UNACCEPTED_LINKS};

/// A client has one connection to a socket, and needs none.
const CLIENT_CONNECTION_ID_BYTES: usize = 0;

/// A lost handshake packet is sent again after three times this, doubling each time.
const INITIAL_RTT: Duration = Duration::from_millis(80);
const MAX_KEEP_ALIVE_INTERVAL: Duration = Duration::from_secs(1);

/// Small, so that after a stall the peer gets fresh datagrams and not hundreds of stale ones.
const DATAGRAM_SEND_BUFFER_BYTES: usize = 4 * 1024;
const DATAGRAM_RECEIVE_BUFFER_BYTES: usize = 64 * 1024;
/// Well under the floor, so that a snapshot in flight holds up neither datagrams nor a close.
const SEND_WINDOW_BYTES: u64 = WINDOW_FLOOR_BYTES / 2;
/// Twice what is in flight, so that a sender can go on while a lost packet is repaired.
const RECEIVE_WINDOW_BYTES: u32 = 2 * SEND_WINDOW_BYTES as u32;

/// With traffic each way on every tick, acknowledgements ride along and need no packets of their own.
const ACK_ELICITING_THRESHOLD_PACKETS: u32 = 10;
/// quinn asks for a round trip, up to this, and asks again when that changes. A fixed delay would be
/// asked for only once, and a peer that lost that packet would acknowledge eagerly for ever.
const MAX_ACK_DELAY: Duration = Duration::from_millis(200);
/// Jitter reorders a burst by far more than QUIC's usual 3 packets, so time decides what is lost.
const LOSS_THRESHOLD_PACKETS: u32 = 128;
const LOSS_THRESHOLD_ROUND_TRIPS: f32 = 1.25;

const INCOMING_BUFFER_BYTES: u64 = 16 * 1024;
const ALL_INCOMING_BUFFERS_BYTES: u64 = 4 * 1024 * 1024;

pub(super) fn relay_endpoint(key: &RelayKey) -> EndpointConfig {
    let reset_key = hmac::Key::new(hmac::HMAC_SHA256, key.derive("stateless reset").as_ref());
    let mut config = EndpointConfig::new(Arc::new(reset_key));
    // quinn's interval is for the whole port, so after a restart clients would hear one at a time.
    // A reset is smaller than the packet that it answers, which rules out loops and amplification.
    config.min_reset_interval(Duration::ZERO).cid_generator(|| Box::new(CheckedIds));
    config
}

pub(super) fn client_endpoint() -> EndpointConfig {
    let mut config = EndpointConfig::default();
    config.cid_generator(|| Box::new(RandomConnectionIdGenerator::new(CLIENT_CONNECTION_ID_BYTES)));
    config
}

pub(super) fn client(verifier: Arc<KeyVerifier>, limits: &Limits) -> ClientConfig {
    let mut config = ClientConfig::new(tls::client(verifier));
    config.transport_config(Arc::new(transport(limits)));
    config.initial_dst_cid_provider(Arc::new(ids::marked_plain));
    config
}

pub(super) fn server(key: &RelayKey, limits: &Limits) -> ServerConfig {
    // Derived, so that a client which proved its address just before a restart is not turned away.
    let token_key = hkdf::Prk::new_less_safe(hkdf::HKDF_SHA256, key.derive("retry token").as_ref());
    let mut config = ServerConfig::new(tls::server(key.certified()), Arc::new(token_key));
    config
        .transport_config(Arc::new(transport(limits)))
        .max_incoming(MAX_UNACCEPTED_LINKS)
        .incoming_buffer_size(INCOMING_BUFFER_BYTES)
        .incoming_buffer_size_total(ALL_INCOMING_BUFFERS_BYTES);
    config
}

pub(super) fn transport(limits: &Limits) -> TransportConfig {
    let mut acks = AckFrequencyConfig::default();
    acks.ack_eliciting_threshold(ACK_ELICITING_THRESHOLD_PACKETS.into())
        .max_ack_delay(Some(MAX_ACK_DELAY))
        .reordering_threshold(VarInt::from_u32(0));
    let idle_timeout = limits.idle_timeout.try_into().expect("`Limits` caps the idle time-out");

    let mut config = TransportConfig::default();
    config
        .congestion_controller_factory(Arc::new(FlooredCubic))
        .ack_frequency_config(Some(acks))
        .packet_threshold(LOSS_THRESHOLD_PACKETS)
        .time_threshold(LOSS_THRESHOLD_ROUND_TRIPS)
        .initial_rtt(INITIAL_RTT)
        .max_idle_timeout(Some(idle_timeout))
        .keep_alive_interval(Some(MAX_KEEP_ALIVE_INTERVAL.min(limits.idle_timeout / 4)))
        .datagram_send_buffer_size(DATAGRAM_SEND_BUFFER_BYTES)
        .datagram_receive_buffer_size(Some(DATAGRAM_RECEIVE_BUFFER_BYTES))
        // Each end writes its messages on one stream.
        .max_concurrent_uni_streams(VarInt::from_u32(1))
        .max_concurrent_bidi_streams(VarInt::from_u32(0))
        .send_window(SEND_WINDOW_BYTES)
        .stream_receive_window(RECEIVE_WINDOW_BYTES.into())
        .receive_window(RECEIVE_WINDOW_BYTES.into())
        // The smallest packets pass every tunnel, and a game's traffic gains little from larger ones.
        .mtu_discovery_config(None);
    config
}

/// HTTP/3's three streams, the link's, and two for kinds that a peer tries out. All share the one
/// receive window, so a session can make this end hold no more than plain QUIC can.
#[cfg(feature = "webtransport")]
pub(super) fn allow_session_streams(config: &mut TransportConfig, requests: u32) {
    config.max_concurrent_uni_streams(VarInt::from_u32(6));
    config.max_concurrent_bidi_streams(requests.into());
}
