//! Links over QUIC on UDP, encrypted with no set-up.
//!
//! The relay has a [`RelayKey`], and a client decides by its [`Trust`] whether that key is the right
//! one. No certificate authority is involved. Each listener has its own background threads, and all
//! of a process's clients share one more; each thread ends with its last link. One with 32 links or
//! more handles its packets in batches, which delays each by up to a millisecond.
//!
//! With the feature `webtransport`, a relay's own port also takes WebTransport sessions.
//!
//! A link outlasts a change of the client's address. A relay that is restarted with the same key
//! answers its old clients' next packet with a reset, which they see as
//! [`Closed::Reset`](crate::Closed::Reset). Relays that run at the same time should not share a key:
//! one could be made to give away the resets of the other's links.
//!
//! ```
//! use std::time::Duration;
//! use retick_transport::quic::{PinStore, QuicConnector, QuicListener, RelayKey, Trust};
//! use retick_transport::{CloseCode, Connector, Limits};
//!
//! # let folder = tempfile::tempdir()?;
//! # let data_dir = folder.path();
//! let key = RelayKey::load_or_create(data_dir.join("relay.key"))?;
//! let listener = QuicListener::bind(&"127.0.0.1:0".parse()?, &key, Limits::relay())?;
//!
//! let trust = Trust::FirstUse(PinStore::new(data_dir));
//! let mut link = QuicConnector::new(listener.local_address().into(), trust).connect().wait()?;
//! assert_eq!(link.relay_fingerprint(), key.fingerprint());
//!
//! link.close(CloseCode(0), "goodbye");
//! link.wait_finished(Duration::from_secs(3));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod attempt;
mod bare;
pub(crate) mod batching;
mod carrier;
mod certificates;
mod conditioned_socket;
pub(crate) mod conditions;
mod congestion;
mod connector;
mod counters;
mod driver;
mod files;
mod ids;
pub(crate) mod io_thread;
mod key;
mod link;
mod listener;
mod pins;
mod plain_socket;
mod port;
pub(crate) mod rate;
pub(crate) mod resolve;
pub(crate) mod screen;
mod settings;
pub(crate) mod socket;
pub(crate) mod tls;
pub(crate) mod trust;
mod tuning;
#[cfg(feature = "webtransport")]
mod web;

#[doc(hidden)]
pub use bare::bare_endpoint;
pub use certificates::CertificateError;
#[doc(hidden)]
pub use certificates::Certificates;
pub use conditions::{Conditions, ConditionsError};
pub use connector::QuicConnector;
#[doc(hidden)]
pub use counters::{PortCounters, PortStats};
pub use key::{KeyError, RelayKey};
pub use listener::{BindError, QuicListener};
pub use pins::{PinError, PinStore};
#[doc(hidden)]
pub use settings::PortSettings;
pub use trust::Trust;
#[cfg(feature = "webtransport")]
pub use web::WebTransportConnector;
