//! `load`, `ping` and `rooms` against a relay on loopback, and the network's figures in virtual time.

mod enquiries;
mod figures;
mod runs;
