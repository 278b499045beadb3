//! Canonical bytes: little-endian, `usize` as 64 bits, floats by their bits with one NaN, lengths
//! as 32 bits, and `Option` and enum tags as one byte.

mod collections;
mod fields;
#[cfg(feature = "serde")]
mod opaque;
mod reader;
mod scalars;
mod shape;

pub use fields::{Field, FieldDifference};
#[cfg(feature = "serde")]
pub use opaque::Opaque;
pub use reader::{DecodeError, Reader};
pub use shape::Shape;

/// A value with one encoding on every platform, and a [`Shape`] that names its parts.
///
/// Derive it for the types of your fields; `derive(Component)` and `derive(Resource)` include it.
/// `#[state(serde)]` on a field admits a foreign serde type as one opaque value. A type cannot
/// contain itself: link such values through [`Entity`](crate::Entity) handles or indices.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be part of deterministic state",
    label = "has no canonical bytes",
    note = "for your own type, add `#[derive(State, Clone)]`; for a foreign serde type, mark the field `#[state(serde)]`",
    note = "use `BTreeMap` for a hash map, `Tick` for a clock, and the plain value for a cell or a lock"
)]
pub trait State: Clone + Send + Sync + 'static {
    /// What is known of the encoding at compile time.
    const LAYOUT: Layout;

    /// Describes what [`State::encode`] writes.
    fn shape() -> Shape;

    /// Writes the canonical bytes.
    fn encode(&self, out: &mut impl Sink);

    /// Reads what [`State::encode`] wrote. Any other bytes give an error, never a panic.
    fn decode(reader: &mut Reader<'_>) -> Result<Self, DecodeError>;

    /// The canonical bytes.
    fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.encode(&mut bytes);
        bytes
    }

    /// Decodes a value that fills `bytes` exactly.
    fn from_bytes(bytes: &[u8]) -> Result<Self, DecodeError> {
        let mut reader = Reader::new(bytes);
        let value = Self::decode(&mut reader)?;
        reader.finish().map(|()| value)
    }

    /// A copy that runs no `Clone` of the user's, so that a block can be copied before it is known
    /// which of its values will be written.
    #[doc(hidden)]
    #[inline(always)]
    fn copy_plain(&self) -> Self {
        self.clone()
    }

    #[doc(hidden)]
    #[inline]
    fn encode_slice(values: &[Self], out: &mut impl Sink) {
        for value in values {
            value.encode(out);
        }
    }

    #[doc(hidden)]
    fn decode_vec(len: usize, reader: &mut Reader<'_>) -> Result<Vec<Self>, DecodeError> {
        (0..len).map(|_| Self::decode(reader)).collect()
    }
}

/// Where canonical bytes go.
pub trait Sink {
    /// Appends `bytes`.
    fn put(&mut self, bytes: &[u8]);
}

impl Sink for Vec<u8> {
    #[inline]
    fn put(&mut self, bytes: &[u8]) {
        self.extend_from_slice(bytes);
    }
}

/// What is known of a type's encoding at compile time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    size: Option<usize>,
    plain: bool,
}

impl Layout {
    /// For a type that owns heap data, or whose encoding varies in length.
    pub const VARIABLE: Self = Self { size: None, plain: false };

    /// For a type that is always encoded in `size` bytes, and is cloned by copying its bits.
    pub const fn plain(size: usize) -> Self {
        Self { size: Some(size), plain: true }
    }

    /// The length of the encoding, if all values have the same.
    pub const fn fixed_size(self) -> Option<usize> {
        self.size
    }

    pub(crate) const fn is_plain(self) -> bool {
        self.plain
    }

    /// Behind a pointer. Taking the layout of what is pointed to makes a recursive type, whose
    /// shape would have no end, a compile error.
    pub(crate) const fn boxed(self) -> Self {
        Self { size: self.size, plain: false }
    }

    pub(crate) const fn listed(self) -> Self {
        Self::VARIABLE
    }

    pub(crate) const fn repeated(self, count: usize) -> Self {
        let size = match self.size {
            Some(size) => size.checked_mul(count),
            None => None,
        };
        Self { size, plain: self.plain }
    }

    #[doc(hidden)]
    pub const fn of_fields(mut fields: &[Self]) -> Self {
        let mut whole = Self::plain(0);
        while let [field, rest @ ..] = fields {
            whole.plain &= field.plain;
            whole.size = match (whole.size, field.size) {
                (Some(so_far), Some(size)) => so_far.checked_add(size),
                _ => None,
            };
            fields = rest;
        }
        whole
    }

    #[doc(hidden)]
    pub const fn of_variants(mut variants: &[Self]) -> Self {
        let mut payload = variants[0];
        while let [variant, rest @ ..] = variants {
            payload.plain &= variant.plain;
            if !matches!((payload.size, variant.size), (Some(one), Some(other)) if one == other) {
                payload.size = None;
            }
            variants = rest;
        }
        Self::of_fields(&[Self::plain(1), payload])
    }
}

fn encode_len(len: usize, out: &mut impl Sink) {
    u32::try_from(len).expect("a collection in the state has fewer than 2^32 items").encode(out);
}
