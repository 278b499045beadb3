//! Seeded random matches, in which the mirror and the events are checked after every frame.

use std::collections::{BTreeMap, HashMap, HashSet};

use bevy::prelude::*;
use retick::math::Rng;
use retick::{Round, SpawnKey, Tick, ecs as sim};
use retick_bridge::{EntityMap, EventId, Sim, SimEntity, Vanished};

use crate::gallery::game::{Barrel, Deed, Homing, Leader, News, Shot, Worn};
use crate::gallery::{AimedAt, Followed, Gallery, Hands, Model, Word};

const SEEDS: u64 = 24;
const FRAMES: u32 = 150;
const MAX_PREDICTED_TICKS: u64 = 20;

macro_rules! ensure {
    ($holds:expr, $($why:tt)*) => {
        if !$holds {
            return Err(format!($($why)*));
        }
    };
}

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    /// The driver loses the touched set of one frame in 20.
    LostTouches,
    /// The driver keeps no events for slow frames.
    LostBacklog,
}

#[test]
fn the_mirror_equals_the_simulation_and_each_event_is_settled_once_whatever_happens() {
    for seed in 0..SEEDS {
        assert_eq!(Trial::new(seed, None).run(), Ok(()), "seed {seed}");
    }
}

#[test]
fn the_check_catches_a_driver_that_loses_changes_or_events() {
    for (fault, symptom) in [(Fault::LostTouches, "mirror"), (Fault::LostBacklog, "events")] {
        let caught = (0..SEEDS).find_map(|seed| Trial::new(seed, Some(fault)).run().err());
        assert!(caught.as_ref().is_some_and(|why| why.starts_with(symptom)), "{caught:?}");
    }
}

/// What a picture shows of one thing: its wear, its kinds and its target.
type Look = (u32, bool, bool, Option<Option<Entity>>);

struct Trial {
    gallery: Gallery,
    rng: Rng,
    fault: Option<Fault>,
    snapshot: Vec<u8>,
    /// The events of every tick that has been confirmed, in order.
    happened: Vec<(u64, News)>,
    /// As of the last frame.
    looks: HashMap<Entity, (sim::Entity, Look)>,
    keyed: HashMap<(Tick, SpawnKey), Vec<Entity>>,
    /// Keys that several things have had, which may trade their entities.
    shared: HashSet<(Tick, SpawnKey)>,
}

impl Trial {
    fn new(seed: u64, fault: Option<Fault>) -> Self {
        let mut gallery = Gallery::new(4);
        let snapshot = gallery.hands().simulation.snapshot();
        let (happened, looks, keyed, shared) = default();
        Self { gallery, rng: Rng::new(seed), fault, snapshot, happened, looks, keyed, shared }
    }

    fn run(mut self) -> Result<(), String> {
        self.check_mirror()?;
        for _ in 0..FRAMES {
            self.disturb();
            if self.fault == Some(Fault::LostTouches) && self.rng.below(20) == 0 {
                self.hands().simulation.drain_touched(&mut default());
            } else if self.fault == Some(Fault::LostBacklog) {
                self.hands().backlog.clear();
            }
            self.gallery.update();
            self.check_mirror()?;
            self.check_events()?;
        }
        let head = self.gallery.idle(20).hands().simulation.tick();
        self.confirm(head);
        self.gallery.update();
        self.check_mirror()?;
        ensure!(self.gallery.count::<Vanished>() == 0, "mirror: a hidden entity is left over");
        ensure!(self.check_events()? == 0, "events: one was never settled");
        Ok(())
    }

    fn hands(&mut self) -> &mut Hands {
        self.gallery.hands()
    }

    fn disturb(&mut self) {
        let (head, confirmed) = (self.hands().simulation.tick(), self.hands().confirmed);
        let open = confirmed + self.rng.below(head.saturating_since(confirmed) as u32 + 1).into();
        let mut ticks = self.rng.below(4);
        match self.rng.below(40) {
            0 | 1 => self.snapshot = self.hands().simulation.snapshot_at(open).unwrap(),
            2 => {
                let snapshot = self.snapshot.clone();
                self.hands().load(&snapshot);
            }
            3 => {
                let snapshot = self.hands().simulation.snapshot_at(open).unwrap();
                self.hands().load(&snapshot);
            }
            4 => self.hands().new_round(3),
            5 => ticks = 90,
            6..22 => {
                self.hands().simulation.rewind(open).unwrap();
                ticks += head.saturating_since(open) as u32 * self.rng.below(2);
            }
            _ => self.confirm(open),
        }
        // A driver may or may not say that it went back.
        if self.hands().confirmed < confirmed {
            let hands = self.hands();
            hands.reset = ticks.is_multiple_of(2).then_some(hands.confirmed);
        }
        for _ in 0..ticks {
            let deeds: Vec<Deed> = (0..self.rng.below(4)).map(|_| deed(&mut self.rng)).collect();
            self.hands().step(&deeds);
            let due = self.hands().simulation.tick().0.saturating_sub(MAX_PREDICTED_TICKS);
            self.confirm(Tick(due));
        }
    }

    fn confirm(&mut self, tick: Tick) {
        let hands = self.gallery.hands();
        for tick in hands.confirmed.next().0..=tick.0 {
            self.happened.extend(hands.simulation.events(Tick(tick)).iter().map(|it| (tick, *it)));
        }
        hands.confirm(tick.max(hands.confirmed));
    }

