//! At which time each entity is drawn, and which of them need drawing at all.

use bevy::ecs::entity::{EntityHashMap, EntityHashSet};
use bevy::prelude::*;
use retick::{SpawnKey, Tick, ecs as sim};

use super::clock::MAX_STRETCH;
use super::moment::{Moment, ticks_between};
use crate::mirror::{Arrival, Changes};

/// What to draw of one entity in this frame.
pub(super) struct Cue {
    pub(super) entity: Entity,
    pub(super) id: sim::Entity,
    pub(super) now: Moment,
    /// When it was drawn in the last frame. `None` if this frame does not continue from that one.
    pub(super) before: Option<Moment>,
    /// Whether ticks that were read already must be read again.
    pub(super) may_differ: bool,
    pub(super) is_predicted: bool,
}

/// The two times at which things are drawn.
#[derive(Clone, Copy)]
pub(super) struct Times {
    pub(super) picture: Moment,
    pub(super) view: Moment,
}

pub(super) struct Scene<'a> {
    pub(super) world: &'a sim::World,
    pub(super) confirmed: Tick,
    pub(super) now: Times,
    /// `None` in a session's first frame, and after a seek.
    pub(super) before: Option<Times>,
    /// How many ticks' time this frame took.
    pub(super) step: f32,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Predicted,
    /// Between the two, so that the entity keeps to its real path and never runs backwards.
    Switching(Moment),
    Confirmed,
}

struct Actor {
    id: sim::Entity,
    key: Option<SpawnKey>,
    place: Place,
    wants_view: bool,
    /// No later tick has changed it.
    touched_at: Tick,
    is_touched: bool,
    /// In the prediction.
    is_gone: bool,
    /// As the mirror was last told.
    presence: Option<bool>,
    /// Whether there is a last picture to continue from.
    was_drawn: bool,
}

#[derive(Default)]
pub(super) struct Cast {
    actors: EntityHashMap<Actor>,
    /// All others are at rest, and cost nothing.
    awake: EntityHashSet,
    /// Spawned in this frame, later than the time in view.
    pub(super) early: EntityHashSet,
    /// For the mirror's `Presence`.
    pub(super) presences: Vec<(Entity, Option<bool>)>,
}

impl Cast {
    /// An entity that `is_early` has been hidden, and was never seen.
    pub(super) fn choose(&mut self, entity: Entity, wants_view: bool, is_early: bool) {
        let Some(actor) = self.actors.get_mut(&entity) else { return };
        actor.wants_view = wants_view;
        if is_early {
            (actor.place, actor.presence, actor.was_drawn) = (Place::Confirmed, Some(false), false);
        }
        if !actor.is_gone {
            self.awake.insert(entity);
        }
    }

    pub(super) fn touch_all(&mut self) {
        for (entity, actor) in self.actors.iter_mut().filter(|(_, actor)| !actor.is_gone) {
            actor.is_touched = true;
            self.awake.insert(*entity);
        }
    }

    pub(super) fn note(&mut self, changes: &Changes<'_>, scene: &Scene<'_>) {
        let touched_at = changes.world.tick();
        for mirrored in changes.entities {
            let (id, key) = (mirrored.id, changes.world.get::<SpawnKey>(mirrored.id).copied());
            let actor = self.actors.entry(mirrored.entity).or_insert(Actor {
                id,
                key,
                place: Place::Predicted,
                wants_view: false,
                touched_at,
                is_touched: true,
                is_gone: false,
                presence: None,
                was_drawn: false,
            });
            *actor = Actor { id, key, touched_at, is_touched: true, is_gone: false, ..*actor };
            if mirrored.arrival == Arrival::Spawned && !actor.exists(scene, scene.view()) {
                self.early.insert(mirrored.entity);
            }
            self.awake.insert(mirrored.entity);
        }
        for &entity in changes.gone {
            if let Some(actor) = self.actors.get_mut(&entity) {
                (actor.is_gone, actor.touched_at) = (true, touched_at);
                self.awake.insert(entity);
            }
        }
    }

