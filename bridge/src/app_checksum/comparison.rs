use std::collections::BTreeMap;
use std::fmt;

use retick::Tick;

use super::key::Label;
use super::{ChecksumKey, ChecksumRecord};

/// What [`AppChecksums::compare`](crate::AppChecksums::compare) found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum ChecksumComparison {
    /// The apps agree wherever both have a record.
    Equal {
        /// How many records were compared.
        ticks: usize,
    },
    /// The first place at which they do not.
    Different(ChecksumDifference),
    /// Nothing could be compared, so nothing is known.
    NoCommonTick,
}

/// Where two apps part: the earliest tick, and in it the first key and component by name. It prints
/// as one line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ChecksumDifference {
    /// The tick.
    pub tick: Tick,
    /// The entity.
    pub key: ChecksumKey,
    /// The component's registered name, or `None` if only one app has the entity.
    pub component: Option<String>,
    /// How this app differs from the other.
    pub kind: DifferenceKind,
}

/// How an entity or a component differs, as the app that compares sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DifferenceKind {
    /// Both apps have it, with different values.
    Changed,
    /// Only the other app has it.
    Missing,
    /// Only this app has it.
    Extra,
}

impl ChecksumDifference {
    pub(super) fn first(ours: &ChecksumRecord, theirs: &ChecksumRecord) -> Option<Self> {
        let (key, mut kind) = first_unequal(&ours.entities, &theirs.entities)?;
        let mut component = None;
        if kind == DifferenceKind::Changed {
            let (name, how) = first_unequal(&ours.entities[key], &theirs.entities[key])?;
            (component, kind) = (Some(name.0.to_string()), how);
        }
        Some(Self { tick: ours.tick(), key: ChecksumKey(key.clone()), component, kind })
    }
}

fn first_unequal<'a, V: PartialEq>(
    ours: &'a BTreeMap<Label, V>,
    theirs: &'a BTreeMap<Label, V>,
) -> Option<(&'a Label, DifferenceKind)> {
    let labels = ours.keys().chain(theirs.keys());
    let label = labels.filter(|label| ours.get(*label) != theirs.get(*label)).min()?;
    let kind = match (ours.contains_key(label), theirs.contains_key(label)) {
        (true, true) => DifferenceKind::Changed,
        (true, false) => DifferenceKind::Extra,
        (false, _) => DifferenceKind::Missing,
    };
    Some((label, kind))
}

impl fmt::Display for ChecksumDifference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "tick {}: ", self.tick)?;
        if let Some(component) = &self.component {
            write!(f, "{component} of ")?;
        }
        let how = match self.kind {
            DifferenceKind::Changed => "differs",
            DifferenceKind::Missing => "exists only in the other app",
            DifferenceKind::Extra => "exists only in this app",
        };
        write!(f, "\"{}\" {how}", self.key)
    }
}
