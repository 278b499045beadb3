//! At which time each entity is drawn, and which of them need drawing at all.

use bevy::ecs::entity::{EntityHashMap, EntityHashSet};
use bevy::prelude::*;
use retick::{SpawnKey, Tick, ecs as sim};

use super::moment::{Moment, ticks_between};
use super::place::{Goal, Place, Times};
use super::span::History;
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

pub(super) struct Scene<'a> {
    pub(super) history: History<'a>,
    pub(super) confirmed: Tick,
    pub(super) now: Times,
    /// `None` in a session's first frame, and after a seek.
    pub(super) before: Option<Times>,
    /// How many ticks' time this frame took.
    pub(super) step: f32,
    /// For how many ticks the view may be extrapolated.
    pub(super) reach: f32,
}

struct Actor {
    id: sim::Entity,
    key: Option<SpawnKey>,
    place: Place,
    wants_view: bool,
    /// A streamed client is sent it, and does not predict it.
    is_sent: bool,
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
    /// For the `Timelines`.
    pub(super) moves: Vec<(Entity, Place)>,
}

impl Cast {
    /// An entity that `is_early` has been hidden, and was never seen.
    pub(super) fn choose(&mut self, entity: Entity, wants_view: bool, is_early: bool) {
        let Some(actor) = self.actors.get_mut(&entity) else { return };
        actor.wants_view = wants_view;
        if is_early {
            (actor.place, actor.presence, actor.was_drawn) = (Place::Confirmed, Some(false), false);
            self.moves.push((entity, actor.place));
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
                is_sent: false,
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
        let Self { actors, awake, presences, moves, .. } = self;
        // A set takes as long to walk as it once was large, and a first frame wakes everything.
        if awake.capacity() > 8 * (awake.len() + 16) {
            awake.shrink_to_fit();
        }
        awake.retain(|&entity| {
            let Some(actor) = actors.get_mut(&entity) else { return false };
            let was = actor.place;
            let (before, now) = actor.advance(scene);
            if actor.place != was {
                moves.push((entity, actor.place));
            }
            let is_predicted = actor.place == Place::Predicted;
            let exists = match actor.place {
                Place::Predicted => !actor.is_gone,
                Place::Switching(_) => actor.exists(scene, now),
                Place::Waiting(_) => !actor.is_gone || actor.exists(scene, scene.view()),
                Place::Confirmed => actor.exists(scene, scene.view()),
            };
            let is_waiting = matches!(actor.place, Place::Waiting(_));
            let may_differ = std::mem::take(&mut actor.is_touched) || !is_predicted;
            let before = before.filter(|_| actor.was_drawn);
            let cue = Cue { entity, id: actor.id, now, before, may_differ, is_predicted };
            let is_moving = exists && !is_waiting && draw(&cue);
            actor.was_drawn = exists;

            let shown = if actor.place == Place::Confirmed { scene.view() } else { now };
            let has_more_to_show = ticks_between(shown.tick, actor.touched_at) > 0;
            let stays_awake = match actor.place {
                Place::Predicted => is_moving,
                _ if actor.is_gone => exists || has_more_to_show,
                Place::Switching(_) | Place::Waiting(_) => true,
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
        if self.actors.remove(&entity).is_some_and(|actor| actor.place != Place::Predicted) {
            self.moves.push((entity, Place::Predicted));
        }
        self.awake.remove(&entity);
    }
}

impl Scene<'_> {
    fn view(&self) -> Moment {
        self.now.view.using(self.confirmed)
    }

    /// `moment` of the view, from the ticks up to which `id` has arrived.
    fn as_known(&self, id: sim::Entity, moment: Moment) -> Moment {
        let own = self.history.streamed.and_then(|view| view.entity_confirmed_tick(id));
        match own.filter(|tick| *tick < self.confirmed) {
            Some(tick) => {
                let last = tick.max(self.history.world.oldest_tick());
                moment.at_most(Moment::end_of(last).plus(self.reach)).using(last)
            }
            None => moment.using(self.confirmed),
        }
    }
}

impl Actor {
    /// Returns the moments of the last frame and of this one, both in terms of the ticks that it
    /// may use now.
    fn advance(&mut self, scene: &Scene<'_>) -> (Option<Moment>, Moment) {
        // Asked in every frame, as a change of owner need not touch all that it concerns.
        if !self.is_gone {
            self.is_sent = scene.history.streamed.is_some_and(|view| !view.is_predicted(self.id));
        }
        let goal = match (self.is_sent, self.wants_view) {
            (true, _) => Goal::ViewAlone,
            (false, true) => Goal::View,
            (false, false) => Goal::Prediction,
        };
        let (was, picture) = (self.place, scene.now.picture);
        let before = scene.before.map(|times| was.moment(times));
        let continued = before.filter(|_| self.was_drawn || goal != Goal::ViewAlone);
        self.place = was.next(goal, continued, scene.now, scene.step);
        self.is_touched |= self.place != was;
        let known = |moment| scene.as_known(self.id, moment);
        match self.place {
            Place::Predicted if was == Place::Predicted => (before, picture),
            Place::Predicted => (before.map(|it| it.using(picture.tick)), picture),
            Place::Switching(now) | Place::Waiting(now) => {
                (before.map(|it| it.using(picture.tick)), now)
            }
            Place::Confirmed => (before.map(known), known(scene.now.view)),
        }
    }

    /// The id of a spawn that was taken back may have gone to something else, and a thing that has
    /// come back into view may have another mirror by now.
    fn exists(&self, scene: &Scene<'_>, moment: Moment) -> bool {
        let (world, key) = (scene.history.world, self.key.as_ref());
        let is_taken = || key.is_none() || world.get::<SpawnKey>(self.id) == key;
        if self.is_gone && world.is_alive(self.id) && is_taken() {
            return false;
        }
        let past = world.at(moment.tick);
        past.is_ok_and(|past| past.is_alive(self.id) && past.get::<SpawnKey>(self.id) == key)
    }
}
