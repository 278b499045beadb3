//! Writes what postcard reads, with two differences from its own encoder. Every NaN is written as
//! one, since CPUs make different ones. And shapes can be cut out: a built mesh is many times larger
//! than its vertices, never changes, and would otherwise be encoded in every tick.

use postcard::Error;
use serde::ser::{self, Serialize};

/// The enum through which parry serializes any shape.
const SHAPE_TYPE: &str = "TypedShape";

pub(crate) struct Encoder<'a> {
    bytes: &'a mut Vec<u8>,
    /// Where in `bytes` each shape belongs, if they are being cut out.
    cuts: Option<Vec<u32>>,
}

type Written = Result<(), Error>;

const ENCODABLE: &str = "rapier's lists know their lengths, and its state is under 4 GiB";

/// Appends `value`.
pub(crate) fn encode(value: &impl Serialize, bytes: &mut Vec<u8>) {
    value.serialize(&mut Encoder { bytes, cuts: None }).expect(ENCODABLE);
}

/// Appends `value` without its shapes, and returns where in `bytes` they belong.
pub(crate) fn encode_without_shapes(value: &impl Serialize, bytes: &mut Vec<u8>) -> Vec<u32> {
    let mut encoder = Encoder { bytes, cuts: Some(Vec::new()) };
    value.serialize(&mut encoder).expect(ENCODABLE);
    encoder.cuts.unwrap_or_default()
}

impl Encoder<'_> {
    #[inline]
    fn byte(&mut self, byte: u8) -> Written {
        self.bytes.push(byte);
        Ok(())
    }

    #[inline]
    fn put(&mut self, bytes: &[u8]) -> Written {
        self.bytes.extend_from_slice(bytes);
        Ok(())
    }

    #[inline]
    fn unsigned(&mut self, mut value: u64) -> Written {
        while value >= 0x80 {
            self.bytes.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.byte(value as u8)
    }

    #[inline]
    fn signed(&mut self, value: i64) -> Written {
        self.unsigned(((value << 1) ^ (value >> 63)) as u64)
    }

    #[inline]
    fn length(&mut self, len: Option<usize>) -> Result<&mut Self, Error> {
        self.unsigned(len.ok_or(Error::SerializeSeqLengthUnknown)? as u64).map(|()| self)
    }
}

macro_rules! methods {
    ($($name:ident($this:ident $(, $argument:tt: $kind:ty)*) -> $result:ty $body:block)*) => {$(
        #[inline]
        fn $name($this $(, $argument: $kind)*) -> Result<$result, Error> $body
    )*};
}

type Name = &'static str;

