//! What a client can learn of a relay from outside, and what gets it in.

mod info;
mod password;
mod token;

pub use info::{RelayInfo, RoomPhase, RoomSummary};
pub use password::{Password, PasswordProof};
pub use token::Token;
