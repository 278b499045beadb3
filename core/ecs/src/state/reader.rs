use crate::State;

/// How much memory one decoding may ask for, however long its input.
const MAX_DECODED_BYTES: usize = 1 << 30;

/// A short input cannot claim much: it may ask for this, plus the factor below times its length.
const BASE_DECODED_BYTES: usize = 1 << 20;
const DECODED_BYTES_PER_BYTE: usize = 1024;

/// Why bytes are not the encoding of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeError {
    /// The bytes end inside the value.
    #[error("the data ends too soon")]
    Truncated,
    /// Bytes follow the value.
    #[error("there is data after the end")]
    TrailingBytes,
    /// No value of this kind is encoded that way.
    #[error("invalid {0}")]
    Invalid(&'static str),
    /// The value would take more memory than input of this length may claim.
    #[error(
        "the data claims far more memory than its length allows; if it is genuine, box the large variants in its lists"
    )]
    TooLarge,
}

/// A position in canonical bytes, with a budget for the memory that decoding them may take.
#[derive(Debug)]
pub struct Reader<'a> {
    bytes: &'a [u8],
    budget_bytes: usize,
}

impl<'a> Reader<'a> {
    /// Starts at the beginning of `bytes`.
    pub fn new(bytes: &'a [u8]) -> Self {
        let earned = bytes.len().saturating_mul(DECODED_BYTES_PER_BYTE);
        Self {
            bytes,
            budget_bytes: earned.saturating_add(BASE_DECODED_BYTES).min(MAX_DECODED_BYTES),
        }
    }

    /// The bytes that are still unread.
    pub fn remaining(&self) -> &'a [u8] {
        self.bytes
    }

    /// Reads the next `len` bytes.
    pub fn take(&mut self, len: usize) -> Result<&'a [u8], DecodeError> {
        self.bytes.split_off(..len).ok_or(DecodeError::Truncated)
    }

    pub(crate) fn array<const N: usize>(&mut self) -> Result<[u8; N], DecodeError> {
        Ok(self.take(N)?.try_into().expect("`take` gives the length that was asked for"))
    }

    /// Reads a length, then that many bytes.
    pub(crate) fn prefixed(&mut self) -> Result<&'a [u8], DecodeError> {
        let len = u32::decode(self)?;
        self.take(len as usize)
    }

    /// Reads a length, and charges for that many `T`.
    pub(crate) fn len_of<T>(&mut self) -> Result<usize, DecodeError> {
        let len = u32::decode(self)? as usize;
        self.charge::<T>(len).map(|()| len)
    }

    /// Even an item of no size costs a byte, which bounds the time too.
    pub(crate) fn charge<T>(&mut self, count: usize) -> Result<(), DecodeError> {
        let cost = count.saturating_mul(size_of::<T>().max(1));
        self.budget_bytes = self.budget_bytes.checked_sub(cost).ok_or(DecodeError::TooLarge)?;
        Ok(())
    }

    /// Lets `read` decode all of `bytes`, on this reader's budget.
    pub(crate) fn within<T>(
        &mut self,
        bytes: &[u8],
        read: impl FnOnce(&mut Reader<'_>) -> Result<T, DecodeError>,
    ) -> Result<T, DecodeError> {
        let mut inner = Reader { bytes, budget_bytes: self.budget_bytes };
        let value = read(&mut inner)?;
        self.budget_bytes = inner.budget_bytes;
        inner.finish().map(|()| value)
    }

    pub(crate) fn finish(&self) -> Result<(), DecodeError> {
        if self.bytes.is_empty() { Ok(()) } else { Err(DecodeError::TrailingBytes) }
    }
}
