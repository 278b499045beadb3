//! The parts from which a back end is built.
//!
//! A [`Link`](crate::Link) keeps an [`Inbox`] and ends with a [`Farewell`], and a
//! [`Listener`](crate::Listener) keeps a [`Lobby`]. What is left to write is the moving of bytes.

pub use crate::close::Farewell;
pub use crate::inbox::Inbox;
pub use crate::limits::{check_datagram, queued_bytes};
pub use crate::lobby::{Closable, Lobby};
