//! The relay in real time, on loopback: embedded, and as a program.

mod client;
mod embedded;
#[path = "../../src/cli/player.rs"]
mod player;
mod process;
mod program;
mod replays;
mod settings;
