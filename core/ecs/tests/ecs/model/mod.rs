//! Random actions on a world and on a model that copies everything.

mod naive;
mod rules;

use std::collections::{BTreeMap, VecDeque};

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use rollback_ecs::prelude::*;
use rollback_ecs::{Contents, MAX_ENTITIES, Past, Touched};

use naive::{Naive, Parts};
use rules::{Bag, Level, Link, Once, Seen, Tag};

const HISTORY_TICKS: usize = 6;

#[derive(Clone, Debug)]
enum Action {
    Spawn {
        count: usize,
        level: u32,
        with_bags: bool,
    },
    Place {
        index: u32,
        generation: u32,
    },
    /// From one entity on, every `stride`-th of the next `count`.
    Change {
        first: Index,
        count: usize,
        stride: usize,
        change: Change,
    },
    RaiseEvenLevels,
    SetSeen(Option<u64>),
    Clear,
    Run {
        sequentially: bool,
    },
    Rewind(Index),
    Trim(Index),
    Reload {
        from: Index,
        into_fresh_world: bool,
    },
    CheckPast(Index),
    Mirror,
}

#[derive(Clone, Debug)]
enum Change {
    Destroy,
    Level(Option<u32>),
    BumpLevel,
    Bag(Option<Vec<u8>>),
    Link(Index),
    Tag(bool),
    Once,
}

fn action() -> impl Strategy<Value = Action> {
    let change = prop_oneof![
        Just(Change::Destroy),
        proptest::option::of(0..200_u32).prop_map(Change::Level),
        Just(Change::BumpLevel),
        proptest::option::of(proptest::collection::vec(any::<u8>(), 0..3)).prop_map(Change::Bag),
        any::<Index>().prop_map(Change::Link),
        any::<bool>().prop_map(Change::Tag),
        Just(Change::Once),
    ];
    let count = || prop_oneof![3 => 1..4_usize, 1 => 100..200_usize];
    let edges = prop_oneof![120..136_u32, 16_380..16_390_u32, Just(MAX_ENTITIES - 1)];
    prop_oneof![
        8 => (count(), 0..200_u32, any::<bool>()).prop_map(|(count, level, with_bags)| Action::Spawn { count, level, with_bags }),
        2 => (edges, 0..3_u32).prop_map(|(index, generation)| Action::Place { index, generation }),
        24 => (any::<Index>(), count(), 1..4_usize, change)
            .prop_map(|(first, count, stride, change)| Action::Change { first, count, stride, change }),
        3 => Just(Action::RaiseEvenLevels),
        4 => proptest::option::weighted(0.8, any::<u64>()).prop_map(Action::SetSeen),
        1 => Just(Action::Clear),
        30 => any::<bool>().prop_map(|sequentially| Action::Run { sequentially }),
        8 => any::<Index>().prop_map(Action::Rewind),
        1 => any::<Index>().prop_map(Action::Trim),
        2 => (any::<Index>(), any::<bool>()).prop_map(|(from, into_fresh_world)| Action::Reload { from, into_fresh_world }),
        8 => any::<Index>().prop_map(Action::CheckPast),
        5 => Just(Action::Mirror),
    ]
}

struct Pair {
    world: World,
    /// Every retained tick, the current one last.
    copies: VecDeque<(Tick, Naive)>,
    /// Updated only where the world says that it was touched.
    mirror: BTreeMap<u32, (Entity, Parts)>,
    mirrored_seen: Option<u64>,
}

fn parts_of(past: Past<'_>, entity: Entity) -> Parts {
    Parts {
        level: past.get::<Level>(entity).map(|level| level.0),
        bag: past.get::<Bag>(entity).map(|bag| bag.0.clone()),
        link: past.get::<Link>(entity).map(|link| link.0),
        tag: past.get::<Tag>(entity).is_some(),
        once: past.get::<Once>(entity).is_some(),
    }
}

