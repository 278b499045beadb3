//! `State` for numbers and the other types that live on the stack.

#![expect(clippy::disallowed_methods, reason = "a float's bits are read only when it is no NaN")]

use std::marker::PhantomData;

use super::{DecodeError, Layout, Reader, Shape, Sink, State};

/// Implements `State` for a type that is encoded as another.
macro_rules! scalar {
    ($ty:ty as $wire:ty, $shape:expr, $to_wire:expr, $from_wire:expr $(, $extra:item)*) => {
        impl State for $ty {
            const LAYOUT: Layout = Layout::plain(size_of::<$wire>());

            fn shape() -> Shape {
                $shape
            }

            #[inline(always)]
            fn encode(&self, out: &mut impl Sink) {
                out.put(&<$wire>::to_le_bytes($to_wire(*self)));
            }

            #[inline]
            fn decode(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
                let wire = <$wire>::from_le_bytes(reader.array()?);
                $from_wire(wire).ok_or(DecodeError::Invalid(stringify!($ty)))
            }

            $($extra)*
        }
    };
}

macro_rules! integers {
    ($kind:ident: $($ty:ty as $wire:ty),*) => {$(
        scalar!(
            $ty as $wire,
            Shape::$kind { bytes: size_of::<$wire>() as u8 },
            |value| value as $wire,
            |wire| <$ty>::try_from(wire).ok()
        );
    )*};
}

integers!(Unsigned: u16 as u16, u32 as u32, u64 as u64, u128 as u128, usize as u64);
integers!(Signed: i8 as i8, i16 as i16, i32 as i32, i64 as i64, i128 as i128, isize as i64);

scalar!(
    u8 as u8,
    Shape::Unsigned { bytes: 1 },
    |value| value,
    Some,
    #[inline]
    fn encode_slice(values: &[Self], out: &mut impl Sink) {
        out.put(values);
    },
    fn decode_vec(len: usize, reader: &mut Reader<'_>) -> Result<Vec<Self>, DecodeError> {
        reader.take(len).map(<[u8]>::to_vec)
    }
);
scalar!(bool as u8, Shape::Bool, u8::from, |wire| (wire <= 1).then_some(wire == 1));
scalar!(char as u32, Shape::Char, u32::from, char::from_u32);

// CPUs disagree on the bits of a NaN that they produce, so all NaNs are encoded as this one.
const NAN_32: u32 = 0x7fc0_0000;
const NAN_64: u64 = 0x7ff8_0000_0000_0000;

macro_rules! float {
    ($ty:ty as $wire:ty, $shape:expr, $nan:expr) => {
        scalar!(
            $ty as $wire,
            $shape,
            |value: $ty| if value.is_nan() { $nan } else { value.to_bits() },
            |wire| Some(<$ty>::from_bits(wire)).filter(|value| !value.is_nan() || wire == $nan)
        );
    };
}

float!(f32 as u32, Shape::F32, NAN_32);
float!(f64 as u64, Shape::F64, NAN_64);

macro_rules! tuple {
    ($($name:ident $position:tt),*) => {
        #[allow(unused_variables, clippy::unused_unit, reason = "the empty tuple has no parts")]
        #[diagnostic::do_not_recommend]
        impl<$($name: State),*> State for ($($name,)*) {
            const LAYOUT: Layout = Layout::of_fields(&[$($name::LAYOUT),*]);

            fn shape() -> Shape {
                Shape::Struct(vec![$((stringify!($position).into(), $name::shape())),*])
            }

            #[inline]
            fn encode(&self, out: &mut impl Sink) {
                $(self.$position.encode(out);)*
            }

            fn decode(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
                Ok(($($name::decode(reader)?,)*))
            }

            #[inline(always)]
            fn copy_plain(&self) -> Self {
                ($(self.$position.copy_plain(),)*)
            }
        }
    };
}

tuple!();
tuple!(A 0);
tuple!(A 0, B 1);
tuple!(A 0, B 1, C 2);
tuple!(A 0, B 1, C 2, D 3);
tuple!(A 0, B 1, C 2, D 3, E 4);
tuple!(A 0, B 1, C 2, D 3, E 4, F 5);

impl<T: ?Sized + Send + Sync + 'static> State for PhantomData<T> {
    const LAYOUT: Layout = Layout::plain(0);

    fn shape() -> Shape {
        <()>::shape()
    }

    fn encode(&self, _: &mut impl Sink) {}

    fn decode(_: &mut Reader<'_>) -> Result<Self, DecodeError> {
        Ok(Self)
    }
}

impl<T: State> State for Option<T> {
    const LAYOUT: Layout = Layout::of_variants(&[Layout::plain(0), T::LAYOUT]);

    fn shape() -> Shape {
        Shape::Option(Box::new(T::shape()))
    }

    #[inline]
    fn encode(&self, out: &mut impl Sink) {
        self.is_some().encode(out);
        if let Some(value) = self {
            value.encode(out);
        }
    }

    fn decode(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        bool::decode(reader)?.then(|| T::decode(reader)).transpose()
    }

    #[inline(always)]
    fn copy_plain(&self) -> Self {
        self.as_ref().map(T::copy_plain)
    }
}

impl<T: State, const N: usize> State for [T; N] {
    const LAYOUT: Layout = T::LAYOUT.repeated(N);

    fn shape() -> Shape {
        let len = u32::try_from(N).expect("an array in the state has fewer than 2^32 items");
        Shape::Array { len, item: Box::new(T::shape()) }
    }

    #[inline(always)]
    fn encode(&self, out: &mut impl Sink) {
        T::encode_slice(self, out);
    }

    fn decode(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        let mut error = None;
        let items: [Option<T>; N] = std::array::from_fn(|_| match error {
            None => T::decode(reader).map_err(|found| error = Some(found)).ok(),
            Some(_) => None,
        });
        error.map_or_else(|| Ok(items.map(|item| item.expect("there was no error"))), Err)
    }

    #[inline(always)]
    fn copy_plain(&self) -> Self {
        std::array::from_fn(|at| self[at].copy_plain())
    }
}
