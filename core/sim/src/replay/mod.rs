//! Recordings of matches: the inputs and the CRC of every tick, with keyframes for seeking.
//!
//! A [`Recorder`] gives bytes to append to a file. A [`Replay`] reads them with no game, also if the
//! file was cut short, and with the game it can [`play`](Replay::play) or [`verify`](Replay::verify).

mod chunk;
mod file;
mod playback;
mod recorder;

pub use file::{Divergence, Replay, ReplayError};
pub use playback::{Mismatch, PlayError, Playback, Verification};
pub use recorder::{Recorder, RecorderOptions};
