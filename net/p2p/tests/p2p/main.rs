//! Peers on an in-memory mesh and on loopback. ggrs reads the wall clock, so they run in real time,
//! with a game that ticks fast.

mod bad_packets;
mod departures;
mod desyncs;
mod game;
mod matches;
mod meeting;
mod stepper;
mod table;
#[cfg(feature = "webrtc")]
mod webrtc;
