//! `retick-check play` as real processes, against a relay on loopback.

mod bench;
mod matches;
mod refusals;
