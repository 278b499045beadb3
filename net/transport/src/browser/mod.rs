//! Links from a web page, over WebTransport or WebSocket.
//!
//! They run on the page's event loop, and must stay on its thread. A browser does not show the
//! relay's key, so [`Link::relay_fingerprint`](crate::Link::relay_fingerprint) is only what the
//! relay says of itself. Nor does it tell of round trips, losses or the relay's IP address.

mod alarm;
mod connector;
mod directions;
mod error;
mod frames;
mod js;
mod link;
#[path = "../quic/rate.rs"]
mod rate;
mod receiver;
mod sender;
mod websocket;
mod webtransport;

#[doc(hidden)]
pub use alarm::Alarm;
pub use connector::BrowserConnector;
pub use error::BrowserError;
