//! The link interface, on loopback and in memory.

mod common;
#[cfg(feature = "quic")]
mod connecting;
mod contract;
#[cfg(feature = "quic")]
mod keys;
#[cfg(feature = "quic")]
mod network;
