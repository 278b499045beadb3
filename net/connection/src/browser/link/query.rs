//! The `key=value` pairs of a link.

use std::fmt::Display;
use std::str::FromStr;

use crate::Error;

/// Decodes a value only when it is asked for, so that what a host or a tracker adds does no harm.
#[derive(Clone)]
pub(super) struct Query(pub(super) String);

pub(super) fn fault(key: &str, why: impl Display) -> Error {
    Error::Usage(format!("the link's `{key}` cannot be used: {why}"))
}

impl Query {
    /// A key with no `=` has an empty text.
    pub(super) fn text(&self, key: &str) -> Result<Option<String>, Error> {
        let pairs = self.0.split('&').map(|pair| pair.split_once('=').unwrap_or((pair, "")));
        let mut values = pairs.filter(|(name, _)| *name == key).map(|(_, value)| value);
        match (values.next(), values.next()) {
            (_, Some(_)) => Err(fault(key, "it is given twice")),
            (value, None) => value.map(decode).transpose().map_err(|why| fault(key, why)),
        }
    }

    /// An empty value counts as none, which is how a form sends a field that was left blank.
    pub(super) fn value<T: FromStr<Err: Display>>(&self, key: &str) -> Result<Option<T>, Error> {
        let text = self.text(key)?.filter(|text| !text.is_empty());
        text.map(|text| text.parse()).transpose().map_err(|why| fault(key, why))
    }

    pub(super) fn flag(&self, key: &str) -> Result<bool, Error> {
        match self.text(key)?.as_deref() {
            Some("" | "1" | "true" | "on") => Ok(true),
            Some("0" | "false" | "off") | None => Ok(false),
            Some(_) => Err(fault(key, "write it alone, or with =1 or =0")),
        }
    }
}

fn decode(text: &str) -> Result<String, &'static str> {
    let (mut rest, mut decoded) = (text.bytes(), Vec::new());
    while let Some(byte) = rest.next() {
        decoded.push(match byte {
            b'+' => b' ',
            b'%' => {
                let mut digit = || char::from(rest.next()?).to_digit(16);
                let digits = digit().zip(digit());
                let (high, low) = digits.ok_or("a % must have two hex digits; write % as %25")?;
                (high << 4 | low) as u8
            }
            byte => byte,
        });
    }
    String::from_utf8(decoded).map_err(|_| "it is not UTF-8")
}
