use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use retick::ecs::{DecodeError, Layout, Reader, Shape, Sink, State};

/// A list that cannot change, and that its clones share. It reads as a slice.
#[derive(Clone)]
pub struct Shared<T>(Arc<Contents<T>>);

struct Contents<T> {
    items: Vec<T>,
    /// Kept, since a level's mesh is compared and encoded in every tick in which anything moves.
    encoded: Vec<u8>,
}

impl<T: State> FromIterator<T> for Shared<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let items: Vec<T> = items.into_iter().collect();
        Self(Arc::new(Contents { encoded: items.to_bytes(), items }))
    }
}

impl<T> Deref for Shared<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0.items
    }
}

impl<T> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.encoded == other.0.encoded
    }
}

impl<T: fmt::Debug> fmt::Debug for Shared<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.items.fmt(f)
    }
}

impl<T: State> State for Shared<T> {
    const LAYOUT: Layout = Layout::VARIABLE;

    fn shape() -> Shape {
        Vec::<T>::shape()
    }

    fn encode(&self, out: &mut impl Sink) {
        out.put(&self.0.encoded);
    }

    fn decode(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        Vec::decode(reader).map(Self::from_iter)
    }
}
