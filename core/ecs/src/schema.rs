use std::fmt;

use crate::{Shape, State};

/// What a type is to a world.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// Entities hold it.
    Component,
    /// The world holds at most one.
    Resource,
    /// The world's own record of which entities exist, and their generations.
    Allocator,
    /// The entities that one `Changed` query has yet to see.
    Marks,
}

/// One type of a world's schema.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SchemaEntry {
    /// Its stable name.
    pub name: String,
    /// What it is to the world.
    pub kind: Kind,
    /// The structure of its values, or `None` if it is `#[state(unsaved)]`.
    pub shape: Option<Shape>,
}

impl fmt::Display for SchemaEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self.kind {
            Kind::Component => "component",
            Kind::Resource => "resource",
            Kind::Allocator => "allocator",
            Kind::Marks => "change marks",
        };
        match &self.shape {
            Some(shape) => write!(f, "{kind} {shape}"),
            None => write!(f, "unsaved {kind}"),
        }
    }
}
