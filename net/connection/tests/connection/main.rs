//! A connection against a relay in this process.

mod bench;
mod enquiries;
#[cfg(feature = "cli")]
mod flags;
mod keys;
mod lobby;
mod local_players;
mod moving;
mod playing;
mod reconnecting;
mod reports;
