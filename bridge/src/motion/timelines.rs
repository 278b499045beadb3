//! The time of each entity, for the app.

use std::mem::take;

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use retick::Tick;

use super::place::{Place, Times};
use crate::Timeline;
use crate::mirror::Changes;

/// The [`Timeline`] of each mirrored entity. It exists while there is a simulation to show.
///
/// What a streamed client does not predict is drawn in the past, and so is an entity with a
/// [`ConfirmedView`](crate::ConfirmedView). Take such an entity's animation from here.
#[derive(Resource, Debug)]
pub struct Timelines {
    whole: Timeline,
    times: Times,
    /// Of those that are not drawn at the predicted time.
    places: EntityHashMap<Place>,
    /// Of those that are confirmed further than the whole view is complete.
    confirmed: EntityHashMap<Tick>,
}

impl Timelines {
    /// The timeline as `entity` is drawn: `tick`, `overstep` and [`Timeline::ticks_since`] are of
    /// its own picture, and every change of it up to `confirmed` has arrived. An entity that mirrors
    /// nothing gets the match's timeline.
    pub fn of(&self, entity: Entity) -> Timeline {
        let mut timeline = self.whole;
        if let Some(place) = self.places.get(&entity) {
            let moment = place.moment(self.times);
            (timeline.tick, timeline.overstep) = (moment.tick, moment.fraction);
            timeline.confirmed = self.confirmed.get(&entity).copied().unwrap_or(timeline.complete);
        }
        timeline
    }

    /// The moment of the confirmed view, as a tick and the fraction of the next that has passed.
    pub(crate) fn drawn_view(&self) -> (Tick, f32) {
        (self.times.view.tick.previous(), self.times.view.fraction)
    }
}

/// What one frame has read for the [`Timelines`].
pub(super) struct Standing {
    whole: Timeline,
    times: Times,
    /// Up to which tick each entity that was touched is confirmed, while the view is incomplete.
    confirmed: Vec<(Entity, Tick)>,
}

impl Standing {
    pub(super) fn read(changes: &Changes<'_>, times: Times) -> Self {
        let whole = changes.timeline;
        let view = changes.streamed.filter(|_| whole.complete < whole.confirmed);
        let confirmed = (changes.entities.iter())
            .filter_map(|it| Some((it.entity, view?.entity_confirmed_tick(it.id)?)));
        Self { whole, times, confirmed: confirmed.collect() }
    }

    pub(super) fn publish(self, world: &mut World, moves: impl Iterator<Item = (Entity, Place)>) {
        let Self { whole, times, .. } = self;
        let last = world.get_resource_mut::<Timelines>().map(Mut::into_inner);
        let (mut places, mut confirmed) =
            last.map(|it| (take(&mut it.places), take(&mut it.confirmed))).unwrap_or_default();
        confirmed.extend(self.confirmed);
        confirmed.retain(|_, tick| whole.complete < *tick && *tick <= whole.confirmed);
        if confirmed.is_empty() {
            // A pass over a table costs its capacity.
            confirmed.shrink_to_fit();
        }
        for (entity, place) in moves {
            match place {
                Place::Predicted => places.remove(&entity),
                _ => places.insert(entity, place),
            };
        }
        world.insert_resource(Timelines { whole, times, places, confirmed });
    }
}
