//! `sim`, as a library and as a command.

mod broken;
mod command;
mod game;
mod sound;
