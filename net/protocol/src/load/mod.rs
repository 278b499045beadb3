//! What a load test needs of the wire format. It is for `retick-check`, and may change with any
//! release.

mod client;
mod garbage;
mod seated;

pub use client::LightClient;
pub use garbage::{Garbage, Timing};
