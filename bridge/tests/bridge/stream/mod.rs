//! A streamed client, with a `Streamer` and a `Replica` that the tests drive, and through a relay.

mod motion;
mod news;
mod outpost;
#[cfg(feature = "host")]
mod relay;
mod scouts;
mod shots;
