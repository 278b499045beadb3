//! `Simulation` through its public interface, with the macros of a crate that depends on `retick` alone.

mod game;
mod identity;
mod snapshots;
mod stepping;