    /// `draw` returns whether the entity moves within the tick that is drawn.
    pub(super) fn direct(&mut self, scene: &Scene<'_>, mut draw: impl FnMut(&Cue) -> bool) {
        let Self { actors, awake, presences, .. } = self;
        // A set takes as long to walk as it once was large, and a first frame wakes everything.
        if awake.capacity() > 8 * (awake.len() + 16) {
            awake.shrink_to_fit();
        }
        awake.retain(|&entity| {
            let Some(actor) = actors.get_mut(&entity) else { return false };
            let (before, now) = actor.advance(scene);
            let is_predicted = actor.place == Place::Predicted;
            let exists = if is_predicted { !actor.is_gone } else { actor.exists(scene, now) };
            let may_differ = std::mem::take(&mut actor.is_touched) || !is_predicted;
            let before = before.filter(|_| actor.was_drawn);
            let cue = Cue { entity, id: actor.id, now, before, may_differ, is_predicted };
            let is_moving = exists && draw(&cue);
            actor.was_drawn = exists;

            let has_more_to_show = ticks_between(now.tick, actor.touched_at) > 0;
            let stays_awake = match actor.place {
                Place::Predicted => is_moving,
                _ if actor.is_gone => exists || has_more_to_show,
                Place::Switching(_) => true,
                Place::Confirmed => is_moving || has_more_to_show,
            };
            let presence = (stays_awake && (actor.is_gone || !exists)).then_some(exists);
            if std::mem::replace(&mut actor.presence, presence) != presence {
                presences.push((entity, presence));
            }
            stays_awake
        });
    }

    pub(super) fn forget(&mut self, entity: Entity) {
        self.actors.remove(&entity);
        self.awake.remove(&entity);
    }
}

impl Scene<'_> {
    fn view(&self) -> Moment {
        self.now.view.using(self.confirmed)
    }
}

impl Actor {
    /// Returns the moments of the last frame and of this one, both in terms of the ticks that it
    /// may use now.
    fn advance(&mut self, scene: &Scene<'_>) -> (Option<Moment>, Moment) {
        let Times { picture, view } = scene.now;
        let before = scene.before.map(|times| match self.place {
            Place::Predicted => times.picture,
            Place::Switching(moment) => moment,
            Place::Confirmed => times.view,
        });
        let (goal, speed) = if self.wants_view {
            (Place::Confirmed, 1.0 - MAX_STRETCH)
        } else {
            (Place::Predicted, 1.0 + MAX_STRETCH)
        };
        let was_predicted = self.place == Place::Predicted;
        if self.place != goal {
            self.is_touched = true;
            self.place = match before.map(|moment| moment.plus(speed * scene.step)) {
                Some(next) if self.wants_view && next.since(view) > 0.0 => {
                    Place::Switching(next.at_most(picture))
                }
                Some(next) if !self.wants_view && next.since(picture) < 0.0 => {
                    Place::Switching(next.at_least(view))
                }
                _ => goal,
            };
        }
        match self.place {
            Place::Predicted if was_predicted => (before, picture),
            Place::Predicted => (before.map(|it| it.using(picture.tick)), picture),
            Place::Switching(now) => (before.map(|it| it.using(picture.tick)), now),
            Place::Confirmed => (before.map(|it| it.using(scene.confirmed)), scene.view()),
        }
    }

    /// The id of a spawn that was taken back may have gone to something else.
    fn exists(&self, scene: &Scene<'_>, moment: Moment) -> bool {
        if self.is_gone && self.key.is_none() && scene.world.is_alive(self.id) {
            return false;
        }
        scene.world.at(moment.tick).is_ok_and(|past| {
            past.is_alive(self.id)
                && (!self.is_gone || past.get::<SpawnKey>(self.id) == self.key.as_ref())
        })
    }
}
