//! What a replica knows of its view.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use rollback_ecs::{Component, Entity, Tick};

use crate::stream::history::ViewHistory;
use crate::stream::picture::{Key, Picture};
use crate::stream::{FIRST_PREDICTED_INDEX, Plan, ViewContents};

/// Something came into a streamed client's view or went out of it. Real spawns, despawns, inserts
/// and removals give none, and neither does a view's first update.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ViewChange {
    /// Whom it concerns.
    pub entity: Entity,
    /// What happened.
    pub kind: ViewChangeKind,
}

/// See [`ViewChange`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ViewChangeKind {
    /// The entity became visible.
    Entered,
    /// It lives on out of sight, and is gone from the replica.
    Left,
    /// It had the component with this name already, which is sent from now on.
    Started(Arc<str>),
    /// It still has the component with this name, which is no longer sent.
    Stopped(Arc<str>),
}

impl ViewChange {
    /// Whether it is about the replication of `T`.
    pub fn concerns<T: Component>(&self) -> bool {
        use ViewChangeKind::{Started, Stopped};
        matches!(&self.kind, Started(name) | Stopped(name) if **name == *T::NAME)
    }
}

/// One update that was applied.
pub(super) struct Arrival {
    pub(super) tick: Tick,
    pub(super) crc: u32,
    /// For how many ticks the oldest change that it left out had waited.
    pub(super) backlog_ticks: u64,
    /// If it left any out: what it did bring up to date, in order.
    pub(super) refreshed: Vec<Key>,
}

impl Arrival {
    fn confirmed(&self) -> Tick {
        Tick(self.tick.0.saturating_sub(self.backlog_ticks))
    }

    fn covers(&self, key: Key) -> bool {
        self.backlog_ticks == 0 || self.refreshed.binary_search(&key).is_ok()
    }
}

/// What the relay has sent a streamed client, before any prediction.
pub struct StreamedView {
    pub(super) plan: Arc<Plan>,
    pub(super) history: ViewHistory,
    /// Those of the retained ticks. The last is never dropped.
    pub(super) arrivals: VecDeque<Arrival>,
    /// Up to which tick an entity is confirmed, where that may be later than the whole view.
    pub(super) confirmed: BTreeMap<Key, Tick>,
}

impl StreamedView {
    fn latest(&self) -> &Arrival {
        self.arrivals.back().expect("a view begins with an update")
    }

    fn picture(&self, entity: Entity) -> Option<&Arc<Picture>> {
        self.history.get(Key::of(entity.index())).filter(|it| it.entity == Some(entity))
    }

    /// The tick of the last update. The view's structure, the resources and the client's own
    /// entities are those of this tick.
    pub fn tick(&self) -> Tick {
        self.latest().tick
    }

    /// Whether the budget has put nothing off, so that the whole view is that of [`tick`](Self::tick).
    pub fn is_complete(&self) -> bool {
        self.latest().backlog_ticks == 0
    }

    /// The tick up to which every change in the view has arrived.
    pub fn confirmed_tick(&self) -> Tick {
        self.latest().confirmed()
    }

    /// The tick up to which every change of this entity has arrived, if it is in the view.
    pub fn entity_confirmed_tick(&self, entity: Entity) -> Option<Tick> {
        if self.picture(entity)?.is_owned {
            return Some(self.tick());
        }
        self.confirmed.get(&Key::of(entity.index())).copied().max(Some(self.confirmed_tick()))
    }

    /// The view's CRC at [`tick`](Self::tick).
    pub fn checksum(&self) -> u32 {
        self.latest().crc
    }

    /// The view's CRC at a retained tick, if that tick's update was applied.
    pub fn checksum_at(&self, tick: Tick) -> Option<u32> {
        let found = self.arrivals.binary_search_by_key(&tick, |arrival| arrival.tick);
        found.ok().map(|at| self.arrivals[at].crc)
    }

    /// Whether the client owns this entity, or has spawned it ahead of the relay.
    pub fn is_predicted(&self, entity: Entity) -> bool {
        entity.index() >= FIRST_PREDICTED_INDEX
            || self.picture(entity).is_some_and(|it| it.is_owned)
    }

    /// The nearest ticks before `tick`, and from it on, at which the replica's history holds the
    /// entity's true values. Those between hold stale ones, because their updates were lost or the
    /// budget put the entity off, so draw it by blending these two. `None` until the later one arrives.
    pub fn span(&self, entity: Entity, tick: Tick) -> Option<(Tick, Tick)> {
        let key = Key::of(entity.index());
        let split = self.arrivals.partition_point(|arrival| arrival.tick < tick);
        let later = split + self.arrivals.range(split..).position(|it| it.covers(key))?;
        let refreshed = self.arrivals.range(..split).rev().find(|it| it.covers(key));
        // What was not put off was unchanged.
        let unchanged = later.checked_sub(1).map(|before| self.arrivals[before].confirmed());
        let earlier = refreshed.map(|it| it.tick).max(unchanged).unwrap_or(tick);
        if earlier >= tick && unchanged.is_some() {
            return Some((Tick(tick.0.saturating_sub(1)), tick));
        }
        let earlier = earlier.max(self.arrivals[0].tick).min(Tick(tick.0.saturating_sub(1)));
        Some((earlier, self.arrivals[later].tick))
    }

    /// All that it holds.
    #[doc(hidden)]
    pub fn contents(&self) -> ViewContents {
        ViewContents::new(self.plan.clone(), self.history.pictures())
    }
}

impl std::fmt::Debug for StreamedView {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("StreamedView")
            .field("tick", &self.tick())
            .field("confirmed_tick", &self.confirmed_tick())
            .finish_non_exhaustive()
    }
}
