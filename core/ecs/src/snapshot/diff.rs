use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use crate::entity::Generation;
use crate::{EncodedValue, Entity, Past, Shape, Stored, World};

/// One field in which two worlds differ, or one value that only one of them has.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The entity, unless the value is a resource.
    pub entity: Option<Entity>,
    /// The name of the component or resource. The world's own records begin with `ecs.`: an entity
    /// that only one side has shows as `ecs.Alive`.
    pub type_name: String,
    /// The path of the field, or nothing if the difference is in the whole value.
    pub field: String,
    /// What the first world has there, if anything.
    pub left: Option<String>,
    /// What the second world has there, if anything.
    pub right: Option<String>,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(entity) = self.entity {
            write!(f, "entity {entity}, ")?;
        }
        let dot = if self.field.is_empty() || self.field.starts_with('[') { "" } else { "." };
        let [left, right] =
            [&self.left, &self.right].map(|side| side.as_deref().unwrap_or("absent"));
        write!(f, "{}{dot}{}: {left} vs {right}", self.type_name, self.field)
    }
}

impl World {
    /// Every field in which two worlds differ, by type name and then by entity. It compares the
    /// values themselves, so it also finds a write that bypassed change tracking.
    pub fn diff(&self, other: &Self) -> Vec<Difference> {
        self.now().diff(other.now())
    }
}

impl Past<'_> {
    /// See [`World::diff`]. The two may be ticks of one world.
    pub fn diff(self, other: Past<'_>) -> Vec<Difference> {
        let entries = self.world.registry.entries().iter().chain(other.world.registry.entries());
        let names: BTreeSet<&str> = entries.map(|entry| entry.schema.name.as_str()).collect();
        let mut found = Vec::new();
        for name in names {
            let (left, right) = (Side::of(self, name), Side::of(other, name));
            let holders: BTreeSet<_> =
                left.values.keys().chain(right.values.keys()).copied().collect();
            for entity in holders {
                found.extend(left.compare(&right, entity).into_iter().map(
                    |(field, left, right)| Difference {
                        entity,
                        type_name: name.to_owned(),
                        field,
                        left,
                        right,
                    },
                ));
            }
        }
        found
    }
}

/// One world's values of one type. An unsaved type has none.
struct Side<'w> {
    shape: Option<&'w Shape>,
    values: BTreeMap<Option<Entity>, Vec<u8>>,
}

type Sides = (String, Option<String>, Option<String>);

impl<'w> Side<'w> {
    fn of(past: Past<'w>, name: &str) -> Self {
        let registry = &past.world.registry;
        let shape = registry.find_name(name).and_then(|id| registry[id].schema.shape.as_ref());
        let keyed = |EncodedValue { entity, bytes }| match entity {
            // A generation belongs to an index, not to the handle that it is part of.
            Some(entity) if name == Generation::NAME => {
                (Some(Entity::new(entity.index(), 0)), bytes)
            }
            _ => (entity, bytes),
        };
        Self { shape, values: past.encoded(name).into_iter().map(keyed).collect() }
    }

    fn value(&self, holder: Option<Entity>) -> Option<(&'w Shape, &[u8])> {
        Some((self.shape?, self.values.get(&holder)?))
    }

    fn compare(&self, other: &Side<'_>, holder: Option<Entity>) -> Vec<Sides> {
        let (left, right) = (self.value(holder), other.value(holder));
        if left == right {
            return Vec::new();
        }
        if let (Some((shape, left)), Some((other_shape, right))) = (left, right)
            && shape == other_shape
            && let Ok(fields) = shape.differences(left, right)
            && !fields.is_empty()
        {
            return fields.into_iter().map(|field| (field.path, field.left, field.right)).collect();
        }
        let whole = |(shape, bytes): (&Shape, &[u8])| {
            shape.describe(bytes).unwrap_or_else(|_| format!("{bytes:02x?}"))
        };
        vec![(String::new(), left.map(whole), right.map(whole))]
    }
}
