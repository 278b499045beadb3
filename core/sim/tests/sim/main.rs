//! `Simulation` through its public interface, with the macros of a crate that depends on `retick` alone.

mod desyncs;
mod game;
mod identity;
mod loadouts;
mod replays;
mod samples;
mod snapshots;
mod stepping;
mod streaming;
