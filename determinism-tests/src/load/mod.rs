//! `load`: many rooms of headless clients, from one thread.

mod client;
mod command;
mod crowd;
mod garbage;
mod latency;
mod light;
mod meter;
mod summary;

pub(crate) use command::{Flags, run};
