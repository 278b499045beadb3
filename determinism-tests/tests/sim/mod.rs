//! `sim`, as a library and as a command.

mod broken;
mod command;
mod flock;
mod game;
mod sound;
