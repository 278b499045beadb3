//! One client's updates: what goes into each, and how it travels.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap, VecDeque};

use rollback_ecs::Tick;

use super::Update;
use super::budget::Budget;
use super::catalog::Catalog;
use super::watch::{Scene, Watch};
use crate::stream::history::{Steps, ViewHistory};
use crate::stream::picture::Key;
use crate::stream::wire::{BitWriter, Header, Record};
use crate::stream::{Plan, Viewer};

/// An update goes in order rather than build on an older tick. It bounds both ends' histories.
const MAX_BASELINE_AGE_TICKS: u64 = 64;
/// Past this many that the client is not known to have, the oldest are dropped.
const MAX_WAITING_EVENTS: usize = 1024;

pub(super) struct Feed {
    watch: Watch,
    sent: ViewHistory,
    /// The client has the view of this tick, or will get it in order.
    baseline: Tick,
    /// The tick of the last update.
    latest: Tick,
    pub(super) budget: Budget,
    /// Those after the baseline, coded.
    events: VecDeque<(Tick, Vec<u8>)>,
}

impl Feed {
    /// Also gives the first update. Like a snapshot, that is not paid for from the budget.
    pub(super) fn open(viewer: Viewer, budget: Budget, scene: &mut Scene<'_>) -> (Self, Vec<u8>) {
        let (tick, allowance) = (scene.world.tick(), budget.allowance().unwrap_or(0));
        let mut feed = Self {
            watch: Watch::new(viewer, scene),
            sent: ViewHistory::default(),
            baseline: tick,
            latest: tick,
            budget,
            events: VecDeque::new(),
        };
        let mut first = scene.plan.fingerprint().to_le_bytes().to_vec();
        first.extend(feed.compose(scene.plan, scene.catalog, tick, allowance, 0).bytes);
        (feed, first)
    }

    pub(super) fn follow(&mut self, scene: &mut Scene<'_>) {
        self.budget.add_tick();
        self.watch.follow(scene, &self.sent);
        self.watch.select_events(scene, |number, bytes| {
            let mut out = BitWriter::default();
            out.count(number as u64);
            scene.plan.event_forms[number].write(None, bytes, &mut out);
            self.events.push_back((scene.world.tick(), out.finish()));
        });
        self.events.drain(..self.events.len().saturating_sub(MAX_WAITING_EVENTS));
    }

    pub(super) fn backlog(&self) -> usize {
        self.watch.unsent.len()
    }

    pub(super) fn acknowledge(&mut self, tick: Tick) {
        self.budget.acknowledge(tick);
        if tick > self.baseline {
            self.move_baseline(tick.min(self.latest));
        }
    }

    fn move_baseline(&mut self, tick: Tick) {
        self.baseline = tick;
        self.sent.move_baseline(tick);
        while self.events.pop_front_if(|(of, _)| *of <= tick).is_some() {}
    }

    pub(super) fn update(
        &mut self,
        plan: &Plan,
        catalog: &Catalog,
        tick: Tick,
        max_datagram_bytes: usize,
    ) -> Option<Update> {
        let allowance = self.budget.allowance().filter(|_| tick > self.latest)?;
        let update = self.compose(plan, catalog, tick, allowance, max_datagram_bytes);
        self.budget.spend(update.bytes.len());
        if update.is_ordered {
            self.budget.note_ordered(tick, update.bytes.len());
        }
        Some(update)
    }

    pub(super) fn flush(&mut self, plan: &Plan, catalog: &Catalog, tick: Tick) -> Option<Vec<u8>> {
        if tick <= self.baseline {
            return None;
        }
        let update = if tick > self.latest {
            self.compose(plan, catalog, tick, usize::MAX, 0)
        } else {
            // The client may have this tick already, so it must not change.
            let body = self.body(plan, tick, &BTreeSet::new(), usize::MAX);
            self.seal(tick, body.expect("there is no limit"), true)
        };
        self.budget.spend(update.bytes.len());
        Some(update.bytes)
    }

    fn compose(
        &mut self,
        plan: &Plan,
        catalog: &Catalog,
        tick: Tick,
        allowance: usize,
        max_datagram_bytes: usize,
    ) -> Update {
        // Each record takes a byte at least.
        let may_fit = self.watch.unsent.len() <= allowance;
        let mut chosen = self.watch.unsent.keys().copied().take_while(|_| may_fit).collect();
        let whole = may_fit.then(|| self.body(plan, tick, &chosen, allowance)).flatten();
        // What had to be cut would crowd the next updates too, were it repeated until acknowledged.
        let is_too_long = |body: &Body| body.bytes.len() + Header::MAX_BYTES > max_datagram_bytes;
        let is_ordered = whole.as_ref().is_none_or(is_too_long)
            || tick.saturating_since(self.baseline) > MAX_BASELINE_AGE_TICKS;
        let body = whole.unwrap_or_else(|| {
            chosen = self.choose(plan, catalog, tick, allowance);
            self.body(plan, tick, &chosen, usize::MAX).expect("there is no limit")
        });
        for key in chosen {
            let unsent = self.watch.unsent.remove(&key).expect("only what is unsent is chosen");
            self.sent.put(key, tick, unsent.picture, unsent.causes);
        }
        self.watch.urgent.clear();
        self.seal(tick, body, is_ordered)
    }

