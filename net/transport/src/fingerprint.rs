//! The relay's identity.

use std::fmt;
use std::str::FromStr;

const DIGITS: usize = 64;

/// The SHA-256 of a relay's public key (its DER `SubjectPublicKeyInfo`).
///
/// It prints as 64 hex digits, and parses from them in either case, with or without colons.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Fingerprint([u8; 32]);

impl Fingerprint {
    /// The hash itself.
    pub fn as_bytes(&self) -> &[u8; 32] {
        &self.0
    }
}

impl From<Fingerprint> for [u8; 32] {
    fn from(fingerprint: Fingerprint) -> Self {
        *fingerprint.as_bytes()
    }
}

impl From<[u8; 32]> for Fingerprint {
    fn from(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

impl fmt::Debug for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Fingerprint({self})")
    }
}

impl FromStr for Fingerprint {
    type Err = FingerprintError;

    fn from_str(text: &str) -> Result<Self, FingerprintError> {
        let digits = (text.trim().chars().filter(|&c| c != ':'))
            .map(|c| c.to_digit(16).map(|digit| digit as u8).ok_or(FingerprintError::Character(c)))
            .collect::<Result<Vec<u8>, _>>()?;
        if digits.len() != DIGITS {
            return Err(FingerprintError::Length(digits.len()));
        }
        Ok(Self(std::array::from_fn(|i| digits[2 * i] << 4 | digits[2 * i + 1])))
    }
}

/// Text that is not a [`Fingerprint`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FingerprintError {
    /// It has a character that is not a hex digit.
    #[error("a fingerprint is {DIGITS} hex digits, and {0:?} is not one")]
    Character(char),
    /// It has this many digits.
    #[error("a fingerprint is {DIGITS} hex digits, not {0}")]
    Length(usize),
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fingerprint_parses_as_printed_or_as_other_tools_print_it() {
        let fingerprint = Fingerprint::from(std::array::from_fn(|i| i as u8 * 7));
        assert!(fingerprint.to_string().starts_with("00070e15"));
        assert_eq!(fingerprint.to_string().parse(), Ok(fingerprint));
        let with_colons = fingerprint.0.map(|byte| format!("{byte:02X}")).join(":");
        assert_eq!(format!(" {with_colons}\r\n").parse(), Ok(fingerprint));
    }

    #[test]
    fn a_cut_or_mistyped_fingerprint_is_refused() {
        assert_eq!("a".repeat(63).parse::<Fingerprint>(), Err(FingerprintError::Length(63)));
        assert_eq!("é".repeat(32).parse::<Fingerprint>(), Err(FingerprintError::Character('é')));
    }
}
