//! The same game on maps, with nothing clever. It is copied whole on every tick.

use std::collections::{BTreeMap, BTreeSet};

use rollback_ecs::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::rules::{pack, see};

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Parts {
    pub(super) level: Option<u32>,
    pub(super) bag: Option<Vec<u8>>,
    pub(super) link: Option<Entity>,
    pub(super) tag: bool,
    pub(super) once: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Naive {
    pub(super) entities: BTreeMap<Entity, Parts>,
    pub(super) seen: Option<u64>,
    pub(super) expired: Vec<Entity>,
    generations: BTreeMap<u32, u32>,
    level_marks: BTreeSet<Entity>,
    both_marks: BTreeSet<Entity>,
}

impl Naive {
    pub(super) fn at(&self, index: u32) -> Option<Entity> {
        self.entities
            .range(Entity::new(index, 0)..=Entity::new(index, u32::MAX))
            .next()
            .map(|(entity, _)| *entity)
    }

    fn free(&self) -> impl Iterator<Item = Entity> {
        let free = (0..).filter(|index| self.at(*index).is_none());
        free.map(|index| Entity::new(index, self.generations.get(&index).copied().unwrap_or(0)))
    }

    pub(super) fn spawn(&mut self, count: usize) -> Vec<Entity> {
        let spawned: Vec<Entity> = self.free().take(count).collect();
        spawned.iter().for_each(|entity| self.place(*entity));
        spawned
    }

    pub(super) fn place(&mut self, entity: Entity) {
        self.generations.insert(entity.index(), entity.generation());
        self.entities.insert(entity, Parts::default());
    }

    pub(super) fn destroy(&mut self, entity: Entity) {
        self.set_level(entity, None);
        self.entities.remove(&entity);
        self.generations.insert(entity.index(), entity.generation() + 1);
    }

    pub(super) fn parts(&mut self, entity: Entity) -> &mut Parts {
        self.entities.get_mut(&entity).unwrap()
    }

    pub(super) fn set_level(&mut self, entity: Entity, level: Option<u32>) {
        self.parts(entity).level = level;
        mark(&mut self.level_marks, entity, level.is_some());
        mark(&mut self.both_marks, entity, level.is_some());
    }

    pub(super) fn set_bag(&mut self, entity: Entity, bag: Option<Vec<u8>>) {
        mark(&mut self.both_marks, entity, bag.is_some());
        self.parts(entity).bag = bag;
    }

    pub(super) fn level(&self, entity: Entity) -> Option<u32> {
        self.entities.get(&entity)?.level
    }

    fn each(&mut self, mut visit: impl FnMut(&mut Self, Entity, Parts)) {
        self.entities.clone().into_iter().for_each(|(entity, parts)| visit(self, entity, parts));
    }

    pub(super) fn run(&mut self, tick: Tick) {
        self.expired.clear();
        self.drift(tick);
        for link in self.entities.values().filter(|parts| parts.tag).filter_map(|parts| parts.link)
        {
            self.seen.iter_mut().for_each(|seen| see(seen, link));
        }
        self.watch();
        self.each(|naive, entity, parts| {
            if std::mem::take(&mut naive.parts(entity).once) {
                parts.level.inspect(|level| naive.set_level(entity, Some(level + 100)));
                naive.expired.push(entity);
            }
        });
        self.each(|naive, entity, parts| {
            let Some((link, other)) = parts.link.and_then(|link| Some((link, naive.level(link)?)))
            else {
                return;
            };
            match naive.level(entity).filter(|_| link != entity) {
                Some(own) => [(entity, other), (link, own)]
                    .into_iter()
                    .for_each(|(to, level)| naive.set_level(to, Some(level))),
                None => naive.set_level(link, Some(other + 3)),
            }
        });
        self.breed();
    }

    fn drift(&mut self, tick: Tick) {
        self.each(|naive, entity, parts| match parts {
            Parts { level: Some(level), tag: false, .. }
                if !(u64::from(level) + tick.0 % 4).is_multiple_of(4) =>
            {
                naive.set_level(entity, Some(level + 1));
            }
            Parts { bag: Some(mut bag), level, tag: true, .. } if level.unwrap_or(0) % 2 == 0 => {
                pack(&mut bag, level);
                naive.set_bag(entity, Some(bag));
            }
            _ => {}
        });
    }

    fn watch(&mut self) {
        for entity in self.level_marks.clone() {
            self.seen.iter_mut().for_each(|seen| see(seen, entity));
            if let Some(level) = self.level(entity).filter(|level| level % 5 == 0) {
                self.set_level(entity, Some(level + 2));
            }
        }
        self.level_marks.clear();
        for entity in std::mem::take(&mut self.both_marks) {
            let parts = self.parts(entity);
            parts.once |= parts.level.is_some() && parts.bag.is_some() && parts.link.is_none();
        }
    }

    fn breed(&mut self) {
        let with_remainder = |remainder| {
            let levels = self.entities.iter().filter(|(_, parts)| !parts.tag);
            let levels = levels.filter_map(|(entity, parts)| Some((*entity, parts.level?)));
            levels.filter(|(_, level)| level % 61 == remainder).collect::<Vec<_>>()
        };
        let (doomed, parents) = (with_remainder(1), with_remainder(2));
        // Spawning first, because an index that this system frees is not free until it returns.
        for (child, (parent, level)) in self.spawn(parents.len()).into_iter().zip(parents) {
            self.set_level(child, Some(level + 7));
            self.parts(child).link = Some(parent);
            self.set_level(parent, None);
        }
        doomed.into_iter().for_each(|(entity, _)| self.destroy(entity));
    }

    /// The checksum as the manual defines it.
    pub(super) fn checksum(&self) -> u32 {
        let mut sums = BTreeMap::<&str, u64>::new();
        let mut add = |name, index: u32, bytes: Option<Vec<u8>>| {
            let Some(mut bytes) = bytes else { return };
            bytes.extend(index.to_le_bytes());
            bytes.resize(bytes.len().div_ceil(8) * 8, 0);
            let sum = sums.entry(name).or_default();
            *sum = sum.wrapping_add(xxh3_64(&bytes));
        };
        for (entity, parts) in &self.entities {
            let (index, tag) = (entity.index(), |held: bool| held.then(Vec::new));
            add("ecs.Alive", index, tag(true));
            add("ecs.Changed.Watch.levels", index, tag(self.level_marks.contains(entity)));
            add("ecs.Changed.Watch.both", index, tag(self.both_marks.contains(entity)));
            add("Level", index, parts.level.as_ref().map(State::to_bytes));
            add("Bag", index, parts.bag.as_ref().map(State::to_bytes));
            add("Link", index, parts.link.as_ref().map(State::to_bytes));
            add("Tag", index, tag(parts.tag));
            add("Once", index, tag(parts.once));
        }
        self.generations
            .iter()
            .for_each(|(index, held)| add("ecs.Generation", *index, Some(held.to_bytes())));
        add("Seen", 0, self.seen.as_ref().map(State::to_bytes));
        let pairs = sums.iter().flat_map(|(name, sum)| (xxh3_64(name.as_bytes()), *sum).to_bytes());
        crc32fast::hash(&pairs.collect::<Vec<u8>>())
    }
}

fn mark(marks: &mut BTreeSet<Entity>, entity: Entity, marked: bool) {
    if marked {
        marks.insert(entity)
    } else {
        marks.remove(&entity)
    };
}