    /// All that is urgent, and then whole groups by their priority. Those get a third of the update
    /// even if that overdraws the budget, so that what is urgent cannot starve them.
    fn choose(
        &self,
        plan: &Plan,
        catalog: &Catalog,
        tick: Tick,
        allowance: usize,
    ) -> BTreeSet<Key> {
        let unsent = &self.watch.unsent;
        let with_group = |key: Key| {
            let group = key.index().map_or(&[][..], |index| catalog.group(index));
            let members = group.iter().map(|index| Key::of(*index));
            members.chain(group.is_empty().then_some(key)).filter(|key| unsent.contains_key(key))
        };
        let mut chosen: BTreeSet<_> =
            self.watch.urgent.iter().copied().flat_map(with_group).collect();
        let body = self.body(plan, tick, &chosen, usize::MAX).expect("there is no limit");
        let needed = body.bytes.len() + Header::TYPICAL_BYTES;
        let mut left = allowance.saturating_sub(needed).max(needed / 2);

        let ranked = unsent.iter().map(|(&key, unsent)| {
            let traits = key.index().and_then(|index| catalog.traits(index));
            let weight = traits.map_or(1, |traits| u64::from(traits.priority));
            (weight.saturating_mul(tick.saturating_since(unsent.since) + 1), Reverse(key))
        });
        let mut ranked: BinaryHeap<_> = ranked.collect();
        let (mut scratch, mut is_first) = (BitWriter::default(), true);
        while let Some((_, Reverse(key))) = ranked.pop() {
            if chosen.contains(&key) {
                continue;
            }
            scratch.clear();
            with_group(key).for_each(|it| self.write(plan, tick, it, it, true, &mut scratch));
            let cost = scratch.align().len() + with_group(key).count();
            if cost > left && !is_first {
                break;
            }
            (left, is_first) = (left.saturating_sub(cost), false);
            chosen.extend(with_group(key));
        }
        chosen
    }

    /// The events, and a record for each key that is chosen or that the client may lack. `None` if
    /// they take more than `limit`.
    fn body(&self, plan: &Plan, tick: Tick, chosen: &BTreeSet<Key>, limit: usize) -> Option<Body> {
        let mut out = BitWriter::default();
        for (of, event) in &self.events {
            out.count(tick.saturating_since(*of));
            out.append(event);
        }
        let mut keys: Vec<_> = self.sent.changed().keys().chain(chosen).copied().collect();
        keys.sort();
        keys.dedup();
        let mut next = Key::RESOURCES;
        for &key in &keys {
            self.write(plan, tick, next, key, chosen.contains(&key), &mut out);
            next = Key(key.0 + 1);
            if out.align().len() + Header::TYPICAL_BYTES > limit {
                return None;
            }
        }
        Some(Body { records: keys.len() as u64, bytes: out.finish() })
    }

    fn write(
        &self,
        plan: &Plan,
        tick: Tick,
        next: Key,
        key: Key,
        is_chosen: bool,
        out: &mut BitWriter,
    ) {
        let (unsent, sent) =
            (self.watch.unsent.get(&key), || self.sent.get(key).map(AsRef::as_ref));
        let steps = self.sent.changed().get(&key);
        let mut causes = steps.map(Steps::causes).unwrap_or_default();
        let (picture, backlog_ticks) = match unsent {
            Some(unsent) if is_chosen => {
                causes.add(&unsent.causes);
                (unsent.picture.as_deref(), 0)
            }
            Some(unsent) => (sent(), tick.saturating_since(unsent.since) + 1),
            None => (sent(), 0),
        };
        let record = Record { key, picture, causes, backlog_ticks };
        record.write(plan, next, steps.map_or_else(sent, Steps::before), out);
    }

    fn seal(&mut self, tick: Tick, body: Body, is_ordered: bool) -> Update {
        let oldest = self.watch.unsent.values().map(|unsent| unsent.since).min();
        let header = Header {
            tick,
            baseline: self.baseline,
            is_ordered,
            backlog_ticks: oldest.map_or(0, |since| tick.saturating_since(since) + 1),
            crc: self.sent.checksum(),
            events: self.events.len() as u64,
            records: body.records,
        };
        let mut out = BitWriter::default();
        header.write(&mut out);
        out.append(&body.bytes);
        self.latest = tick;
        if is_ordered {
            self.move_baseline(tick);
        }
        Update { bytes: out.finish(), is_ordered }
    }
}

struct Body {
    records: u64,
    bytes: Vec<u8>,
}
