//! A value as its difference from an earlier one. A part that is unchanged takes one bit, however
//! much is inside it, and a number takes about the bits of its step.

use rollback_ecs::{DecodeError, Shape};

use super::{BitReader, BitWriter};

const MISSHAPEN: &str = "a value's bytes follow its `State::shape`";
const LENGTH_BYTES: usize = 4;

/// What the coding needs of a [`Shape`].
pub(in crate::stream) struct Form {
    /// If all values have the same.
    size: Option<usize>,
    parts: Parts,
}

enum Parts {
    /// Of 1 to 8 bytes.
    Number(usize),
    Fields(Vec<Form>),
    Array(usize, Box<Form>),
    /// A length, then the items.
    List(Box<Form>),
    /// A byte that picks one of these.
    Choice(Vec<Form>),
}

impl Form {
    pub(in crate::stream) fn of(shape: &Shape) -> Self {
        let each = |parts: &[(String, Shape)]| parts.iter().map(|(_, it)| Self::of(it)).collect();
        let list = |item| Self::new(Parts::List(Box::new(item)));
        match shape {
            Shape::Bool => Self::number(1),
            Shape::F32 | Shape::Char => Self::number(4),
            Shape::F64 => Self::number(8),
            Shape::Unsigned { bytes } | Shape::Signed { bytes } | Shape::Fixed { bytes, .. } => {
                Self::number((*bytes).into())
            }
            Shape::Entity => Self::fields(vec![Self::number(4), Self::number(4)]),
            Shape::Option(inner) => {
                Self::new(Parts::Choice(vec![Self::fields(Vec::new()), Self::of(inner)]))
            }
            Shape::Array { len, item } => {
                Self::new(Parts::Array(*len as usize, Box::new(Self::of(item))))
            }
            Shape::List(item) => list(Self::of(item)),
            Shape::Map { key, value } => list(Self::fields(vec![Self::of(key), Self::of(value)])),
            Shape::Struct(fields) => Self::fields(each(fields)),
            Shape::Enum(variants) => Self::new(Parts::Choice(each(variants))),
            Shape::Text | Shape::Opaque => list(Self::number(1)),
            _ => unreachable!("`retick` and `rollback_ecs` are released together"),
        }
    }

    fn number(bytes: usize) -> Self {
        match bytes {
            ..=8 => Self::new(Parts::Number(bytes)),
            _ => Self::fields(vec![Self::number(8), Self::number(bytes - 8)]),
        }
    }

    fn fields(mut fields: Vec<Self>) -> Self {
        fields.retain(|field| field.size != Some(0));
        if fields.len() == 1 { fields.remove(0) } else { Self::new(Parts::Fields(fields)) }
    }

    fn new(parts: Parts) -> Self {
        let size = match &parts {
            Parts::Number(bytes) => Some(*bytes),
            Parts::Fields(fields) => fields.iter().map(|field| field.size).sum(),
            Parts::Array(0, _) => Some(0),
            Parts::Array(len, item) => item.size.map(|size| size * len),
            Parts::List(_) | Parts::Choice(_) => None,
        };
        Self { size, parts }
    }

