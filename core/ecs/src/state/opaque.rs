use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{DecodeError, Layout, Reader, Shape, Sink, State};

/// Stands in for [`State`] on a `#[state(serde)]` field: its postcard bytes, after their length.
pub struct Opaque<T>(PhantomData<T>);

#[expect(missing_docs, reason = "each item mirrors the one of `State`")]
impl<T: Serialize + DeserializeOwned + Clone> Opaque<T> {
    pub const LAYOUT: Layout = Layout::VARIABLE;

    pub fn shape() -> Shape {
        Shape::Opaque
    }

    pub fn encode(value: &T, out: &mut impl Sink) {
        let bytes = postcard::to_allocvec(value).unwrap_or_else(|error| {
            panic!("`{}` cannot be a `#[state(serde)]` field: {error}", std::any::type_name::<T>())
        });
        bytes.encode(out);
    }

    pub fn decode(reader: &mut Reader<'_>) -> Result<T, DecodeError> {
        match postcard::take_from_bytes(reader.prefixed()?) {
            Ok((value, [])) => Ok(value),
            _ => Err(DecodeError::Invalid("serde field")),
        }
    }

    pub fn copy_plain(value: &T) -> T {
        value.clone()
    }
}
