//! One entity's change in one tick. Both ends come from the simulation's history, so they are
//! right after a rewind, and when a frame spans several ticks.

use std::hash::{DefaultHasher, Hasher};

use bevy::prelude::*;
use retick::{Round, Tick, ecs as sim};

use super::Interpolation;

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
    From(B),
    Teleport,
}

impl<B: Component + Clone + PartialEq> Span<B> {
    /// `None` if `tick` is not retained, or the entity had no `S` then.
    pub(super) fn read<S: sim::Component>(
        how: &Interpolation<S, B>,
        world: &sim::World,
        id: sim::Entity,
        tick: Tick,
    ) -> Option<Self> {
        let sample = |tick| {
            let past = world.at(tick).ok()?;
            Some(((how.convert)(past.get::<S>(id)?), stamp_of(how, past, id)))
        };
        let (to, stamp) = sample(tick)?;
        let way = match sample(tick.previous()) {
            None => Way::Still,
            Some((_, earlier)) if earlier != stamp => Way::Teleport,
            Some((from, _)) if from == to => Way::Still,
            Some((from, _)) if (how.distance)(&from, &to) <= how.snap_distance => Way::From(from),
            Some(_) => Way::Teleport,
        };
        Some(Self { tick, stamp, way, to })
    }

    pub(super) fn at<S>(&self, how: &Interpolation<S, B>, fraction: f32) -> B {
        match &self.way {
            Way::From(from) if fraction != 1.0 => (how.blend)(from, &self.to, fraction),
            _ => self.to.clone(),
        }
    }

    pub(super) fn is_moving(&self) -> bool {
        matches!(self.way, Way::From(_))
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
