//! Connect tokens as text: `rt1.`, then the signer's public key, the claims and the signature in
//! URL-safe Base64.

use std::fmt;
use std::str::FromStr;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use ed25519_dalek::{Signature, Signer, SigningKey};

use super::{Claims, MAX_TOKEN_ADDRESS_BYTES, TokenVerifier};
use crate::NameError;

const MAGIC: &str = "rt";
const FORMAT_VERSION: u32 = 1;
/// Keeps a token's signature from being valid for anything else.
const SIGNING_CONTEXT: &[u8] = b"retick token 1\0";
/// More than any claims need.
const MAX_TOKEN_BYTES: usize = 1024;

/// Lets one player into one room of one relay, once. It never prints.
///
/// Parsing checks the signature against the key that the token itself names, which shows that it is
/// whole. Whether to trust that [`signer`](Self::signer) is for the relay to say.
#[derive(Clone, PartialEq, Eq)]
pub struct Token(pub(crate) String, Box<Contents>);

#[derive(Clone, PartialEq, Eq)]
struct Contents {
    signer: TokenVerifier,
    claims: Claims,
}

/// Why a text is not a [`Token`], or why none can be minted. It never quotes the token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TokenError {
    /// It does not start as a token does.
    #[error("it is not a Retick token, which starts with \"{MAGIC}{FORMAT_VERSION}.\"")]
    NotAToken,
    /// It has this format.
    #[error("it has format {0}, which needs a later release of Retick")]
    OtherFormat(u32),
    /// Its signature does not match.
    #[error("it has been cut short or altered. Copy it again, whole")]
    Damaged,
    /// It was signed as it is, but its fields cannot be read.
    #[error("its fields are not laid out as its format says. Check the code that minted it")]
    BadLayout,
    /// Its player or room is not a [`Name`](crate::Name).
    #[error("its player or room is unusable: {0}")]
    BadName(NameError),
    /// Its address is too long, or not printable.
    #[error("its address must be printable, and at most {MAX_TOKEN_ADDRESS_BYTES} bytes long")]
    BadAddress,
}

impl Token {
    pub(super) fn sign(key: &SigningKey, claims: &Claims) -> Result<Self, TokenError> {
        let mut bytes = key.verifying_key().to_bytes().to_vec();
        claims.write(&mut bytes)?;
        bytes.extend(key.sign(&[SIGNING_CONTEXT, &bytes].concat()).to_bytes());
        format!("{MAGIC}{FORMAT_VERSION}.{}", URL_SAFE_NO_PAD.encode(bytes)).parse()
    }

    /// The text to hand to the player. Whoever uses it first gets in, so keep it out of logs.
    pub fn expose(&self) -> &str {
        &self.0
    }

    /// What it says.
    pub fn claims(&self) -> &Claims {
        &self.1.claims
    }

    /// The key that signed it.
    pub fn signer(&self) -> TokenVerifier {
        self.1.signer
    }
}

impl FromStr for Token {
    type Err = TokenError;

    /// White space around the token is ignored.
    fn from_str(text: &str) -> Result<Self, TokenError> {
        let text = text.trim();
        let (version, body) = (text.strip_prefix(MAGIC).and_then(|rest| rest.split_once('.')))
            .ok_or(TokenError::NotAToken)?;
        match version.parse().map_err(|_| TokenError::NotAToken)? {
            FORMAT_VERSION => {}
            other => return Err(TokenError::OtherFormat(other)),
        }
        let bytes = (text.len() <= MAX_TOKEN_BYTES).then(|| URL_SAFE_NO_PAD.decode(body).ok());
        let bytes = bytes.flatten().ok_or(TokenError::Damaged)?;
        let (signer, claims) = verify(&bytes).ok_or(TokenError::Damaged)?;
        Ok(Self(text.to_owned(), Box::new(Contents { signer, claims: Claims::read(claims)? })))
    }
}

fn verify(bytes: &[u8]) -> Option<(TokenVerifier, &[u8])> {
    let (signed, signature) = bytes.split_last_chunk()?;
    let (signer, claims) = signed.split_first_chunk()?;
    let (text, signature) = ([SIGNING_CONTEXT, signed].concat(), Signature::from_bytes(signature));
    let signer = TokenVerifier(*signer);
    signer.key()?.verify_strict(&text, &signature).ok().map(|()| (signer, claims))
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Token(..)")
    }
}
