//! Reads canonical bytes by their shape alone, to name and compare their fields.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::Range;

use super::{DecodeError, Reader, Shape, State};
use crate::Entity;

/// An opaque value longer than this is shown by its length and CRC.
const MAX_SHOWN_BYTES: usize = 16;

/// One indivisible part of a value: a number or a text, or an enum's variant, or a list's length.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Field {
    /// How to reach it, such as `position.x`, `hits[2].damage` or `hits.len()`.
    pub path: String,
    /// Its value. Different values give different texts.
    pub value: String,
    /// Where it lies in the value's canonical bytes.
    pub bytes: Range<usize>,
    /// Whether it is an integer, a fixed-point number or a float.
    pub is_number: bool,
}

/// A field in which two values differ.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FieldDifference {
    /// See [`Field::path`].
    pub path: String,
    /// The first value's field, if it has one.
    pub left: Option<String>,
    /// The second value's field, if it has one.
    pub right: Option<String>,
}

impl Shape {
    /// The fields of the value that `bytes` encodes.
    pub fn fields(&self, bytes: &[u8]) -> Result<Vec<Field>, DecodeError> {
        let mut walk = Walk::new(bytes, Some(Vec::new()));
        walk.value(self)?;
        walk.reader.finish()?;
        Ok(walk.fields.unwrap_or_default())
    }

    /// The fields in which two encoded values differ, in the order of the encoding.
    pub fn differences(
        &self,
        left: &[u8],
        right: &[u8],
    ) -> Result<Vec<FieldDifference>, DecodeError> {
        let (left, right) = (self.fields(left)?, self.fields(right)?);
        let mut unmatched: BTreeMap<&str, &str> =
            right.iter().map(|field| (&*field.path, &*field.value)).collect();
        let mut found = Vec::new();
        for Field { path, value, .. } in left {
            let other = unmatched.remove(&*path);
            if other != Some(&value) {
                found.push(FieldDifference {
                    path,
                    left: Some(value),
                    right: other.map(Into::into),
                });
            }
        }
        let only_right = right.iter().filter(|field| unmatched.contains_key(&*field.path));
        found.extend(only_right.map(|field| FieldDifference {
            path: field.path.clone(),
            left: None,
            right: Some(field.value.clone()),
        }));
        Ok(found)
    }

    /// The whole value on one line.
    pub(crate) fn describe(&self, bytes: &[u8]) -> Result<String, DecodeError> {
        let fields = self.fields(bytes)?;
        if let [only] = fields.as_slice()
            && ["", "0"].contains(&&*only.path)
        {
            return Ok(only.value.clone());
        }
        let parts: Vec<_> =
            fields.iter().map(|field| format!("{}: {}", field.path, field.value)).collect();
        Ok(format!("{{{}}}", parts.join(", ")))
    }

    /// Takes one value off `reader`, on its budget.
    pub(crate) fn split<'a>(&self, reader: &mut Reader<'a>) -> Result<&'a [u8], DecodeError> {
        let bytes = reader.remaining();
        let mut walk = Walk::new(bytes, None);
        std::mem::swap(&mut walk.reader, reader);
        let result = walk.value(self).map(|()| &bytes[..walk.offset()]);
        *reader = walk.reader;
        result
    }
}

struct Walk<'a> {
    reader: Reader<'a>,
    len: usize,
    path: String,
    /// `None` when the walk only looks for the value's end.
    fields: Option<Vec<Field>>,
}

impl<'a> Walk<'a> {
    fn new(bytes: &'a [u8], fields: Option<Vec<Field>>) -> Self {
        Self { reader: Reader::new(bytes), len: bytes.len(), path: String::new(), fields }
    }

    fn offset(&self) -> usize {
        self.len - self.reader.remaining().len()
    }

    fn record(
        &mut self,
        start: usize,
        is_number: bool,
        value: impl FnOnce() -> String,
    ) -> Result<(), DecodeError> {
        let bytes = start..self.offset();
        if let Some(fields) = &mut self.fields {
            self.reader.charge::<u8>(self.path.len() + size_of::<Field>())?;
            fields.push(Field { path: self.path.clone(), value: value(), bytes, is_number });
        }
        Ok(())
    }

    fn scalar<T: State + std::fmt::Debug>(&mut self, is_number: bool) -> Result<(), DecodeError> {
        let start = self.offset();
        let value = T::decode(&mut self.reader)?;
        self.record(start, is_number, || format!("{value:?}"))
    }

    fn integer(
        &mut self,
        len: u8,
        signed: bool,
        show: impl FnOnce(i128) -> String,
    ) -> Result<(), DecodeError> {
        let start = self.offset();
        let bytes = self.reader.take(usize::from(len))?;
        let negative = signed && bytes.last().is_some_and(|high| high & 0x80 != 0);
        let value = bytes
            .iter()
            .rev()
            .fold(-i128::from(negative), |high, low| high << 8 | i128::from(*low));
        self.record(start, true, || show(value))
    }