    fn check_mirror(&mut self) -> Result<(), String> {
        let world = self.gallery.world_mut();
        let mut query = world.query_filtered::<(Entity, &SimEntity), Without<Vanished>>();
        let shown: BTreeMap<sim::Entity, Entity> =
            query.iter(world).map(|(entity, id)| (**id, entity)).collect();
        let (count, simulated) = (query.iter(world).count(), self.hands().simulation.world());
        let is_one_each = count == shown.len() && shown.keys().copied().eq(simulated.entities());
        ensure!(is_one_each, "mirror: shows {shown:?}");

        let round = simulated.resource::<Round>().unwrap().started;
        let leader = simulated.resource::<Leader>().unwrap().0;
        let mut keyed: HashMap<_, Vec<Entity>> = HashMap::new();
        for (id, key) in simulated.storage::<SpawnKey>().iter() {
            keyed.entry((round, *key)).or_default().push(shown[&id]);
        }
        let look = |id| {
            let aim = simulated.get::<Homing>(id).map(|homing| shown.get(&homing.0).copied());
            let (shot, barrel) = (simulated.get::<Shot>(id), simulated.get::<Barrel>(id));
            (simulated.get::<Worn>(id).unwrap().0, shot.is_some(), barrel.is_some(), aim)
        };
        let looks: HashMap<_, _> = shown.iter().map(|(id, it)| (*it, (*id, look(*id)))).collect();

        for (entity, (id, look)) in &looks {
            self.check_entity(*entity, *id, *look)?;
        }
        let followed = Followed(leader.and_then(|id| shown.get(&id).copied()));
        ensure!(*self.gallery.world().resource::<Followed>() == followed, "mirror: the leader");
        self.shared.extend(keyed.iter().filter(|(_, all)| all.len() > 1).map(|(key, _)| *key));
        for (key, now) in keyed.iter().filter(|(key, _)| !self.shared.contains(*key)) {
            let is_kept = self.keyed.get(key).is_none_or(|before| before == now);
            ensure!(is_kept, "mirror: {key:?} lost its entity");
        }
        let differ = looks.iter().filter(|(entity, it)| self.looks.get(*entity) != Some(*it));
        let writes = self.gallery.log().writes;
        ensure!(writes <= differ.count(), "mirror: {writes} writes, and some changed nothing");
        (self.looks, self.keyed) = (looks, keyed);
        Ok(())
    }

    fn check_entity(&self, entity: Entity, id: sim::Entity, look: Look) -> Result<(), String> {
        let world = self.gallery.world();
        let it = world.entity(entity);
        let drawn: Look = (
            it.get::<Sim<Worn>>().map_or(u32::MAX, |worn| Worn::clone(worn).0),
            it.contains::<Sim<Shot>>(),
            it.contains::<Sim<Barrel>>(),
            it.get::<AimedAt>().map(|aim| aim.0),
        );
        ensure!(drawn == look, "mirror: {id} looks like {drawn:?}, not {look:?}");
        ensure!(world.resource::<EntityMap>().get(id) == Some(entity), "mirror: {id} is unmapped");
        ensure!(it.get() == Some(&Visibility::Inherited), "mirror: {id} is hidden");
        let models = self.gallery.models(entity);
        for (model, is_needed) in [(Model::Shot, look.1), (Model::Barrel, look.2)] {
            let count = models.iter().filter(|it| **it == model).count();
            ensure!((usize::from(is_needed)..=1).contains(&count), "mirror: {id} has {models:?}");
        }
        Ok(())
    }

    /// Returns how many are pending.
    fn check_events(&mut self) -> Result<usize, String> {
        let mut last: HashMap<EventId, Word> = HashMap::new();
        let mut confirmed = Vec::new();
        for &(id, word, tick, news) in &self.gallery.log().words {
            let expected = (word != Word::Heard).then_some(Word::Heard);
            ensure!(last.insert(id, word) == expected, "events: {id:?} is {word:?} out of turn");
            if word == Word::Confirmed {
                confirmed.push((tick, news));
            }
        }
        ensure!(confirmed == self.happened, "events: not those confirmed that happened");

        let is_secret = |news: &News| matches!(news, News::Scored(_));
        let mut pending = self.gallery.log().words.clone();
        pending.retain(|(id, ..)| last[id] == Word::Heard);
        ensure!(!pending.iter().any(|it| is_secret(&it.3)), "events: one came before confirmation");
        let Hands { simulation, confirmed, .. } = &*self.hands();
        let predicted = (confirmed.next().0..=simulation.tick().0)
            .flat_map(|tick| simulation.events(Tick(tick)))
            .filter(|news| !is_secret(news));
        ensure!(predicted.count() <= pending.len(), "events: a predicted one was not heard");
        Ok(pending.len())
    }
}

fn deed(rng: &mut Rng) -> Deed {
    let (one, other, small) = (rng.below(10), rng.below(10), rng.below(3) as u8);
    match rng.below(20) {
        0 | 1 => Deed::Fire(small),
        2 if one < 5 => Deed::Throw,
        2 => Deed::Drop,
        3..9 => Deed::Destroy(one + 10 * u32::from(small == 0)),
        9 | 10 => Deed::Wear(one),
        11 => Deed::Land(one),
        12 | 13 => Deed::Aim(one, other),
        14 => Deed::LookAway(one),
        15 if small == 0 => Deed::Abdicate,
        15 => Deed::Lead(one),
        16 | 17 => Deed::Hit(small, other as u8),
        18 => Deed::Graze(small),
        _ => Deed::Score(small),
    }
}
