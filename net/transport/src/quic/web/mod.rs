//! WebTransport: as much of HTTP/3 as one session on a connection needs.
//!
//! `web-transport-proto` encodes and decodes. The streams are kept here, so that each has a bound,
//! and so that the link, its driver and the port's limits are those of plain QUIC.

mod client;
mod gate;
mod session;
#[cfg(test)]
mod tests;

pub use client::WebTransportConnector;
pub(super) use client::{client_config, open};
pub(super) use gate::Gate;
pub(super) use session::Session;

const ALPN: &[u8] = b"h3";
const PATH: &str = "/retick";
/// The most that is read of a request or an answer. A browser's is about 200 bytes.
const MAX_HEAD_BYTES: u64 = 4 * 1024;

/// Why no session was opened.
type Failure = Box<dyn std::error::Error + Send + Sync>;