    /// Runs `inside` with a segment added to the path.
    fn under(
        &mut self,
        segment: std::fmt::Arguments<'_>,
        inside: impl FnOnce(&mut Self) -> Result<(), DecodeError>,
    ) -> Result<(), DecodeError> {
        self.reader.charge::<u8>(1)?;
        let outer = self.path.len();
        if self.fields.is_some() {
            self.path.write_fmt(segment).expect("writing to a string succeeds");
        }
        let result = inside(self);
        self.path.truncate(outer);
        result
    }

    fn member(
        &mut self,
        name: &str,
        inside: impl FnOnce(&mut Self) -> Result<(), DecodeError>,
    ) -> Result<(), DecodeError> {
        let dot = if self.path.is_empty() { "" } else { "." };
        self.under(format_args!("{dot}{name}"), inside)
    }

    fn length(&mut self) -> Result<u32, DecodeError> {
        let start = self.offset();
        let len = u32::decode(&mut self.reader)?;
        self.member("len()", |walk| walk.record(start, false, || len.to_string()))?;
        Ok(len)
    }

    fn items(&mut self, len: u32, item: &Shape) -> Result<(), DecodeError> {
        (0..len).try_for_each(|at| self.under(format_args!("[{at}]"), |walk| walk.value(item)))
    }

    fn entry(&mut self, key: &Shape, value: &Shape) -> Result<(), DecodeError> {
        let start = self.offset();
        let key_bytes = key.split(&mut self.reader)?;
        let key = if self.fields.is_some() { key.describe(key_bytes)? } else { String::new() };
        self.under(format_args!("[{key}]"), |walk| {
            let value_start = walk.offset();
            walk.value(value)?;
            // A value of no size has no field that would show the key.
            if walk.offset() == value_start {
                walk.record(start, false, || "{}".into())
            } else {
                Ok(())
            }
        })
    }

    fn value(&mut self, shape: &Shape) -> Result<(), DecodeError> {
        let start = self.offset();
        match shape {
            Shape::Bool => self.scalar::<bool>(false),
            Shape::F32 => self.scalar::<f32>(true),
            Shape::F64 => self.scalar::<f64>(true),
            Shape::Char => self.scalar::<char>(false),
            Shape::Text => self.scalar::<String>(false),
            Shape::Entity => self.scalar::<Entity>(false),
            Shape::Unsigned { bytes } => {
                self.integer(*bytes, false, |n| n.cast_unsigned().to_string())
            }
            Shape::Signed { bytes } => self.integer(*bytes, true, |n| n.to_string()),
            Shape::Fixed { bytes, fraction_bits } => {
                self.integer(*bytes, true, |n| decimal(n, *fraction_bits))
            }
            Shape::Opaque => {
                let bytes = self.reader.prefixed()?;
                self.record(start, false, || match bytes.len() {
                    ..=MAX_SHOWN_BYTES => format!("{bytes:02x?}"),
                    len => format!("{len} bytes with CRC {:08x}", crc32fast::hash(bytes)),
                })
            }
            Shape::Option(inner) => {
                let present = bool::decode(&mut self.reader)?;
                self.record(start, false, || if present { "Some" } else { "None" }.into())?;
                if present { self.member("Some", |walk| walk.value(inner)) } else { Ok(()) }
            }
            Shape::Array { len, item } => self.items(*len, item),
            Shape::List(item) => self.length().and_then(|len| self.items(len, item)),
            Shape::Map { key, value } => {
                (0..self.length()?).try_for_each(|_| self.entry(key, value))
            }
            Shape::Struct(fields) => fields
                .iter()
                .try_for_each(|(name, field)| self.member(name, |walk| walk.value(field))),
            Shape::Enum(variants) => {
                let variant = variants.get(usize::from(u8::decode(&mut self.reader)?));
                let (name, fields) = variant.ok_or(DecodeError::Invalid("enum variant"))?;
                self.record(start, false, || name.clone())?;
                self.member(name, |walk| walk.value(fields))
            }
        }
    }
}

/// A fixed-point number, rounded to just enough digits to tell it from its neighbours.
fn decimal(units: i128, fraction_bits: u8) -> String {
    let fraction_bits = u32::from(fraction_bits.min(64));
    let digits = (1_u128 << fraction_bits).ilog10() + 1;
    let magnitude = units.unsigned_abs();
    let fraction = magnitude & ((1 << fraction_bits) - 1);
    // Scaling by 5^digits and shifting by less keeps the product within 128 bits.
    let shift = fraction_bits.saturating_sub(digits);
    let scaled = (fraction * 5_u128.pow(digits) + (1 << shift >> 1)) >> shift;
    let sign = if units < 0 { "-" } else { "" };
    let text =
        format!("{sign}{}.{scaled:0width$}", magnitude >> fraction_bits, width = digits as usize);
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}
