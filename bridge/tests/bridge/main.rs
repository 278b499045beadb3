//! The bridge in a Bevy app with no window. One binary, because linking Bevy is slow.

mod alone;
#[cfg(feature = "app-checksum")]
mod app_checksum;
#[cfg(feature = "app-checksum")]
mod app_checksum_session;
mod chaos;
mod controls;
mod events;
mod gallery;
mod game;
#[cfg(feature = "host")]
mod hardship;
mod hooks;
mod hops;
mod input;
mod keys;
mod leaving;
mod manual;
mod mirror;
mod motion;
#[cfg(feature = "host")]
mod network;
mod offline;
#[cfg(feature = "host")]
mod online;
#[cfg(feature = "overlay")]
mod overlay;
#[cfg(feature = "p2p")]
mod p2p;
mod player;
mod references;
#[cfg(feature = "host")]
mod relay;
mod replay;
mod sessions;
mod stream;
#[cfg(all(feature = "host", target_os = "linux"))]
mod tour;
mod verdicts;
mod viewer;
