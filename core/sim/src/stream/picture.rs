//! One entity, or the resources, as a client may know them.

use std::sync::Arc;

use rollback_ecs::{Entity, World};

use super::Plan;
use super::plan::{TypeNumber, TypeRule};

/// A place in a view: the resources, or one index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Key(pub(super) u32);

impl Key {
    pub(super) const RESOURCES: Self = Self(0);

    pub(super) fn of(index: u32) -> Self {
        Self(index.saturating_add(1))
    }

    pub(super) fn index(self) -> Option<u32> {
        self.0.checked_sub(1)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Value {
    pub(super) number: TypeNumber,
    crc: u32,
    pub(super) bytes: Arc<[u8]>,
}

impl Value {
    pub(super) fn new(number: TypeNumber, bytes: &[u8]) -> Self {
        Self { number, crc: crc32fast::hash(bytes), bytes: bytes.into() }
    }
}

/// Pictures are equal if a client could not tell them apart.
#[derive(Debug)]
pub(super) struct Picture {
    /// `None` for the resources.
    pub(super) entity: Option<Entity>,
    pub(super) is_owned: bool,
    /// In order of their numbers.
    pub(super) values: Vec<Value>,
    /// What it holds besides, and could be sent. Only the relay knows these.
    pub(super) withheld: Vec<TypeNumber>,
    /// Its share of the view's checksum.
    pub(super) leaf: u64,
}

impl PartialEq for Picture {
    fn eq(&self, other: &Self) -> bool {
        (self.leaf, self.entity, self.is_owned) == (other.leaf, other.entity, other.is_owned)
            && self.values == other.values
    }
}

impl Picture {
    pub(super) fn new(entity: Option<Entity>, is_owned: bool, values: Vec<Value>) -> Self {
        let id = entity.map_or(u64::MAX, |it| pair(it.index(), it.generation()));
        let holder = mix(mix(id) ^ u64::from(is_owned));
        let leaves = values.iter().map(|value| leaf(holder, value.number, value.crc));
        let leaf = leaves.fold(holder, u64::wrapping_add);
        Self { entity, is_owned, values, withheld: Vec::new(), leaf }
    }

    /// Applies the policies and markers. `known` gives the values that need not be read again.
    pub(super) fn take(
        plan: &Plan,
        world: &World,
        entity: Option<Entity>,
        is_owned: bool,
        known: impl Fn(&TypeRule, TypeNumber) -> Option<Value>,
    ) -> Self {
        let index = entity.map(Entity::index);
        let (mut values, mut withheld, mut bytes) = (Vec::new(), Vec::new(), Vec::new());
        for &number in if entity.is_some() { &plan.components } else { &plan.resources } {
            let rule = plan.rule(number);
            if !world.raw_holds(rule.raw, index) {
                continue;
            }
            if !rule.is_sent(world, index, is_owned) {
                withheld.push(number);
                continue;
            }
            values.push(known(rule, number).unwrap_or_else(|| {
                bytes.clear();
                world.raw_encode(rule.raw, index, &mut bytes);
                Value::new(number, &bytes)
            }));
        }
        Self { withheld, ..Self::new(entity, is_owned, values) }
    }

    pub(super) fn value(&self, number: TypeNumber) -> Option<&Value> {
        let found = self.values.binary_search_by_key(&number, |value| value.number);
        found.ok().map(|at| &self.values[at])
    }

    pub(super) fn numbers(&self) -> impl Iterator<Item = TypeNumber> {
        self.values.iter().map(|value| value.number)
    }

    pub(super) fn has_same_structure(&self, other: &Self) -> bool {
        (self.entity, self.is_owned) == (other.entity, other.is_owned)
            && self.numbers().eq(other.numbers())
    }
}

/// CRCs are linear, so they are mixed before they are summed.
pub(super) fn leaf(holder: u64, number: TypeNumber, crc: u32) -> u64 {
    mix(holder ^ pair(number, crc))
}

fn pair(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

/// The finalizer of SplitMix64.
pub(super) fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

/// Which differences between two pictures come from what the client may see, and not from the game.
/// Each part tells of the latest such difference, if there was one.
#[derive(Clone, Debug, Default)]
pub(super) struct Causes {
    /// The entity came into view, rather than being spawned.
    pub(super) entered: Option<bool>,
    /// The one before went out of view, rather than being despawned.
    pub(super) left: Option<bool>,
    /// A type's replication started or stopped, rather than it being inserted or removed.
    pub(super) switched: Vec<(TypeNumber, bool)>,
}

impl Causes {
    pub(super) fn add(&mut self, later: &Self) {
        (self.entered, self.left) = (later.entered.or(self.entered), later.left.or(self.left));
        for &(number, is_switch) in &later.switched {
            self.switched.retain(|(known, _)| *known != number);
            self.switched.push((number, is_switch));
        }
    }

    pub(super) fn switches(&self) -> impl Iterator<Item = TypeNumber> + Clone {
        self.switched.iter().filter(|(_, is_switch)| *is_switch).map(|(number, _)| *number)
    }
}
