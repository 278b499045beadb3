//! A world's state without its types.

use std::collections::BTreeMap;
use std::fmt;

use xxhash_rust::xxh3::xxh3_64;

use super::SnapshotError;
use super::load::{open, read_masks};
use crate::codec::leaf_of_bytes;
use crate::entity::{Alive, Generation};
use crate::storage::{Bits, index_of};
use crate::world::combine;
use crate::{
    DecodeError, Entity, Kind, MAX_ENTITIES, Past, SchemaEntry, Shape, State, Stored, Tick, World,
};

/// A copy of one tick's state as canonical bytes. It can be read from a snapshot with none of the
/// game's types, compared, and printed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Contents {
    tick: Tick,
    /// Only the types that have values.
    pub(super) sections: BTreeMap<String, Section>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Section {
    pub(super) schema: SchemaEntry,
    pub(super) values: BTreeMap<u32, Vec<u8>>,
}

impl Section {
    pub(super) fn describe(&self, bytes: &[u8]) -> String {
        let described = self.schema.shape.as_ref().and_then(|shape| shape.describe(bytes).ok());
        described.unwrap_or_else(|| {
            format!("{} bytes with CRC {:08x}", bytes.len(), crc32fast::hash(bytes))
        })
    }
}

/// A type whose values changed. Most had values before, and need only their place among those.
#[derive(State, Clone)]
enum Changed {
    Known(u32),
    New(SchemaEntry),
}

/// `None` is a removal.
type Changes = Vec<(Changed, Vec<(u32, Option<Vec<u8>>)>)>;

impl World {
    /// A copy of the state that needs no types. Unsaved types are left out.
    pub fn contents(&self) -> Contents {
        self.now().contents()
    }
}

impl Past<'_> {
    /// See [`World::contents`].
    pub fn contents(self) -> Contents {
        let section = |(id, entry): (_, &crate::registry::Registered)| {
            let mut values = Vec::new();
            self.encode(id, |index, bytes| values.push((index, bytes.to_vec())));
            let section =
                Section { schema: entry.schema.clone(), values: values.into_iter().collect() };
            (!section.values.is_empty()).then(|| (entry.schema.name.clone(), section))
        };
        Contents {
            tick: self.tick,
            sections: self.world.registry.sorted().filter_map(section).collect(),
        }
    }
}

impl Contents {
    /// Reads what [`World::snapshot`] wrote, by the shapes that it carries.
    pub fn from_snapshot(snapshot: &[u8]) -> Result<Self, SnapshotError> {
        let (header, mut reader) = open(snapshot)?;
        let mut contents = Self { tick: header.tick, sections: BTreeMap::new() };
        for _ in 0..header.sections {
            let schema = SchemaEntry::decode(&mut reader)?;
            let shape: &Shape =
                schema.shape.as_ref().ok_or(DecodeError::Invalid("type: it has no shape"))?;
            let mut values = BTreeMap::new();
            for (block, mask) in read_masks(&mut reader)? {
                reader.charge::<[u128; 4]>(mask.count_ones() as usize)?;
                for slot in Bits(mask) {
                    values.insert(index_of(block, slot), shape.split(&mut reader)?.to_vec());
                }
            }
            contents.sections.insert(schema.name.clone(), Section { schema, values });
        }
        reader.finish()?;
        contents.sections.retain(|_, section| !section.values.is_empty());
        match contents.checksum() {
            loaded if loaded == header.checksum => Ok(contents),
            loaded => Err(SnapshotError::OtherChecksum { saved: header.checksum, loaded }),
        }
    }

    /// Which tick this is.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// See [`World::checksum_from_scratch`].
    pub fn checksum(&self) -> u32 {
        combine(self.sections.keys().map(|name| (xxh3_64(name.as_bytes()), self.type_sum(name))))
    }

    /// One type's share of the checksum. See [`World::type_sums`].
    #[doc(hidden)]
    pub fn type_sum(&self, type_name: &str) -> u64 {
        let mut scratch = Vec::new();
        self.values(type_name)
            .map(|(index, bytes)| leaf_of_bytes(bytes, index, &mut scratch))
            .fold(0, u64::wrapping_add)
    }