fn set_or_remove<T: Component>(world: &mut World, entity: Entity, value: Option<T>) {
    match value {
        Some(value) => world.set(entity, &value),
        None => _ = world.remove::<T>(entity),
    }
}

fn apply_change(world: &mut World, naive: &mut Naive, entity: Entity, change: &Change) {
    match change {
        Change::Destroy => {
            assert!(world.destroy(entity));
            naive.destroy(entity);
        }
        Change::Level(level) => {
            set_or_remove(world, entity, level.map(Level));
            if level.or(naive.level(entity)).is_some() {
                naive.set_level(entity, *level);
            }
        }
        Change::BumpLevel => {
            world.get_mut::<Level>(entity).into_iter().for_each(|level| level.0 += 1);
            naive.level(entity).inspect(|level| naive.set_level(entity, Some(level + 1)));
        }
        Change::Bag(bag) => {
            set_or_remove(world, entity, bag.clone().map(Bag));
            if bag.is_some() || naive.parts(entity).bag.is_some() {
                naive.set_bag(entity, bag.clone());
            }
        }
        Change::Link(target) => {
            let target = *naive.entities.keys().nth(target.index(naive.entities.len())).unwrap();
            world.set(entity, &Link(target));
            naive.parts(entity).link = Some(target);
        }
        Change::Tag(tag) => {
            set_or_remove(world, entity, tag.then_some(Tag));
            naive.parts(entity).tag = *tag;
        }
        Change::Once => {
            world.set(entity, &Once);
            naive.parts(entity).once = true;
        }
    }
}

impl Pair {
    fn apply(&mut self, action: Action) {
        let (world, retained) = (&mut self.world, self.copies.len());
        let (tick, naive) = self.copies.back_mut().unwrap();
        match action {
            Action::Spawn { count, level, with_bags } => {
                for (entity, level) in naive.spawn(count).into_iter().zip(level..) {
                    assert_eq!(world.spawn(), entity);
                    apply_change(world, naive, entity, &Change::Level(Some(level)));
                    apply_change(world, naive, entity, &Change::Bag(with_bags.then(Vec::new)));
                }
            }
            Action::Place { index, generation } => {
                let (entity, is_free) = (Entity::new(index, generation), naive.at(index).is_none());
                assert_eq!(world.place(entity).is_ok(), is_free);
                is_free.then(|| naive.place(entity));
            }
            Action::Change { first, count, stride, change } => {
                let from = naive.entities.keys().skip(first.index(naive.entities.len().max(1)));
                let chosen: Vec<Entity> = from.take(count).step_by(stride).copied().collect();
                chosen.into_iter().for_each(|entity| apply_change(world, naive, entity, &change));
            }
            Action::RaiseEvenLevels => {
                let raised = |level: u32| level.is_multiple_of(2).then_some(level + 1);
                world.storage_mut::<Level>().for_each_mut(|_, level| {
                    raised(level.0).inspect(|raised| level.0 = *raised);
                });
                for (entity, parts) in naive.entities.clone() {
                    parts
                        .level
                        .and_then(raised)
                        .inspect(|level| naive.set_level(entity, Some(*level)));
                }
            }
            Action::SetSeen(seen) => {
                match seen {
                    Some(seen) => world.set_resource(Seen(seen)),
                    None => assert_eq!(world.remove_resource::<Seen>(), naive.seen.is_some()),
                }
                naive.seen = seen;
            }
            Action::Clear => {
                world.clear();
                naive.entities.clone().into_keys().for_each(|entity| naive.destroy(entity));
                naive.seen = None;
            }
            Action::Run { sequentially } => {
                if sequentially {
                    world.run_sequential()
                } else {
                    world.run()
                }
                let (tick, mut next) = (tick.next(), naive.clone());
                next.run(tick);
                self.copies.push_back((tick, next));
                self.copies.drain(..retained.saturating_sub(HISTORY_TICKS));
            }
            Action::Rewind(to) => {
                self.copies.truncate(to.index(retained) + 1);
                world.rollback(self.copies.back().unwrap().0).unwrap();
            }
            Action::Trim(to) => {
                self.copies.drain(..to.index(retained));
                world.trim_history(self.copies[0].0).unwrap();
            }
            Action::Reload { from, into_fresh_world } => {
                let (tick, mut naive) = self.copies[from.index(retained)].clone();
                let snapshot = world.at(tick).unwrap().snapshot().unwrap();
                if into_fresh_world {
                    *world = rules::world(HISTORY_TICKS as u32, Tick(5));
                    self.mirror.clear();
                }
                world.load_snapshot(&snapshot).unwrap();
                naive.expired.clear();
                self.copies = [(tick, naive)].into();
            }
            Action::CheckPast(at) => self.check(at.index(retained)),
            Action::Mirror => self.check_mirror(),
        }
    }

