//! What a client can learn of a relay from outside, and what gets it in.
//!
//! A back end mints a connect token with no I/O:
//!
//! ```
//! use retick_protocol::admission::{Claims, Token, TokenSigner};
//!
//! # let (secret, random_id, fingerprint, unix_seconds) = ([1; 32], [2; 16], [3; 32], 1_800_000_000);
//! let signer = TokenSigner::from_secret(secret);
//! println!("start each relay with --require-token --token-key {}", signer.verifier());
//!
//! let claims = Claims::new(random_id, "ada".parse()?, "final".parse()?, fingerprint, unix_seconds + 60)
//!     .with_address("relay.example.com:40000");
//! let for_the_player: String = signer.mint(&claims)?.expose().to_owned();
//!
//! assert_eq!(for_the_player.parse::<Token>()?.claims(), &claims);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod claims;
mod enquiry;
mod info;
mod password;
mod signer;
#[cfg(test)]
mod tests;
mod token;

pub use claims::Claims;
pub use info::{RelayInfo, RoomPhase, RoomSummary};
pub use password::Password;
pub use signer::{TokenSigner, TokenVerifier, VerifierError};
pub use token::{Token, TokenError};
#[doc(hidden)]
pub use {
    claims::{MAX_TOKEN_ADDRESS_BYTES, MAX_TOKEN_LIFETIME},
    enquiry::{Enquirer, EnquiryStep},
    info::MAX_LISTED_ROOMS,
    password::PasswordProof,
};
