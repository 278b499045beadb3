//! The bridge in a Bevy app with no window. One binary, because linking Bevy is slow.

mod events;
mod game;
mod input;
mod mirror;
mod motion;
#[cfg(feature = "host")]
mod relay;
mod viewer;
