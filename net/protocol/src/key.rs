use std::fmt;

use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};

/// Keeps a hello's signature from being valid for anything else.
const SIGNING_CONTEXT: &[u8] = b"retick hello\0";

/// A player's ed25519 key pair. A seat belongs to a name together with its key.
#[derive(Clone)]
pub struct PlayerKey(SigningKey);

impl PlayerKey {
    /// The key pair for 32 secret bytes, which should come from the operating system's randomness.
    /// Store them to return to the same seat after a restart.
    pub fn from_secret(secret: [u8; 32]) -> Self {
        Self(SigningKey::from_bytes(&secret))
    }

    /// The half that the relay sees.
    pub fn public(&self) -> PublicKey {
        PublicKey(self.0.verifying_key().to_bytes())
    }

    pub(crate) fn sign(&self, challenge: &Challenge, hello: &[u8]) -> [u8; 64] {
        self.0.sign(&challenge.signed_text(hello)).to_bytes()
    }
}

impl fmt::Debug for PlayerKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PlayerKey({})", self.public())
    }
}

/// The public half of a [`PlayerKey`]. It prints as hex.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PublicKey(pub(crate) [u8; 32]);

impl PublicKey {
    /// The key's bytes.
    pub fn to_bytes(self) -> [u8; 32] {
        self.0
    }

    pub(crate) fn signed(&self, challenge: &Challenge, hello: &[u8], signature: &[u8; 64]) -> bool {
        let (text, signature) = (challenge.signed_text(hello), Signature::from_bytes(signature));
        VerifyingKey::from_bytes(&self.0)
            .is_ok_and(|key| key.verify_strict(&text, &signature).is_ok())
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

impl fmt::Debug for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PublicKey({self})")
    }
}

/// What a signature is bound to. Each end takes the fingerprint from its own link, so one relay
/// cannot pass another's challenge on and play as its visitor.
pub(crate) struct Challenge {
    pub(crate) fingerprint: [u8; 32],
    pub(crate) nonce: [u8; 32],
}

impl Challenge {
    fn signed_text(&self, hello: &[u8]) -> Vec<u8> {
        [SIGNING_CONTEXT, &self.fingerprint, &self.nonce, hello].concat()
    }
}
