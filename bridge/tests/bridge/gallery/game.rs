//! A game with keys, references and several kinds of things, whose input lists what happens.

use retick::prelude::*;

/// A `u32` names a thing by its index.
#[derive(State, Clone, Copy, Debug, PartialEq)]
pub(crate) enum Deed {
    /// A shot with a key, by this owner.
    Fire(u8),
    /// A shot with no key.
    Throw,
    /// A barrel, which has no key.
    Drop,
    Destroy(u32),
    Wear(u32),
    /// A shot turns into a barrel.
    Land(u32),
    Aim(u32, u32),
    LookAway(u32),
    Lead(u32),
    Abdicate,
    /// A target and the damage.
    Hit(u8, u8),
    Graze(u8),
    Score(u8),
}

#[derive(State, Clone, Debug, PartialEq)]
pub(crate) struct Deeds(pub(crate) Vec<Deed>);

impl Input for Deeds {
    fn neutral() -> Self {
        Self(Vec::new())
    }

    fn repeat(_: &Self) -> Self {
        Self::neutral()
    }
}

/// Everything has one.
#[derive(Component, Clone, Debug, PartialEq)]
pub(crate) struct Worn(pub(crate) u32);

#[derive(Component, Clone, Debug, PartialEq)]
pub(crate) struct Shot;

#[derive(Component, Clone, Debug, PartialEq)]
pub(crate) struct Barrel;

#[derive(Component, Clone, Debug, PartialEq)]
pub(crate) struct Homing(pub(crate) Entity);

#[derive(Resource, Clone, Debug, PartialEq)]
pub(crate) struct Leader(pub(crate) Option<Entity>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum News {
    /// Keyed by its target.
    Hit {
        target: u8,
        damage: u8,
    },
    /// Has the same key as a hit.
    Grazed(u8),
    Destroyed(Entity),
    /// Confirmed-only.
    Scored(u8),
}

fn spawn<T: Component>(commands: &mut Commands<'_>, kind: T) -> Entity {
    let thing = commands.spawn();
    commands.insert(thing, Worn(0));
    commands.insert(thing, kind);
    thing
}

system! {
    Act {
        query! {
            fn act(
                tick: Tick,
                inputs: Res<Inputs<Deeds>>,
                worn: Lookup<Worn>,
                leader: &mut ResMut<Leader>,
                commands: &mut Commands,
                news: &mut Emit<News>,
            ) {
                let at = |index| worn.iter().map(|(id, _)| id).find(|id| id.index() == index);
                let deeds = inputs.get(Seat::new(0));
                for deed in deeds.0.iter().copied() {
                    match deed {
                        Deed::Fire(owner) => {
                            let shot = spawn(commands, Shot);
                            commands.insert(shot, SpawnKey::new(&owner, tick));
                        }
                        Deed::Throw => _ = spawn(commands, Shot),
                        Deed::Drop => _ = spawn(commands, Barrel),
                        Deed::Destroy(index) => if let Some(id) = at(index) {
                            commands.destroy(id);
                            news.emit(News::Destroyed(id));
                        },
                        Deed::Wear(index) => if let Some(id) = at(index) {
                            commands.insert(id, Worn(worn.get(id).map_or(0, |it| it.0 + 1)));
                        },
                        Deed::Land(index) => if let Some(id) = at(index) {
                            commands.remove::<Shot>(id);
                            commands.insert(id, Barrel);
                        },
                        Deed::Aim(holder, target) => if let Some(pair) = at(holder).zip(at(target)) {
                            commands.insert(pair.0, Homing(pair.1));
                        },
                        Deed::LookAway(index) => if let Some(id) = at(index) {
                            commands.remove::<Homing>(id);
                        },
                        Deed::Lead(index) => leader.0 = at(index),
                        Deed::Abdicate => leader.0 = None,
                        Deed::Hit(target, damage) => news.emit(News::Hit { target, damage }),
                        Deed::Graze(target) => news.emit(News::Grazed(target)),
                        Deed::Score(points) => news.emit(News::Scored(points)),
                    }
                }
            }
        }
    }
}

pub(crate) struct Range;

impl Game for Range {
    const NAME: &'static str = "range";
    type Input = Deeds;
    /// How many barrels there are at first. The first one has the same key in every round.
    type Config = u32;
    type Loadout = ();
    type Event = News;
    type Outcome = Seat;

    fn register(&self, world: &mut World) {
        world.add_system::<Act>();
        world.register::<Shot>().register::<Barrel>().register::<Homing>().register::<SpawnKey>();
    }

    fn setup(&self, world: &mut World, setup: &Setup<u32>) {
        world.set_resource(Leader(None));
        for number in 0..setup.config {
            let barrel = world.spawn();
            world.set(barrel, &Worn(0));
            world.set(barrel, &Barrel);
            if number == 0 {
                world.set(barrel, &SpawnKey::new(&(), Tick::ZERO));
            }
        }
    }

    fn outcome(&self, _: &World) -> Option<Seat> {
        None
    }

    fn event_key(&self, event: &News) -> Option<EventKey> {
        match event {
            News::Hit { target, .. } | News::Grazed(target) => Some(EventKey::new(target)),
            _ => None,
        }
    }

    fn is_confirmed_only(&self, event: &News) -> bool {
        matches!(event, News::Scored(_))
    }
}
