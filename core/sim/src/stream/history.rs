//! One client's view, and what it was at each tick that an update may still build on. The relay and
//! the client each keep one, and the two hold the same at every tick that the client has applied.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use rollback_ecs::Tick;

use super::key_map::KeyMap;
use super::picture::{Causes, Key, Picture};

#[derive(Default)]
pub(super) struct ViewHistory {
    current: KeyMap<Arc<Picture>>,
    steps: BTreeMap<Key, Steps>,
    sum: u64,
}

/// The changes of one key that are not forgotten yet, oldest first.
#[derive(Default)]
pub(super) struct Steps(VecDeque<Step>);

struct Step {
    tick: Tick,
    before: Option<Arc<Picture>>,
    causes: Causes,
}

impl Steps {
    pub(super) fn before(&self) -> Option<&Picture> {
        self.0.front()?.before.as_deref()
    }

    pub(super) fn causes(&self) -> Causes {
        let mut causes = Causes::default();
        self.0.iter().for_each(|step| causes.add(&step.causes));
        causes
    }
}

impl ViewHistory {
    pub(super) fn get(&self, key: Key) -> Option<&Arc<Picture>> {
        self.current.get(&key)
    }

    pub(super) fn pictures(&self) -> BTreeMap<Key, Arc<Picture>> {
        self.current.iter().map(|(key, picture)| (*key, picture.clone())).collect()
    }

    /// The keys that have changed since the baseline.
    pub(super) fn changed(&self) -> &BTreeMap<Key, Steps> {
        &self.steps
    }

    pub(super) fn at_baseline(&self, key: Key) -> Option<&Picture> {
        self.steps.get(&key).map_or_else(|| self.get(key).map(Arc::as_ref), Steps::before)
    }

    pub(super) fn checksum(&self) -> u32 {
        crc32fast::hash(&self.sum.to_le_bytes())
    }

    pub(super) fn put(&mut self, key: Key, tick: Tick, now: Option<Arc<Picture>>, causes: Causes) {
        let leaf = |picture: &Option<Arc<Picture>>| picture.as_ref().map_or(0, |it| it.leaf);
        self.sum = self.sum.wrapping_add(leaf(&now));
        let before = match now {
            Some(picture) => self.current.insert(key, picture),
            None => self.current.remove(&key),
        };
        self.sum = self.sum.wrapping_sub(leaf(&before));
        self.steps.entry(key).or_default().0.push_back(Step { tick, before, causes });
    }

    /// No later update builds on an earlier tick than this.
    pub(super) fn move_baseline(&mut self, tick: Tick) {
        self.steps.retain(|_, Steps(steps)| {
            while steps.pop_front_if(|step| step.tick <= tick).is_some() {}
            !steps.is_empty()
        });
    }
}
