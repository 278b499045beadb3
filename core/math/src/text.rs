//! [`Fixed`] as text and through serde.

use std::fmt;
use std::str::FromStr;

use fixed::traits::ToFixed;
use fixed::types::I32F32;
use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Fixed;

/// Any decimal with this many digits survives a trip through `f64`.
const F64_EXACT_DIGITS: usize = f64::DIGITS as usize;

/// The shortest decimal that parses back to the same bits, unless a precision is given.
impl fmt::Display for Fixed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

impl fmt::Debug for Fixed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Text that is no decimal number, or one that is out of range.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{text}` is not a number between -2147483648 and 2147483648: {cause}")]
pub struct ParseFixedError {
    text: String,
    cause: fixed::ParseFixedError,
}

/// The value nearest to a decimal such as `-1.25` or `3e-2`. No float is involved.
impl FromStr for Fixed {
    type Err = ParseFixedError;

    fn from_str(text: &str) -> Result<Self, ParseFixedError> {
        text.parse().map(Self).map_err(|cause| ParseFixedError { text: text.to_owned(), cause })
    }
}

/// Binary formats get the bits. Text formats get a plain number, or a string if the value has more
/// digits than a float can carry.
impl Serialize for Fixed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !serializer.is_human_readable() {
            return serializer.serialize_i64(self.to_bits());
        }
        let text = self.to_string();
        let short = text.bytes().filter(u8::is_ascii_digit).count() <= F64_EXACT_DIGITS;
        match text.parse() {
            Ok(float) if short && Self::from_f64(float) == *self => serializer.serialize_f64(float),
            _ => serializer.serialize_str(&text),
        }
    }
}

/// Text formats may hold an integer, a float or a decimal string. A float is only rounded, never
/// computed with, so every platform reads the same bits.
impl<'de> Deserialize<'de> for Fixed {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            deserializer.deserialize_any(PlainNumber)
        } else {
            i64::deserialize(deserializer).map(Self::from_bits)
        }
    }
}

struct PlainNumber;

impl PlainNumber {
    fn convert<E: de::Error>(&self, value: impl ToFixed, seen: de::Unexpected) -> Result<Fixed, E> {
        I32F32::checked_from_num(value).map(Fixed).ok_or_else(|| E::invalid_value(seen, self))
    }
}

impl Visitor<'_> for PlainNumber {
    type Value = Fixed;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number between -2147483648 and 2147483648")
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Fixed, E> {
        self.convert(value, de::Unexpected::Signed(value))
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Fixed, E> {
        self.convert(value, de::Unexpected::Unsigned(value))
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Fixed, E> {
        self.convert(value, de::Unexpected::Float(value))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Fixed, E> {
        text.parse().map_err(E::custom)
    }
}
