//! The parts from which a back end is built.
//!
//! A [`Link`](crate::Link) keeps an [`Inbox`] and ends with a [`Farewell`], and new
//! links go to an [`AcceptQueue`], which a [`QueueListener`] serves. What is left to write is the
//! moving of bytes.

pub use crate::accept::{AcceptQueue, Closable, QueueListener};
pub use crate::close::Farewell;
pub use crate::inbox::Inbox;
pub use crate::limits::{check_datagram, queued_bytes};
