//! How the storage reaches a value's bytes and its share of the checksum.

use xxhash_rust::xxh3::xxh3_64;

use crate::{DecodeError, Reader, Shape, Sink, State};

/// Lets one storage serve types with and without [`State`].
pub trait Codec<T> {
    /// Whether the type is checksummed and saved.
    const SAVED: bool;
    /// Whether [`Codec::copy`] is a copy of bits that no user code can observe.
    const PLAIN: bool;

    /// The length of the canonical bytes, if all values have the same.
    const SIZE: Option<usize>;

    /// See [`State::shape`].
    fn shape() -> Option<Shape>;
    /// See [`State::encode`].
    fn encode(value: &T, out: &mut Vec<u8>);
    /// See [`State::decode`].
    fn decode(reader: &mut Reader<'_>) -> Result<T, DecodeError>;
    /// A value's share of the checksum: XXH3-64 of its canonical bytes, then its holder's index, then
    /// zeros up to a multiple of 8 bytes. The hash is not linear, so two entities that swap values,
    /// or change in the same way, do not cancel out in a sum of leaves.
    fn leaf(value: &T, index: u32, scratch: &mut Vec<u8>) -> u64;
    /// A clone; for a plain type, [`State::copy_plain`].
    fn copy(value: &T) -> T;
}

/// The codec of types with [`State`].
pub struct Saved;

/// The codec of `#[state(unsaved)]` types.
pub struct Unsaved;

const MAX_STACK_VALUE_BYTES: usize = 120;
/// XXH3 reads other lengths as overlapping words, which stalls a CPU that has just written them.
const WORD_BYTES: usize = 8;

/// With the length known at compile time, a small value is hashed without leaving the registers.
struct StackSink {
    bytes: [u8; MAX_STACK_VALUE_BYTES + WORD_BYTES],
    len: usize,
}

impl Sink for StackSink {
    #[inline(always)]
    fn put(&mut self, bytes: &[u8]) {
        self.bytes[self.len..][..bytes.len()].copy_from_slice(bytes);
        self.len += bytes.len();
    }
}

/// [`Codec::leaf`] of the value with these canonical bytes.
pub(crate) fn leaf_of_bytes(bytes: &[u8], index: u32, scratch: &mut Vec<u8>) -> u64 {
    scratch.clear();
    scratch.extend_from_slice(bytes);
    finish_leaf(scratch, index)
}

fn finish_leaf(bytes: &mut Vec<u8>, index: u32) -> u64 {
    index.encode(bytes);
    bytes.resize(bytes.len().next_multiple_of(WORD_BYTES), 0);
    xxh3_64(bytes)
}

impl<T: State> Codec<T> for Saved {
    const SAVED: bool = true;
    const SIZE: Option<usize> = T::LAYOUT.fixed_size();
    const PLAIN: bool = T::LAYOUT.is_plain() && !std::mem::needs_drop::<T>();

    fn shape() -> Option<Shape> {
        Some(T::shape())
    }

    fn encode(value: &T, out: &mut Vec<u8>) {
        value.encode(out);
    }

    fn decode(reader: &mut Reader<'_>) -> Result<T, DecodeError> {
        T::decode(reader)
    }

    #[inline(always)]
    fn leaf(value: &T, index: u32, scratch: &mut Vec<u8>) -> u64 {
        if const { matches!(T::LAYOUT.fixed_size(), Some(..=MAX_STACK_VALUE_BYTES)) } {
            let mut sink = StackSink { bytes: [0; _], len: 0 };
            value.encode(&mut sink);
            index.encode(&mut sink);
            xxh3_64(&sink.bytes[..sink.len.next_multiple_of(WORD_BYTES)])
        } else {
            scratch.clear();
            value.encode(scratch);
            finish_leaf(scratch, index)
        }
    }

    #[inline(always)]
    fn copy(value: &T) -> T {
        if <Self as Codec<T>>::PLAIN { value.copy_plain() } else { value.clone() }
    }
}

impl<T: Clone> Codec<T> for Unsaved {
    const SAVED: bool = false;
    const SIZE: Option<usize> = None;
    const PLAIN: bool = false;

    fn shape() -> Option<Shape> {
        None
    }

    fn encode(_: &T, _: &mut Vec<u8>) {}

    fn decode(_: &mut Reader<'_>) -> Result<T, DecodeError> {
        Err(DecodeError::Invalid("value: its type is marked unsaved"))
    }

    fn leaf(_: &T, _: u32, _: &mut Vec<u8>) -> u64 {
        0
    }

    fn copy(value: &T) -> T {
        value.clone()
    }
}
