//! Which components are covered, and reading them out of the world.

use std::any::{TypeId, type_name};
use std::collections::BTreeMap;

use bevy::prelude::*;
use retick::Tick;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::key::Label;
use super::record::Hashes;
use super::{ChecksumKey, ChecksumRecord};

/// Says what the [`AppChecksumPlugin`](crate::AppChecksumPlugin) covers.
pub trait ChecksumApp: crate::sealed::Sealed {
    /// Covers `C` on every entity that has a [`ChecksumKey`]. Apps match components by `name`, so
    /// moving or renaming the type changes no CRC.
    ///
    /// Equal values must serialize equally in every app. A `HashMap`, a `HashSet` and an `Entity`
    /// do not: use ordered collections and keys, or `#[serde(skip)]`.
    ///
    /// # Panics
    ///
    /// If another type has this name, or this type has another.
    fn checksum<C: Component + Serialize>(&mut self, name: &str) -> &mut Self;
}

impl ChecksumApp for App {
    fn checksum<C: Component + Serialize>(&mut self, name: &str) -> &mut Self {
        self.init_resource::<Registry>().world_mut().resource_mut::<Registry>().add::<C>(name);
        self
    }
}

/// Why a tick has no [`ChecksumRecord`]. There is a message for each such tick, and the first of a
/// run goes to the log too.
#[derive(Message, Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ChecksumError {
    /// Several entities have one key.
    #[error("no checksum for tick {tick}: more than one entity has the key \"{key}\"")]
    #[non_exhaustive]
    DuplicateKey {
        /// The tick.
        tick: Tick,
        /// The key.
        key: ChecksumKey,
    },
    /// A value could not be serialized.
    #[error("no checksum for tick {tick}: {component} of \"{key}\" cannot be encoded: {cause}")]
    #[non_exhaustive]
    Unencodable {
        /// The tick.
        tick: Tick,
        /// The entity.
        key: ChecksumKey,
        /// The name under which the type was registered.
        component: String,
        /// What went wrong.
        cause: String,
    },
}

#[derive(Resource, Default)]
pub(super) struct Registry {
    types: BTreeMap<Label, Covered>,
}

struct Covered {
    id: TypeId,
    type_name: &'static str,
    hash_all: fn(&mut World, Tick, &Label, &mut Hashes) -> Result<(), ChecksumError>,
}

impl Registry {
    fn add<C: Component + Serialize>(&mut self, name: &str) {
        let (id, type_name) = (TypeId::of::<C>(), type_name::<C>());
        for (Label(taken), other) in &self.types {
            match (other.id == id, &**taken == name) {
                (true, false) => {
                    panic!("{type_name} has two checksum names, {taken:?} and {name:?}")
                }
                (false, true) => {
                    panic!("{} and {type_name} share the checksum name {name:?}", other.type_name)
                }
                _ => {}
            }
        }
        self.types.insert(Label::new(name), Covered { id, type_name, hash_all: hash_all::<C> });
    }

    pub(super) fn take(
        &self,
        tick: Tick,
        world: &mut World,
    ) -> Result<ChecksumRecord, ChecksumError> {
        let mut hashes = Hashes::new();
        for key in world.query::<&ChecksumKey>().iter(world) {
            if hashes.insert(key.0.clone(), BTreeMap::new()).is_some() {
                return Err(ChecksumError::DuplicateKey { tick, key: key.clone() });
            }
        }
        for (name, covered) in &self.types {
            (covered.hash_all)(world, tick, name, &mut hashes)?;
        }
        Ok(ChecksumRecord::new(tick, hashes))
    }
}

fn hash_all<C: Component + Serialize>(
    world: &mut World,
    tick: Tick,
    name: &Label,
    hashes: &mut Hashes,
) -> Result<(), ChecksumError> {
    let mut bytes = Vec::new();
    for (key, value) in world.query::<(&ChecksumKey, &C)>().iter(world) {
        bytes.clear();
        bytes = postcard::to_extend(value, bytes).map_err(|error| ChecksumError::Unencodable {
            tick,
            key: key.clone(),
            component: name.0.to_string(),
            cause: explain(&error),
        })?;
        hashes.entry(key.0.clone()).or_default().insert(name.clone(), xxh3_64(&bytes));
    }
    Ok(())
}

fn explain(error: &postcard::Error) -> String {
    match error {
        postcard::Error::SerializeSeqLengthUnknown => {
            "it has a sequence or map of unknown length, as #[serde(flatten)] makes".to_owned()
        }
        postcard::Error::SerdeSerCustom => "its Serialize returned an error".to_owned(),
        other => other.to_string(),
    }
}
