use std::fmt;

use super::{DecodeError, Layout, Reader, Sink, State, encode_len};

/// How deeply a stored shape may nest. It bounds the recursion of all code that walks one.
const MAX_DEPTH_LEVELS: usize = 64;

/// The structure of a type's canonical bytes. With it, they can be read without the type.
///
/// It holds the names of fields and variants but not of types, so moving or renaming a nested type
/// changes nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the variants' own lines explain their fields")]
pub enum Shape {
    /// One byte, 0 or 1.
    Bool,
    /// An unsigned integer of 1 to 16 `bytes`.
    Unsigned { bytes: u8 },
    /// A two's-complement integer of 1 to 16 `bytes`.
    Signed { bytes: u8 },
    /// A signed integer of 1 to 8 `bytes` that counts units of 2 to the power of `-fraction_bits`.
    Fixed { bytes: u8, fraction_bits: u8 },
    /// The bits of an `f32`.
    F32,
    /// The bits of an `f64`.
    F64,
    /// A Unicode scalar value in 32 bits.
    Char,
    /// A length, then UTF-8.
    Text,
    /// An index and a generation, 32 bits each.
    Entity,
    /// A length, then bytes of unknown structure.
    Opaque,
    /// A `Bool`, then the value if it is true.
    Option(Box<Shape>),
    /// `len` times the `item`.
    Array { len: u32, item: Box<Shape> },
    /// A length, then the items.
    List(Box<Shape>),
    /// A length, then each `key` with its `value`, in order of the keys.
    Map { key: Box<Shape>, value: Box<Shape> },
    /// Each field in turn. A tuple's fields are named by their positions.
    Struct(Vec<(String, Shape)>),
    /// The variant's position in one byte, then its `Struct`.
    Enum(Vec<(String, Shape)>),
}

impl Shape {
    // The tags are part of the snapshot format.
    fn write(&self, out: &mut Vec<u8>) {
        match self {
            Self::Bool => out.push(0),
            Self::Unsigned { bytes } => out.extend([1, *bytes]),
            Self::Signed { bytes } => out.extend([2, *bytes]),
            Self::Fixed { bytes, fraction_bits } => out.extend([3, *bytes, *fraction_bits]),
            Self::F32 => out.push(4),
            Self::F64 => out.push(5),
            Self::Char => out.push(6),
            Self::Text => out.push(7),
            Self::Entity => out.push(8),
            Self::Opaque => out.push(9),
            Self::Option(inner) => {
                out.push(10);
                inner.write(out);
            }
            Self::Array { len, item } => {
                (11_u8, *len).encode(out);
                item.write(out);
            }
            Self::List(item) => {
                out.push(12);
                item.write(out);
            }
            Self::Map { key, value } => {
                out.push(13);
                key.write(out);
                value.write(out);
            }
            Self::Struct(parts) | Self::Enum(parts) => {
                out.push(if matches!(self, Self::Struct(_)) { 14 } else { 15 });
                encode_len(parts.len(), out);
                for (name, part) in parts {
                    name.encode(out);
                    part.write(out);
                }
            }
        }
    }

    fn read(reader: &mut Reader<'_>, depth: usize) -> Result<Self, DecodeError> {
        const INVALID: DecodeError = DecodeError::Invalid("shape");
        if depth > MAX_DEPTH_LEVELS {
            return Err(INVALID);
        }
        let at_most = |reader: &mut Reader<'_>, range: std::ops::RangeInclusive<u8>| {
            u8::decode(reader).and_then(|n| if range.contains(&n) { Ok(n) } else { Err(INVALID) })
        };
        let boxed = |reader: &mut Reader<'_>| Self::read(reader, depth + 1).map(Box::new);
        let parts = |reader: &mut Reader<'_>| {
            let len = reader.len_of::<(String, Self)>()?;
            let part = |_| Ok((String::decode(reader)?, Self::read(reader, depth + 1)?));
            (0..len).map(part).collect::<Result<Vec<_>, DecodeError>>()
        };
        Ok(match u8::decode(reader)? {
            0 => Self::Bool,
            1 => Self::Unsigned { bytes: at_most(reader, 1..=16)? },
            2 => Self::Signed { bytes: at_most(reader, 1..=16)? },
            3 => Self::Fixed {
                bytes: at_most(reader, 1..=8)?,
                fraction_bits: at_most(reader, 0..=64)?,
            },
            4 => Self::F32,
            5 => Self::F64,
            6 => Self::Char,
            7 => Self::Text,
            8 => Self::Entity,
            9 => Self::Opaque,
            10 => Self::Option(boxed(reader)?),
            11 => Self::Array { len: u32::decode(reader)?, item: boxed(reader)? },
            12 => Self::List(boxed(reader)?),
            13 => Self::Map { key: boxed(reader)?, value: boxed(reader)? },
            14 => Self::Struct(parts(reader)?),
            15 => Self::Enum(parts(reader)?),
            _ => return Err(INVALID),
        })
    }
}

impl State for Shape {
    const LAYOUT: Layout = Layout::VARIABLE;

    fn shape() -> Shape {
        Self::Opaque
    }

    fn encode(&self, out: &mut impl Sink) {
        let mut bytes = Vec::new();
        self.write(&mut bytes);
        bytes.encode(out);
    }

    fn decode(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        let bytes = reader.prefixed()?;
        reader.within(bytes, |inner| Self::read(inner, 0))
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bits = |bytes: &u8| u32::from(*bytes) * 8;
        match self {
            Self::Bool => f.write_str("bool"),
            Self::Unsigned { bytes } => write!(f, "u{}", bits(bytes)),
            Self::Signed { bytes } => write!(f, "i{}", bits(bytes)),
            Self::Fixed { bytes, fraction_bits } => {
                write!(f, "fixed{}.{fraction_bits}", bits(bytes))
            }
            Self::F32 => f.write_str("f32"),
            Self::F64 => f.write_str("f64"),
            Self::Char => f.write_str("char"),
            Self::Text => f.write_str("text"),
            Self::Entity => f.write_str("entity"),
            Self::Opaque => f.write_str("opaque"),
            Self::Option(inner) => write!(f, "option<{inner}>"),
            Self::Array { len, item } => write!(f, "[{item}; {len}]"),
            Self::List(item) => write!(f, "[{item}]"),
            Self::Map { key, value } => write!(f, "map<{key}, {value}>"),
            Self::Struct(fields) => {
                let fields = fields.iter().map(|(name, field)| format!("{name}: {field}"));
                write!(f, "{{{}}}", fields.collect::<Vec<_>>().join(", "))
            }
            Self::Enum(variants) => {
                let variants = variants.iter().map(|(name, variant)| match variant {
                    Self::Struct(fields) if fields.is_empty() => name.clone(),
                    _ => format!("{name} {variant}"),
                });
                write!(f, "({})", variants.collect::<Vec<_>>().join(" | "))
            }
        }
    }
}
