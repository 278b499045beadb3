//! The types that a world stores.

use crate::Kind;
use crate::codec::Codec;

/// What components and resources have in common. Only their derives implement it.
pub trait Stored: Clone + Send + Sync + 'static {
    /// The name in checksums, snapshots and reports: the type's own, without its path, unless
    /// `#[state(name = "…")]` gives another.
    const NAME: &'static str;

    #[doc(hidden)]
    const KIND: Kind;

    #[doc(hidden)]
    type Codec: Codec<Self>;
}

/// A value that an entity can hold. Derive it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component",
    label = "not a component",
    note = "add `#[derive(Component, Clone)]` to it; a resource is reached through `Res` and `ResMut`"
)]
pub trait Component: Stored {}

/// A value of which a world holds at most one. Derive it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a resource",
    label = "not a resource",
    note = "add `#[derive(Resource, Clone)]` to it; a component is reached through `View` or `Lookup`"
)]
pub trait Resource: Stored {}
