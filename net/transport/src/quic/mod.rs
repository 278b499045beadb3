//! Links over QUIC on UDP, encrypted with no set-up.
//!
//! The relay has a [`RelayKey`], and a client decides by its [`Trust`] whether that key is the right
//! one. No certificate authority is involved. Each listener has one background thread, and all of a
//! process's clients share another; each thread ends with its last link.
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

mod conditioned_socket;
mod conditions;
mod congestion;
mod connector;
mod driver;
mod files;
mod io_thread;
mod key;
mod link;
mod listener;
mod pins;
mod rate;
mod resolve;
mod socket;
mod tls;
mod tuning;

pub use conditions::{Conditions, ConditionsError};
pub use connector::{QuicConnector, Trust};
pub use key::{KeyError, RelayKey};
pub use listener::{BindError, QuicListener};
pub use pins::{PinError, PinStore};
