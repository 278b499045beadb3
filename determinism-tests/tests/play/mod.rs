//! `retick-check play` and `across` as real processes, against a relay on loopback.

mod across;
mod admission;
mod assets;
mod brawls;
mod matches;
mod peers;
mod process;
mod refusals;
mod reports;
mod setups;
mod streams;
mod survival;
mod transports;