impl ser::Serializer for &mut Encoder<'_> {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    methods! {
        serialize_bool(self, value: bool) -> () { self.byte(value.into()) }
        serialize_u8(self, value: u8) -> () { self.byte(value) }
        serialize_i8(self, value: i8) -> () { self.byte(value as u8) }
        serialize_u16(self, value: u16) -> () { self.unsigned(value.into()) }
        serialize_u32(self, value: u32) -> () { self.unsigned(value.into()) }
        serialize_u64(self, value: u64) -> () { self.unsigned(value) }
        serialize_i16(self, value: i16) -> () { self.signed(value.into()) }
        serialize_i32(self, value: i32) -> () { self.signed(value.into()) }
        serialize_i64(self, value: i64) -> () { self.signed(value) }
        serialize_f32(self, value: f32) -> () {
            self.put(&if value.is_nan() { [0, 0, 0xc0, 0x7f] } else { value.to_le_bytes() })
        }
        serialize_f64(self, value: f64) -> () {
            self.put(&if value.is_nan() { [0, 0, 0, 0, 0, 0, 0xf8, 0x7f] } else { value.to_le_bytes() })
        }
        serialize_char(self, value: char) -> () { self.serialize_str(value.encode_utf8(&mut [0; 4])) }
        serialize_str(self, value: &str) -> () { self.serialize_bytes(value.as_bytes()) }
        serialize_bytes(self, value: &[u8]) -> () { self.length(Some(value.len()))?.put(value) }
        serialize_none(self) -> () { self.byte(0) }
        serialize_unit(self) -> () { Ok(()) }
        serialize_unit_struct(self, _: Name) -> () { Ok(()) }
        serialize_unit_variant(self, _: Name, index: u32, _: Name) -> () { self.unsigned(index.into()) }
        serialize_seq(self, len: Option<usize>) -> Self { self.length(len) }
        serialize_map(self, len: Option<usize>) -> Self { self.length(len) }
        serialize_tuple(self, _: usize) -> Self { Ok(self) }
        serialize_tuple_struct(self, _: Name, _: usize) -> Self { Ok(self) }
        serialize_struct(self, _: Name, _: usize) -> Self { Ok(self) }
        serialize_tuple_variant(self, _: Name, index: u32, _: Name, _: usize) -> Self {
            self.unsigned(index.into()).map(|()| self)
        }
        serialize_struct_variant(self, _: Name, index: u32, _: Name, _: usize) -> Self {
            self.unsigned(index.into()).map(|()| self)
        }
    }

    #[inline]
    fn serialize_u128(self, mut value: u128) -> Written {
        while value > u128::from(u64::MAX) {
            self.byte(value as u8 | 0x80)?;
            value >>= 7;
        }
        self.unsigned(value as u64)
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Written {
        self.byte(1)?;
        value.serialize(self)
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: Name, value: &T) -> Written {
        value.serialize(self)
    }

    #[inline]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        of: Name,
        index: u32,
        _: Name,
        value: &T,
    ) -> Written {
        if let Some(cuts) = self.cuts.as_mut().filter(|_| of == SHAPE_TYPE) {
            cuts.push(self.bytes.len().try_into().map_err(|_| Error::SerializeBufferFull)?);
            return Ok(());
        }
        self.unsigned(index.into())?;
        value.serialize(self)
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

/// The parts of every compound follow one another with nothing between them.
macro_rules! compounds {
    ($($compound:ident { $($method:ident($($key:ty)?))* })*) => {$(
        impl ser::$compound for &mut Encoder<'_> {
            type Ok = ();
            type Error = Error;

            $(
                #[inline]
                fn $method<T: Serialize + ?Sized>(&mut self, $(_: $key,)? value: &T) -> Written {
                    value.serialize(&mut **self)
                }
            )*

            #[inline]
            fn end(self) -> Written {
                Ok(())
            }
        }
    )*};
}

compounds! {
    SerializeSeq { serialize_element() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeMap { serialize_key() serialize_value() }
    SerializeStruct { serialize_field(Name) }
    SerializeStructVariant { serialize_field(Name) }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    fn encoded(value: &impl Serialize) -> Vec<u8> {
        let mut bytes = Vec::new();
        encode(value, &mut bytes);
        bytes
    }

    #[test]
    fn it_writes_what_postcard_writes() {
        #[derive(serde::Serialize)]
        enum Variant {
            Unit,
            Newtype(u16),
            Tuple(i8, bool),
            Struct { text: &'static str, letter: char },
        }
        let value = (
            [0, 127, 128, u64::MAX],
            [0, -1, 64, i64::MIN, i64::MAX],
            [1, 1 << 64, u128::MAX],
            (i16::MIN, i32::MIN, u32::MAX, -0.0_f32, 1.5_f64),
            vec![Some(Variant::Unit), None, Some(Variant::Newtype(300))],
            [Variant::Tuple(-3, true), Variant::Struct { text: "crate", letter: 'é' }],
            BTreeMap::from([(1_u8, ()), (200, ())]),
        );
        assert_eq!(encoded(&value), postcard::to_allocvec(&value).unwrap());
    }

    #[test]
    fn every_nan_is_written_as_one() {
        let odd = (f32::from_bits(0xffc0_0001), f64::from_bits(u64::MAX));
        assert_eq!(encoded(&odd), encoded(&(f32::NAN, f64::NAN)));
    }
}