    /// Takes one value off the front of `bytes`.
    #[inline]
    fn split<'a>(&self, bytes: &mut &'a [u8]) -> &'a [u8] {
        let len = self.size.unwrap_or_else(|| self.measure(bytes));
        bytes.split_off(..len).expect(MISSHAPEN)
    }

    fn measure(&self, bytes: &[u8]) -> usize {
        let mut rest = bytes;
        let items = |item: &Self, count: usize, rest: &mut &[u8]| match item.size {
            Some(size) => _ = rest.split_off(..size * count).expect(MISSHAPEN),
            None => (0..count).for_each(|_| _ = item.split(rest)),
        };
        match &self.parts {
            Parts::Number(size) => return *size,
            Parts::Fields(fields) => fields.iter().for_each(|field| _ = field.split(&mut rest)),
            Parts::Array(len, item) => items(item, *len, &mut rest),
            Parts::List(item) => items(item, split_length(&mut rest), &mut rest),
            Parts::Choice(variants) => {
                let tag = rest.split_off_first().expect(MISSHAPEN);
                variants.get(usize::from(*tag)).expect(MISSHAPEN).split(&mut rest);
            }
        }
        bytes.len() - rest.len()
    }

    /// With no `old` value, numbers are coded as steps from zero.
    pub(in crate::stream) fn write(&self, old: Option<&[u8]>, new: &[u8], out: &mut BitWriter) {
        let (mut old, mut new) = (old, new);
        match &self.parts {
            _ if self.size == Some(0) => {}
            Parts::Number(size) => write_number(*size, old.map_or(0, number), number(new), out),
            _ if old.is_some_and(|old| !out.flag(old != new)) => {}
            Parts::Fields(fields) => {
                fields.iter().for_each(|field| field.write_next(&mut old, &mut new, out));
            }
            Parts::Array(len, item) => {
                (0..*len).for_each(|_| item.write_next(&mut old, &mut new, out));
            }
            Parts::List(item) => {
                let (old_len, len) = (old.as_mut().map_or(0, split_length), split_length(&mut new));
                write_number(LENGTH_BYTES, old_len as u64, len as u64, out);
                while !new.is_empty() {
                    old.take_if(|old| old.is_empty());
                    item.write_next(&mut old, &mut new, out);
                }
            }
            Parts::Choice(variants) => {
                let (tag, old) = (new[0], old.filter(|old| old[0] == new[0]));
                out.bits(tag.into(), tag_bits(variants));
                variants[usize::from(tag)].write(old.map(|old| &old[1..]), &new[1..], out);
            }
        }
    }

    #[inline]
    fn write_next(&self, old: &mut Option<&[u8]>, new: &mut &[u8], out: &mut BitWriter) {
        self.write(old.as_mut().map(|old| self.split(old)), self.split(new), out);
    }

    /// Appends bytes that follow the shape. Every part that has any takes a bit at least, so the
    /// work is bounded by the sizes of the input and of `old`.
    pub(in crate::stream) fn read(
        &self,
        mut old: Option<&[u8]>,
        from: &mut BitReader<'_>,
        out: &mut Vec<u8>,
    ) -> Result<(), DecodeError> {
        match &self.parts {
            _ if self.size == Some(0) => {}
            Parts::Number(size) => {
                let value = read_number(*size, old.map_or(0, number), from)?;
                out.extend_from_slice(&value.to_le_bytes()[..*size]);
            }
            _ if old.is_some() && !from.flag()? => out.extend_from_slice(old.unwrap_or_default()),
            Parts::Fields(fields) => {
                fields.iter().try_for_each(|field| field.read_next(&mut old, from, out))?;
            }
            Parts::Array(len, item) => {
                (0..*len).try_for_each(|_| item.read_next(&mut old, from, out))?;
            }
            Parts::List(item) => {
                let old_len = old.as_mut().map_or(0, split_length);
                let len = read_number(LENGTH_BYTES, old_len as u64, from)? as u32;
                out.extend_from_slice(&len.to_le_bytes());
                for _ in 0..if item.size == Some(0) { 0 } else { len } {
                    old.take_if(|old| old.is_empty());
                    item.read_next(&mut old, from, out)?;
                }
            }
            Parts::Choice(variants) => {
                let tag = from.bits(tag_bits(variants))? as u8;
                let variant = variants.get(usize::from(tag));
                let variant = variant.ok_or(DecodeError::Invalid("enum variant"))?;
                out.push(tag);
                variant.read(old.and_then(|old| old.strip_prefix(&[tag])), from, out)?;
            }
        }
        Ok(())
    }

    fn read_next(
        &self,
        old: &mut Option<&[u8]>,
        from: &mut BitReader<'_>,
        out: &mut Vec<u8>,
    ) -> Result<(), DecodeError> {
        self.read(old.as_mut().map(|old| self.split(old)), from, out)
    }
}

fn tag_bits(variants: &[Form]) -> u32 {
    variants.len().max(2).next_power_of_two().ilog2()
}

fn split_length(bytes: &mut &[u8]) -> usize {
    number(bytes.split_off(..LENGTH_BYTES).expect(MISSHAPEN)) as usize
}

#[inline]
fn number(bytes: &[u8]) -> u64 {
    match bytes.try_into() {
        Ok(whole) => u64::from_le_bytes(whole),
        Err(_) => bytes.iter().rev().fold(0, |high, low| high << 8 | u64::from(*low)),
    }
}

/// How many bits say how long a step is, and how many zero bytes it ends in. Whole fixed-point
/// numbers end in four.
fn prefix_bits(size: usize) -> (u32, u32) {
    ((size * 8).next_power_of_two().ilog2(), if size == 8 { 3 } else { 0 })
}

#[inline]
fn write_number(size: usize, old: u64, new: u64, out: &mut BitWriter) {
    if !out.flag(old != new) {
        return;
    }
    let (unused, (length_bits, zeros_bits)) = (64 - 8 * size as u32, prefix_bits(size));
    let step = (new.wrapping_sub(old) << unused).cast_signed() >> unused;
    let zeros = if zeros_bits > 0 { step.trailing_zeros() / 8 } else { 0 };
    let magnitude = step.unsigned_abs() >> (8 * zeros);
    // The highest bit is always set, so it need not travel.
    let length = magnitude.ilog2();
    out.flag(step < 0);
    out.bits(zeros.into(), zeros_bits);
    out.bits(length.into(), length_bits);
    out.bits(magnitude ^ 1 << length, length);
}

fn read_number(size: usize, old: u64, from: &mut BitReader<'_>) -> Result<u64, DecodeError> {
    if !from.flag()? {
        return Ok(old);
    }
    let ((length_bits, zeros_bits), is_negative) = (prefix_bits(size), from.flag()?);
    let (zeros, length) = (from.bits(zeros_bits)?, from.bits(length_bits)? as u32);
    let magnitude = (from.bits(length)? | 1 << length) << (8 * zeros);
    Ok(if is_negative { old.wrapping_sub(magnitude) } else { old.wrapping_add(magnitude) })
}