    fn check(&self, at: usize) {
        let ((tick, naive), world) = (&self.copies[at], &self.world);
        assert_eq!(world.checksum_at(*tick), Ok(naive.checksum()));
        assert_eq!(world.checksum_from_scratch(*tick), Ok(naive.checksum()));
        assert_eq!(world.events::<Entity>(*tick), naive.expired);
        let past = world.at(*tick).unwrap();
        let mut contents = Contents::from_snapshot(&past.snapshot().unwrap()).unwrap();
        assert_eq!((&contents, contents.checksum()), (&past.contents(), naive.checksum()));
        if let Ok(next) = world.at(tick.next()).map(Past::contents) {
            contents.apply_changes(&contents.changes_to(&next)).unwrap();
            assert_eq!(contents, next);
        }
        assert_eq!(past.resource::<Seen>().map(|seen| seen.0), naive.seen);
        for (entity, parts) in &naive.entities {
            assert!(past.is_alive(*entity));
            assert_eq!(parts_of(past, *entity), *parts);
        }
        let levels =
            naive.entities.iter().filter_map(|(entity, parts)| Some((*entity, parts.level?)));
        assert!(past.iter::<Level>().map(|(entity, level)| (entity, level.0)).eq(levels));
    }

    /// It asks for no checksum, so that some ticks are never hashed.
    fn check_present(&self) {
        let ((tick, naive), world) = (self.copies.back().unwrap(), &self.world);
        assert_eq!((world.oldest_tick(), world.tick()), (self.copies[0].0, *tick));
        let now = world.at(*tick).unwrap();
        let entities: BTreeMap<_, _> =
            world.entities().map(|entity| (entity, parts_of(now, entity))).collect();
        assert_eq!(entities, naive.entities);
        assert_eq!(world.audit_fully(), None);
    }

    fn check_mirror(&mut self) {
        let mut touched = Touched::default();
        self.world.drain_touched(&mut touched);
        let now = self.world.at(self.world.tick()).unwrap();
        for index in touched.indices() {
            self.mirror.remove(&index);
            self.mirror.extend(
                now.entity_at(index).map(|entity| (index, (entity, parts_of(now, entity)))),
            );
        }
        if touched.resources() {
            self.mirrored_seen = now.resource::<Seen>().map(|seen| seen.0);
        }
        let naive = &self.copies.back().unwrap().1;
        assert_eq!(self.mirror.values().cloned().collect::<BTreeMap<_, _>>(), naive.entities);
        assert_eq!(self.mirrored_seen, naive.seen);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_world_equals_a_model_that_copies_everything(
        start in prop_oneof![Just(Tick(0)), Just(Tick(u64::MAX - 8))],
        actions in proptest::collection::vec(action(), 20..150),
    ) {
        let mut pair = Pair {
            world: rules::world(HISTORY_TICKS as u32, start),
            copies: [(start, Naive::default())].into(),
            mirror: BTreeMap::new(),
            mirrored_seen: None,
        };
        for action in actions {
            pair.apply(action);
            pair.check_present();
        }
        (0..pair.copies.len()).for_each(|at| pair.check(at));
    }
}
