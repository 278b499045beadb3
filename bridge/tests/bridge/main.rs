//! The bridge in a Bevy app with no window. One binary, because linking Bevy is slow.

mod chaos;
mod events;
mod gallery;
mod game;
mod input;
mod keys;
mod mirror;
mod motion;
mod references;
#[cfg(feature = "host")]
mod relay;
mod verdicts;
mod viewer;
