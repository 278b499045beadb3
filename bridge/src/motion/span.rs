//! One entity's change in one tick. Both ends come from the simulation's history, so they are
//! right after a rewind, and when a frame spans several ticks.
//!
//! A replica holds stale values in ticks that brought no update of the entity. There the tick is one
//! part of a longer way, between the nearest ticks that did.

use std::hash::{DefaultHasher, Hasher};

use bevy::prelude::*;
use retick::stream::StreamedView;
use retick::{Round, Tick, ecs as sim};

use super::Interpolation;
use super::moment::ticks_between;

#[derive(Clone, Copy)]
pub(super) struct History<'a> {
    pub(super) world: &'a sim::World,
    pub(super) streamed: Option<&'a StreamedView>,
}

/// Nothing is blended between two values with different stamps.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Stamp {
    round_start: Option<Tick>,
    marks: u64,
}

pub(super) struct Span<B> {
    pub(super) tick: Tick,
    pub(super) stamp: Stamp,
    way: Way<B>,
    to: B,
}

enum Way<B> {
    /// It did not change, or there is no earlier value.
    Still,
    /// The way takes `ticks`, of which `passed` come before this one.
    From {
        from: B,
        passed: f32,
        ticks: f32,
    },
    Teleport,
}

impl<B: Component + Clone + PartialEq> Span<B> {
    /// `None` if `tick` is not retained, or the entity had no `S` then.
    pub(super) fn read<S: sim::Component>(
        how: &Interpolation<S, B>,
        History { world, streamed }: History<'_>,
        id: sim::Entity,
        tick: Tick,
    ) -> Option<Self> {
        let sample = |tick| {
            let past = world.at(tick).ok()?;
            Some(((how.convert)(past.get::<S>(id)?), stamp_of(how, past, id)))
        };
        let (value, stamp) = sample(tick)?;
        let known = streamed.filter(|view| tick <= view.tick() && !how.is_stepped);
        let (first, last) =
            known.and_then(|view| view.span(id, tick)).unwrap_or((tick.previous(), tick));
        let to = if last == tick { Some((value.clone(), stamp)) } else { sample(last) };
        // An end or a teleport that lies ahead is shown when its tick comes.
        let still = |to| Some(Self { tick, stamp, way: Way::Still, to });
        let Some((to, _)) = to.filter(|(_, later)| *later == stamp) else { return still(value) };
        let ticks = ticks_between(first, last) as f32;
        let passed = ticks_between(first, tick.previous()) as f32;
        let way = match sample(first) {
            None => Way::Still,
            Some((_, earlier)) if earlier != stamp => Way::Teleport,
            Some((from, _)) if from == to => Way::Still,
            Some((from, _)) if (how.distance)(&from, &to) <= how.snap_distance * ticks => {
                Way::From { from, passed, ticks }
            }
            Some(_) => Way::Teleport,
        };
        if last != tick && !matches!(way, Way::From { .. }) {
            return still(value);
        }
        Some(Self { tick, stamp, way, to })
    }

    pub(super) fn at<S>(&self, how: &Interpolation<S, B>, fraction: f32) -> B {
        match &self.way {
            Way::From { from, passed, ticks } if passed + fraction != *ticks => {
                (how.blend)(from, &self.to, (passed + fraction) / ticks)
            }
            _ => self.to.clone(),
        }
    }

    pub(super) fn is_moving(&self) -> bool {
        matches!(self.way, Way::From { .. })
    }

    pub(super) fn is_teleport(&self) -> bool {
        matches!(self.way, Way::Teleport)
    }
}

fn stamp_of<S, B>(how: &Interpolation<S, B>, past: sim::Past<'_>, id: sim::Entity) -> Stamp {
    let marks = if how.marks.is_empty() {
        0
    } else {
        let mut hasher = DefaultHasher::new();
        how.marks.iter().for_each(|mark| mark(past, id, &mut hasher));
        hasher.finish()
    };
    Stamp { round_start: past.resource::<Round>().map(|round| round.started), marks }
}
