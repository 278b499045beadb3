//! The key pair behind connect tokens.

use std::fmt;
use std::str::FromStr;

use ed25519_dalek::{SigningKey, VerifyingKey};

use super::{Claims, Token, TokenError};

/// The ed25519 key that mints tokens. Relays need only its [`verifier`](Self::verifier).
#[derive(Clone)]
pub struct TokenSigner(SigningKey);

impl TokenSigner {
    /// The key pair for 32 secret bytes, which should come from the operating system's randomness.
    pub fn from_secret(secret: [u8; 32]) -> Self {
        Self(SigningKey::from_bytes(&secret))
    }

    /// The public half, for a relay's `--token-key`.
    pub fn verifier(&self) -> TokenVerifier {
        TokenVerifier(self.0.verifying_key().to_bytes())
    }

    /// Signs `claims`. It fails only with [`TokenError::BadAddress`].
    pub fn mint(&self, claims: &Claims) -> Result<Token, TokenError> {
        Token::sign(&self.0, claims)
    }
}

impl fmt::Debug for TokenSigner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "TokenSigner({})", self.verifier())
    }
}

/// The public half of a [`TokenSigner`]. It prints as 64 hex digits, and parses from them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TokenVerifier(pub(super) [u8; 32]);

/// Text that is not a [`TokenVerifier`]. It is not quoted, in case it is the secret half.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a token key is the 64 hex digits of an ed25519 public key")]
#[non_exhaustive]
pub struct VerifierError;

impl TokenVerifier {
    /// The key's bytes.
    pub fn to_bytes(self) -> [u8; 32] {
        self.0
    }

    pub(super) fn key(&self) -> Option<VerifyingKey> {
        VerifyingKey::from_bytes(&self.0).ok().filter(|key| !key.is_weak())
    }
}

impl FromStr for TokenVerifier {
    type Err = VerifierError;

    fn from_str(text: &str) -> Result<Self, VerifierError> {
        let digits: Option<Vec<u32>> = text.trim().chars().map(|it| it.to_digit(16)).collect();
        let digits = digits.filter(|digits| digits.len() == 64).ok_or(VerifierError)?;
        let verifier =
            Self(std::array::from_fn(|i| (digits[2 * i] << 4 | digits[2 * i + 1]) as u8));
        verifier.key().map(|_| verifier).ok_or(VerifierError)
    }
}

impl fmt::Display for TokenVerifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

impl fmt::Debug for TokenVerifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "TokenVerifier({self})")
    }
}
