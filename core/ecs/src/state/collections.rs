//! `State` for the types that own heap data.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use super::{DecodeError, Layout, Reader, Shape, Sink, State, encode_len};

macro_rules! pointers {
    ($($pointer:ident),*) => {$(
        impl<T: State> State for $pointer<T> {
            const LAYOUT: Layout = T::LAYOUT.boxed();

            fn shape() -> Shape {
                T::shape()
            }

            fn encode(&self, out: &mut impl Sink) {
                T::encode(self, out);
            }

            fn decode(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
                reader.charge::<T>(1)?;
                T::decode(reader).map(Self::new)
            }
        }
    )*};
}

pointers!(Box, Arc);

macro_rules! slices {
    ($($list:ty),*) => {$(
        impl<T: State> State for $list {
            const LAYOUT: Layout = T::LAYOUT.listed();

            fn shape() -> Shape {
                Shape::List(Box::new(T::shape()))
            }

            fn encode(&self, out: &mut impl Sink) {
                encode_len(self.len(), out);
                T::encode_slice(self, out);
            }

            fn decode(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
                let len = reader.len_of::<T>()?;
                T::decode_vec(len, reader).map(Self::from)
            }
        }
    )*};
}

slices!(Vec<T>, Box<[T]>, Arc<[T]>);

macro_rules! texts {
    ($($text:ty),*) => {$(
        impl State for $text {
            const LAYOUT: Layout = Layout::VARIABLE;

            fn shape() -> Shape {
                Shape::Text
            }

            fn encode(&self, out: &mut impl Sink) {
                encode_len(self.len(), out);
                out.put(self.as_bytes());
            }

            fn decode(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
                str::from_utf8(reader.prefixed()?).map(Self::from).map_err(|_| DecodeError::Invalid("text"))
            }
        }
    )*};
}

texts!(String, Box<str>, Arc<str>);

impl<T: State> State for VecDeque<T> {
    const LAYOUT: Layout = T::LAYOUT.listed();

    fn shape() -> Shape {
        Vec::<T>::shape()
    }

    fn encode(&self, out: &mut impl Sink) {
        encode_len(self.len(), out);
        self.iter().for_each(|item| item.encode(out));
    }

    fn decode(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        Vec::decode(reader).map(Self::from)
    }
}

impl<T: State + Ord> State for BTreeSet<T> {
    const LAYOUT: Layout = T::LAYOUT.listed();

    fn shape() -> Shape {
        Vec::<T>::shape()
    }

    fn encode(&self, out: &mut impl Sink) {
        encode_len(self.len(), out);
        self.iter().for_each(|item| item.encode(out));
    }

    fn decode(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        let items = Vec::<T>::decode(reader)?;
        if !items.is_sorted_by(|one, next| one < next) {
            return Err(DecodeError::Invalid("order of a set"));
        }
        Ok(Self::from_iter(items))
    }
}

impl<K: State + Ord, V: State> State for BTreeMap<K, V> {
    const LAYOUT: Layout = <(K, V)>::LAYOUT.listed();

    fn shape() -> Shape {
        Shape::Map { key: Box::new(K::shape()), value: Box::new(V::shape()) }
    }

    fn encode(&self, out: &mut impl Sink) {
        encode_len(self.len(), out);
        for (key, value) in self {
            key.encode(out);
            value.encode(out);
        }
    }

    fn decode(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        let entries = Vec::<(K, V)>::decode(reader)?;
        if !entries.is_sorted_by(|one, next| one.0 < next.0) {
            return Err(DecodeError::Invalid("order of a map"));
        }
        Ok(Self::from_iter(entries))
    }
}
