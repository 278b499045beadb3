//! `load`, `ping` and `rooms` against a relay on loopback, and the network's figures in virtual time.

mod bench;
mod enquiries;
mod figures;
mod runs;
