//! The link interface, on loopback and in memory.

#[cfg(feature = "quic")]
mod cable;
mod common;
#[cfg(feature = "quic")]
mod connecting;
mod contract;
mod fallback;
#[cfg(feature = "quic")]
mod keys;
#[cfg(feature = "quic")]
mod network;
#[cfg(feature = "quic")]
mod restart;
#[cfg(feature = "quic")]
mod strangers;
mod tcp;
#[cfg(feature = "webtransport")]
mod web_transport;
#[cfg(feature = "websocket")]
mod websocket;
mod wrong;
