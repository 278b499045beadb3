//! A connection against a relay in this process.

mod bench;
mod keys;
mod playing;
mod reconnecting;
mod reports;
