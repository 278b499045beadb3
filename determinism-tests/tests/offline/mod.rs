//! The parts of the harness that need no relay.

mod assets;
mod broken;
mod command;
mod folder;
mod library;
mod plant;
mod replays;
mod reports;
mod synctest;
