//! The arena's rules, driven by inputs alone.

mod bots;
mod bout;
mod combat;
mod movement;
mod pickups;
mod rounds;
