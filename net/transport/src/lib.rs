//! Retick's link interface, over QUIC, WebTransport, WebSocket or in memory.
//!
//! A game does not need this crate: `retick-connection` and `retick-relay` choose the transports.
//! Come here to carry matches over something else, such as a platform's own network, and begin with
//! [`backend`].
//!
//! A [`Link`] joins one client to a relay and carries unreliable datagrams and ordered messages.
//! The relay gets its links from a [`Listener`], and a client gets one from a [`Connector`].
//! Nothing blocks unless its name starts with `wait` or `park`, and no async runtime shows: a
//! thread sets one [`Parker`]'s waker on all of its links, drains them, and parks until its next
//! deadline.
//!
//! | Back end | For |
//! |---|---|
//! | `quic` (a default feature) | QUIC over UDP, encrypted with no set-up |
//! | `quic`, with the default feature `webtransport` | WebTransport on the same port, for browsers |
//! | `websocket` (a default feature) | networks that block UDP |
//! | `browser` (on wasm) | a page's end of those two |
//! | [`memory`] | tests, and the hosting player's link to an embedded relay |
//!
//! A [`Fallback`] tries several. For a back end of your own, [`backend`] has the parts,
//! and the feature `suite` the tests.
//!
//! ```
//! use std::time::Duration;
//! use retick_transport::{
//!     CloseCode, Connector, Fingerprint, Limits, Listener, Parker, Received, memory,
//! };
//!
//! let (mut listener, connector) = memory::listen(Fingerprint::from([7; 32]), Limits::relay());
//! let mut client = connector.connect().wait()?;
//! client.send_message(b"hello".to_vec())?;
//!
//! let parker = Parker::new();
//! let mut link = listener.accept().expect("the client has connected");
//! link.set_waker(parker.waker());
//! parker.park_timeout(Duration::from_millis(16));
//! assert_eq!(link.receive()?, Some(Received::Message(b"hello".to_vec())));
//!
//! link.close(CloseCode(1), "the room is full");
//! assert_eq!(client.receive().unwrap_err().text(), Some("the room is full"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod accept;
mod address;
pub mod backend;
#[cfg(target_family = "wasm")]
pub mod browser;
#[cfg(all(test, not(target_family = "wasm")))]
#[path = "browser/frames.rs"]
mod browser_frames;
mod close;
mod connector;
#[cfg(not(target_family = "wasm"))]
mod fallback;
mod fingerprint;
mod inbox;
mod limits;
mod link;
mod listener;

pub mod memory;
mod origins;
#[cfg(not(target_family = "wasm"))]
mod parker;
#[cfg(all(feature = "quic", not(target_family = "wasm")))]
mod queued;
#[cfg(all(feature = "quic", not(target_family = "wasm")))]
pub mod quic;
mod stats;
#[cfg(all(feature = "suite", not(target_family = "wasm")))]
pub mod suite;
mod transport;
#[cfg(all(feature = "websocket", not(target_family = "wasm")))]
pub mod websocket;

pub use address::{Address, AddressError, DEFAULT_PORT, PeerAddress};
pub use close::{CloseCode, Closed};
pub use connector::{ConnectError, Connecting, Connector};
#[cfg(not(target_family = "wasm"))]
pub use fallback::Fallback;
pub use fingerprint::{Fingerprint, FingerprintError};
pub use limits::{Limits, MAX_DATAGRAM_BYTES};
use limits::{MAX_CLOSE_TEXT_BYTES, MAX_UNACCEPTED_LINKS, MAX_UNREAD_DATAGRAMS};
pub use link::{Link, Received, SendError};
pub use listener::Listener;
pub use origins::{OriginError, Origins};
#[cfg(not(target_family = "wasm"))]
pub use parker::Parker;
pub use stats::LinkStats;
pub use transport::{Transport, TransportError};

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks even after a panic elsewhere: links close in `Drop`, which must work while unwinding.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
