use std::fmt;
use std::sync::Arc;

use bevy::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Marks an entity for the app's checksum, and names it. The same thing must have the same key in
/// every app, and no two entities of one app may share a key.
#[derive(Component, Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ChecksumKey(pub(super) Label);

impl ChecksumKey {
    /// The key that prints as `name` does, such as `"door 3"` or a number.
    pub fn new(name: impl fmt::Display) -> Self {
        Self(Label::new(&name.to_string()))
    }

    /// Its text.
    pub fn as_str(&self) -> &str {
        &self.0.0
    }
}

impl fmt::Display for ChecksumKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// Text that every record of the history shares.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Label(pub(super) Arc<str>);

impl Label {
    pub(super) fn new(text: &str) -> Self {
        Self(text.into())
    }
}

impl Serialize for Label {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.0)
    }
}

impl<'de> Deserialize<'de> for Label {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(|text| Self(text.into()))
    }
}
