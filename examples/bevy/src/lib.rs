//! What the examples share: a snowball fight, its command line and its scoreboard.
//!
//! A real project keeps its rules in a crate of their own, without Bevy, so that a relay can use them.

pub mod game;
pub mod hud;
pub mod launch;
mod rules;
