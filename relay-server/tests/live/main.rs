//! The relay in real time, on loopback: embedded, and as a program.

mod admission;
mod agones;
mod assets;
mod client;
#[cfg(unix)]
mod draining;
mod embedded;
mod http;
#[path = "../../src/cli/player.rs"]
mod player;
mod process;
mod program;
mod replays;
mod settings;
mod sidecar;
mod signalling;
#[cfg(feature = "hunt")]
mod streams;
mod web;
