//! Passwords, and what is sent in their place.

use std::convert::Infallible;
use std::fmt;
use std::str::FromStr;

use retick::ecs::State;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use crate::Name;

/// Keeps a proof from being valid for anything else.
const PROOF_CONTEXT: &[u8] = b"retick password\0";

/// The password of a room or of a whole relay. It never prints, and is never sent.
#[derive(Clone, PartialEq, Eq)]
pub struct Password(String);

impl Password {
    /// Takes `text` as it is.
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    /// What a client with this password shows to enter `room` on the relay with this fingerprint.
    #[doc(hidden)]
    pub fn proof(&self, fingerprint: [u8; 32], room: &Name) -> PasswordProof {
        // A name holds no zero byte, so the parts cannot run into each other.
        let parts =
            [PROOF_CONTEXT, &fingerprint, room.as_str().as_bytes(), b"\0", self.0.as_bytes()];
        PasswordProof(Sha256::digest(parts.concat()).into())
    }
}

impl FromStr for Password {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(Self::new(text))
    }
}

impl fmt::Debug for Password {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Password(..)")
    }
}

/// Stands for a [`Password`] in one room of one relay. It opens that room, so keep it secret too.
#[derive(State, Clone, Copy)]
pub struct PasswordProof([u8; 32]);

impl PartialEq for PasswordProof {
    fn eq(&self, other: &Self) -> bool {
        self.0.ct_eq(&other.0).into()
    }
}

impl Eq for PasswordProof {}

impl fmt::Debug for PasswordProof {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("PasswordProof(..)")
    }
}
