//! The arena's rules, driven by inputs alone.

mod assets;
mod attacks;
mod attendance;
mod bots;
mod bout;
mod brawl;
mod controls;
mod fairness;
mod grabs;
mod guards;
mod items;
mod loadouts;
mod movement;
mod robustness;
mod rollback;
mod rounds;
mod specials;
mod stages;
mod streaming;
