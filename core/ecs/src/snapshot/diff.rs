use std::collections::BTreeSet;
use std::fmt;

use super::Contents;
use super::contents::Section;
use crate::{Entity, FieldDifference, Past, World};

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
        let line = format!("{}{dot}{}: {left} vs {right}", self.type_name, self.field);
        f.write_str(&line.replace(char::is_control, "?"))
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
        self.contents().diff(&other.contents())
    }
}

impl Contents {
    /// See [`World::diff`].
    pub fn diff(&self, other: &Self) -> Vec<Difference> {
        let mut found = Vec::new();
        for name in self.sections.keys().chain(other.sections.keys()).collect::<BTreeSet<_>>() {
            let sections = [self, other].map(|contents| contents.sections.get(name));
            let indices = sections.iter().flatten().flat_map(|section| section.values.keys());
            for index in indices.collect::<BTreeSet<_>>() {
                let [left, right] = sections
                    .map(|section| Some((section?, section?.values.get(index)?.as_slice())));
                let entity = if left.is_some() { self } else { other }.holder(name, *index);
                found.extend(compare(left, right).into_iter().map(
                    |FieldDifference { path, left, right }| Difference {
                        entity,
                        type_name: name.clone(),
                        field: path,
                        left,
                        right,
                    },
                ));
            }
        }
        found
    }
}

type Value<'a> = Option<(&'a Section, &'a [u8])>;

fn compare(left: Value<'_>, right: Value<'_>) -> Vec<FieldDifference> {
    if let (Some((ours, left)), Some((theirs, right))) = (left, right)
        && ours.schema == theirs.schema
    {
        if left == right {
            return Vec::new();
        }
        let fields =
            ours.schema.shape.as_ref().and_then(|shape| shape.differences(left, right).ok());
        if let Some(fields) = fields.filter(|fields| !fields.is_empty()) {
            return fields;
        }
    }
    let [left, right] =
        [left, right].map(|value| value.map(|(section, bytes)| section.describe(bytes)));
    vec![FieldDifference { path: String::new(), left, right }]
}
