//! `load`: many rooms of headless clients, from one thread.

mod client;
mod command;
mod corrections;
mod crowd;
mod garbage;
mod histogram;
mod latency;
mod light;
mod meter;
mod summary;

pub(crate) use command::{Flags, run};
