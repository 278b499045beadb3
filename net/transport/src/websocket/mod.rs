//! Links over a WebSocket on TCP, for networks that block UDP.
//!
//! A [`WebSocketListener`] takes TLS and plain HTTP on one port, and hands each request that is not
//! for the socket to a [`Site`]. A [`WebSocketConnector`] always uses TLS, and checks the relay's key
//! by the same [`Trust`](crate::quic::Trust) as over QUIC.
//!
//! TCP repairs every loss in order, so one lost packet holds up all that follows, datagrams too.
//! A link does not outlast a change of the client's address.
//!
//! ```
//! use retick_transport::quic::{Certificates, RelayKey, Trust};
//! use retick_transport::websocket::{WebSettings, WebSocketConnector, WebSocketListener};
//! use retick_transport::{Connector, Limits};
//!
//! let key = RelayKey::ephemeral();
//! let settings = WebSettings::new(Certificates::ephemeral(&key));
//! let listener = WebSocketListener::bind(&"127.0.0.1:0".parse()?, Limits::relay(), settings)?;
//!
//! let trust = Trust::Only(key.fingerprint());
//! let link = WebSocketConnector::new(listener.local_address().into(), trust).connect().wait()?;
//! assert_eq!(link.relay_fingerprint(), key.fingerprint());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod conditioned;
mod connector;
mod door;
mod driver;
mod frame;
mod http1;
mod link;
mod listener;
mod places;
mod settings;
mod site;
mod tcp;
mod tls;

pub use connector::WebSocketConnector;
pub use listener::WebSocketListener;
pub use settings::WebSettings;
pub use site::{Request, Response, Site};
#[doc(hidden)]
pub use tcp::{forwarded_for, listen_tcp};

/// The path at which a listener serves the socket.
pub const SOCKET_PATH: &str = "/retick/socket";
