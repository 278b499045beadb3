//! Choosing a field at the end of a system, and making it wrong.

use std::collections::BTreeSet;
use std::fmt;

use retick::ecs::{EncodedValue, Entity, Kind, Shape, SystemInfo, World};
use retick::math::Rng;

use crate::wording::field_path;

/// The write that a [`Planted`](super::Planted) game made.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// The system that ended with it.
    pub system: &'static str,
    /// The entity, unless the value is a resource.
    pub entity: Option<Entity>,
    /// The name of the component or resource.
    pub type_name: String,
    /// The path of the field.
    pub field: String,
    /// What the field should hold.
    pub right: String,
    /// What it was made to hold.
    pub wrong: String,
    /// The whole of the wrong value.
    bytes: Vec<u8>,
}

/// The end of one system, with the types that can be altered there, likeliest first.
pub(super) struct Site {
    system: &'static str,
    types: Vec<(String, Shape)>,
    rng: Rng,
}

impl Site {
    pub(super) fn new(
        world: &World,
        system: &SystemInfo,
        later: &[SystemInfo],
        mut rng: Rng,
    ) -> Self {
        let used_later = later.iter().flat_map(|other| [&other.reads, &other.writes, &other.edits]);
        let used_later: BTreeSet<&String> = used_later.flatten().collect();
        let mut types = world.schema();
        types.retain(|entry| match entry.kind {
            Kind::Component => !used_later.contains(&entry.name),
            Kind::Resource => later.is_empty(),
            _ => false,
        });
        // Most like a real bug is a component that the system itself writes. Retick's own resources
        // come last: they are in every world, so some write is always possible.
        types.sort_by_cached_key(|entry| {
            let (is_ours, is_resource) =
                (entry.name.starts_with("retick."), entry.kind == Kind::Resource);
            (is_ours, is_resource, !system.writes.contains(&entry.name), rng.next_u32())
        });
        let types = types.into_iter().filter_map(|entry| Some((entry.name, entry.shape?)));
        Self { system: system.name, types: types.collect(), rng }
    }

    pub(super) fn plant(&self, world: &mut World) -> Option<Fault> {
        let mut rng = self.rng.clone();
        self.types.iter().find_map(|(name, shape)| {
            let values = from_anywhere(world.encoded(name), &mut rng);
            values.iter().find_map(|value| self.alter(world, name, shape, value, &mut rng))
        })
    }

    fn alter(
        &self,
        world: &mut World,
        type_name: &str,
        shape: &Shape,
        value: &EncodedValue,
        rng: &mut Rng,
    ) -> Option<Fault> {
        let numbers = shape.fields(&value.bytes).ok()?.into_iter().filter(|field| field.is_number);
        from_anywhere(numbers.collect(), rng).into_iter().find_map(|field| {
            // Upwards where it can, since rules that count down seldom expect to find zero.
            let mut bytes = value.bytes.clone();
            let lowest = &mut bytes[field.bytes.start];
            *lowest = lowest.checked_add(1).unwrap_or(u8::MAX - 1);
            // A type may refuse the value, or turn it back into the old one, as a NaN does.
            world.set_encoded(type_name, value.entity, &bytes).ok()?;
            let bytes = held(world, type_name, value.entity)?;
            let change = shape.differences(&value.bytes, &bytes).ok()?.into_iter().next()?;
            Some(Fault {
                system: self.system,
                entity: value.entity,
                type_name: type_name.to_owned(),
                field: change.path,
                right: change.left.unwrap_or_default(),
                wrong: change.right.unwrap_or_default(),
                bytes,
            })
        })
    }
}

impl Fault {
    pub(super) fn stands(&self, world: &World) -> bool {
        held(world, &self.type_name, self.entity).as_ref() == Some(&self.bytes)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { system, type_name, field, right, wrong, .. } = self;
        write!(f, "system {system}, ")?;
        if let Some(entity) = self.entity {
            write!(f, "entity {entity}, ")?;
        }
        write!(f, "{}: {wrong} in place of {right}", field_path(type_name, field))
    }
}

fn held(world: &World, type_name: &str, entity: Option<Entity>) -> Option<Vec<u8>> {
    let found = world.encoded(type_name).into_iter().find(|value| value.entity == entity);
    found.map(|value| value.bytes)
}

/// All of `items`, starting at a random one.
fn from_anywhere<T>(mut items: Vec<T>, rng: &mut Rng) -> Vec<T> {
    let first = rng.below(items.len().max(1) as u32);
    items.rotate_left(first as usize);
    items
}