    /// One type's canonical bytes, in order of index. A resource has index 0.
    #[doc(hidden)]
    pub fn values(&self, type_name: &str) -> impl Iterator<Item = (u32, &[u8])> + use<'_> {
        let values = self.sections.get(type_name).into_iter().flat_map(|section| &section.values);
        values.map(|(index, bytes)| (*index, bytes.as_slice()))
    }

    /// The entity that holds a type's value at this index, or `None` if the type is a resource.
    #[doc(hidden)]
    pub fn holder(&self, type_name: &str, index: u32) -> Option<Entity> {
        self.sections.get(type_name).filter(|section| section.schema.kind != Kind::Resource)?;
        let bytes =
            self.sections.get(Generation::NAME).and_then(|section| section.values.get(&index));
        Some(Entity::new(index, bytes.and_then(|bytes| u32::from_bytes(bytes).ok()).unwrap_or(0)))
    }

    /// The values that differ in `next`, which is the following tick of the same world.
    #[doc(hidden)]
    pub fn changes_to(&self, next: &Self) -> Vec<u8> {
        let (mut changes, empty) = (Changes::new(), BTreeMap::new());
        let known = (0..)
            .zip(&self.sections)
            .map(|(place, (name, old))| (Changed::Known(place), name, &old.values));
        let new = next.sections.iter().filter(|(name, _)| !self.sections.contains_key(*name));
        for (changed, name, old) in
            known.chain(new.map(|(name, new)| (Changed::New(new.schema.clone()), name, &empty)))
        {
            let new = next.sections.get(name).map_or(&empty, |section| &section.values);
            let removed =
                old.keys().filter(|index| !new.contains_key(index)).map(|index| (*index, None));
            let written = new.iter().filter(|(index, bytes)| old.get(index) != Some(bytes));
            let values: Vec<_> = removed
                .chain(written.map(|(index, bytes)| (*index, Some(bytes.clone()))))
                .collect();
            changes.extend((!values.is_empty()).then_some((changed, values)));
        }
        changes.to_bytes()
    }

    /// Moves on by a tick, with what [`changes_to`](Self::changes_to) gave. After an error the
    /// contents are of no use.
    #[doc(hidden)]
    pub fn apply_changes(&mut self, changes: &[u8]) -> Result<(), DecodeError> {
        let names: Vec<String> = self.sections.keys().cloned().collect();
        let mut budget = crate::Reader::new(changes);
        for (changed, values) in Changes::from_bytes(changes)? {
            let section = match changed {
                Changed::Known(place) => {
                    names.get(place as usize).and_then(|name| self.sections.get_mut(name))
                }
                Changed::New(schema) => Some(
                    self.sections
                        .entry(schema.name.clone())
                        .or_insert(Section { schema, values: BTreeMap::new() }),
                ),
            };
            let section = section.ok_or(DecodeError::Invalid("type"))?;
            for (index, bytes) in values {
                match (bytes, &section.schema.shape) {
                    (None, _) => _ = section.values.remove(&index),
                    (Some(bytes), Some(shape)) if index < MAX_ENTITIES => {
                        budget.within(&bytes, |reader| shape.split(reader).map(drop))?;
                        section.values.insert(index, bytes);
                    }
                    _ => return Err(DecodeError::Invalid("value")),
                }
            }
        }
        self.sections.retain(|_, section| !section.values.is_empty());
        self.tick = self.tick.next();
        Ok(())
    }
}

/// The resources, and then each entity with its components.
impl fmt::Display for Contents {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "tick {}, CRC {:08x}", self.tick, self.checksum())?;
        let mut holders = BTreeMap::<Option<u32>, Vec<(&Section, &[u8])>>::new();
        holders.extend(self.values(Alive::NAME).map(|(index, _)| (Some(index), Vec::new())));
        for section in
            self.sections.values().filter(|section| section.schema.kind != Kind::Allocator)
        {
            for (index, bytes) in &section.values {
                let holder = Some(*index).filter(|_| section.schema.kind != Kind::Resource);
                holders.entry(holder).or_default().push((section, bytes));
            }
        }
        for (holder, values) in holders {
            match holder.and_then(|index| self.holder(Alive::NAME, index)) {
                Some(entity) => write!(f, "\nentity {entity}")?,
                None => write!(f, "\nresources")?,
            }
            for (section, bytes) in values {
                let line = format!("{} {}", section.schema.name, section.describe(bytes));
                write!(f, "\n  {}", line.replace(char::is_control, "?"))?;
            }
        }
        Ok(())
    }
}
