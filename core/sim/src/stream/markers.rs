//! Components that decide, for one entity, whether another component is sent.

use std::fmt;
use std::marker::PhantomData;

use rollback_ecs::__private::Saved;
use rollback_ecs::{Component, DecodeError, Kind, Layout, Reader, Shape, Sink, State, Stored};

pub(super) const ALLOW: &str = "retick.AllowReplication";
pub(super) const PREVENT: &str = "retick.PreventReplication";

const MAX_NAME_BYTES: usize = 256;

/// `marker<marked>`, put together at compile time.
struct Name([u8; MAX_NAME_BYTES], usize);

impl Name {
    const fn new(marker: &str, marked: &str) -> Self {
        Self([0; MAX_NAME_BYTES], 0).and(marker).and("<").and(marked).and(">")
    }

    const fn and(mut self, text: &str) -> Self {
        assert!(self.1 + text.len() <= MAX_NAME_BYTES, "the marked type's name is too long");
        let (_, free) = self.0.split_at_mut(self.1);
        free.split_at_mut(text.len()).0.copy_from_slice(text.as_bytes());
        Self(self.0, self.1 + text.len())
    }

    const fn as_str(&self) -> &str {
        match str::from_utf8(self.0.split_at(self.1).0) {
            Ok(name) => name,
            Err(_) => panic!("whole texts join into a text"),
        }
    }
}

pub(super) fn name_of(marker: &str, marked: &str) -> String {
    format!("{marker}<{marked}>")
}

pub(super) fn is_marker(name: &str) -> bool {
    name.split_once('<').is_some_and(|(marker, _)| [ALLOW, PREVENT].contains(&marker))
}

macro_rules! marker {
    ($(#[$doc:meta])* $marker:ident, $name:ident) => {
        $(#[$doc])*
        ///
        /// It is state like any other component, so the game must list it or name it in a system.
        /// It is never sent itself.
        pub struct $marker<T>(PhantomData<fn() -> T>);

        impl<T> Default for $marker<T> {
            fn default() -> Self {
                Self(PhantomData)
            }
        }

        impl<T> Clone for $marker<T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T> Copy for $marker<T> {}

        impl<T: Component> fmt::Debug for $marker<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(Self::NAME)
            }
        }

        impl<T: Component> State for $marker<T> {
            const LAYOUT: Layout = Layout::plain(0);

            fn shape() -> Shape {
                Shape::Struct(Vec::new())
            }

            fn encode(&self, _: &mut impl Sink) {}

            fn decode(_: &mut Reader<'_>) -> Result<Self, DecodeError> {
                Ok(Self::default())
            }
        }

        impl<T: Component> Stored for $marker<T> {
            const NAME: &'static str = const { &Name::new($name, T::NAME) }.as_str();
            const KIND: Kind = Kind::Component;
            type Codec = Saved;
        }

        impl<T: Component> Component for $marker<T> {}
    };
}

marker! {
    /// Sends this entity's `T`, even if its [`Policy`](super::Policy) would not.
    AllowReplication, ALLOW
}

marker! {
    /// Withholds this entity's `T`, unless its [`Policy`](super::Policy) is `Always`.
    PreventReplication, PREVENT
}
