//! The parts of the harness that need no relay.

mod broken;
mod command;
mod plant;
mod synctest;
