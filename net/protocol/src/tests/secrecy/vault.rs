//! A game with a secret of every kind, and ways to give each away.

use retick::prelude::*;
use retick::stream::{Audience, Policy, PreventReplication, Streaming};

/// The seats from this one on stand far from the others.
pub(super) const FIRST_UNSEEN_SEAT: u8 = 3;
/// Its spy is in plain sight, but its purse is not.
const NEIGHBOUR: Seat = Seat::new(1);
const ROUND_TICKS: u64 = 200;
const CROWD: i32 = 40;
const FAR: i32 = 10_000;

#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Move {
    pub(super) step: i8,
    /// Goes into the purse of the neighbour and of the unseen seats.
    pub(super) bid: u8,
}

impl Input for Move {
    fn neutral() -> Self {
        Self::default()
    }

    fn repeat(previous: &Self) -> Self {
        *previous
    }
}

/// Where the values of the game's own secrets come from. With all 0 there are still secrets.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Salts {
    pub(super) components: u64,
    pub(super) resource: u64,
    pub(super) unseen: u64,
    pub(super) purse: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Leak {
    Component,
    Marker,
    Resource,
    Purse,
    Sight,
    Event,
    /// A visible thing takes an index that unseen things take too.
    EntityIds,
}

#[derive(Component, Clone)]
struct Spy(Seat);
#[derive(Component, Clone)]
struct Spot(i32);
/// Public, and changing in every tick, so that a tight budget has to choose.
#[derive(Component, Clone)]
struct Mood(u64);
#[derive(Component, Clone)]
struct Plan(u64);
/// Withheld by a marker. Its length is secret too.
#[derive(Component, Clone)]
struct Diary(Vec<u8>);
#[derive(Component, Clone)]
struct Purse(u64);
/// Public, and replaced in every tick.
#[derive(Component, Clone)]
struct Spark;
/// Unseen, and coming and going at random.
#[derive(Component, Clone)]
struct Rat;
#[derive(Resource, Clone)]
struct Safe(u64);
#[derive(Resource, Clone)]
struct Clock(u64);

#[derive(State, Clone, Debug, PartialEq)]
pub(super) struct Noise(Entity);

fn dice(salt: u64, tick: Tick, entity: Entity) -> Rng {
    Rng::with_stream(salt ^ tick.0 << 16, entity.index().into())
}

system! {
    Sneak {
        query! {
            fn sneak(spy: View<Spy>, spot: &mut ViewMut<Spot>, inputs: Res<Inputs<Move>>) {
                spot.0 += i32::from(inputs.get(spy.0).step);
            }
        }
    }
    Scheme {
        query! {
            fn earn(spy: View<Spy>, purse: &mut ViewMut<Purse>, inputs: Res<Inputs<Move>>, salts: Res<Salts>) {
                let is_secret = spy.0 == NEIGHBOUR || spy.0.number() >= FIRST_UNSEEN_SEAT;
                purse.0 += if is_secret { u64::from(inputs.get(spy.0).bid) + salts.purse } else { 1 };
            }
        }
        query! {
            fn brood(entity: Entity, tick: Tick, mood: &mut ViewMut<Mood>) {
                mood.0 = dice(0, tick, entity).next_u64();
            }
        }
        query! {
            fn plot(entity: Entity, tick: Tick, salts: Res<Salts>, plan: &mut ViewMut<Plan>, diary: &mut ViewMut<Diary>) {
                // Whether they are written at all is secret.
                let mut dice = dice(salts.components, tick, entity);
                if dice.below(2) == 0 {
                    plan.0 = dice.next_u64();
                    diary.0 = vec![1; dice.below(9) as usize];
                }
            }
        }
        query! {
            fn lock(salts: Res<Salts>, safe: &mut ResMut<Safe>, clock: &mut ResMut<Clock>, rng: &mut ResMut<Rng>) {
                safe.0 = rng.next_u64() ^ salts.resource;
                clock.0 += 1;
            }
        }
    }
    Fade {
        query! { fn fade(entity: Entity, commands: &mut Commands) All=[Spark] { commands.destroy(entity); } }
    }
    Kindle {
        query! {
            fn kindle(commands: &mut Commands, noises: &mut Emit<Noise>) {
                let spark = commands.spawn();
                commands.insert(spark, Spark);
                noises.emit(Noise(spark));
            }
        }
    }
    Breed {
        query! {
            fn scurry(entity: Entity, tick: Tick, salts: Res<Salts>, spot: &mut ViewMut<Spot>, commands: &mut Commands, noises: &mut Emit<Noise>) All=[Rat] {
                let mut dice = dice(salts.unseen, tick, entity);
                spot.0 = FAR + dice.range(-300..300);
                if dice.below(8) == 0 {
                    noises.emit(Noise(entity));
                    commands.destroy(entity);
                }
            }
        }
        query! {
            fn breed(commands: &mut Commands) {
                let rat = commands.spawn();
                commands.insert(rat, Rat);
                commands.insert(rat, Spot(FAR));
            }
        }
    }
}

pub(super) struct Vault {
    pub(super) salts: Salts,
    pub(super) leak: Option<Leak>,
}

impl Game for Vault {
    const NAME: &'static str = "vault";
    type Input = Move;
    type Config = ();
    type Loadout = ();
    type Event = Noise;
    type Outcome = Seat;

    fn register(&self, world: &mut World) {
        world.add_system::<Sneak>().add_system::<Scheme>().add_system::<Fade>();
        if self.leak == Some(Leak::EntityIds) {
            world.add_system::<Breed>().add_system::<Kindle>();
        } else {
            world.add_system::<Kindle>().add_system::<Breed>();
        }
        world.register::<PreventReplication<Diary>>();
    }

    fn setup(&self, world: &mut World, setup: &Setup<()>) {
        world.set_resource(self.salts);
        world.set_resource(Safe(setup.seed));
        world.set_resource(Clock(0));
        for seat in Seat::all(setup.seats) {
            let spy = world.spawn();
            world.set(spy, &Spy(seat));
            world.set(spy, &Spot(if seat.number() < FIRST_UNSEEN_SEAT { 0 } else { FAR }));
            world.set(spy, &Purse(0));
        }
        for number in 0..CROWD {
            let stranger = world.spawn();
            world.set(stranger, &Mood(0));
            // Those with no spot are all that a spectator sees.
            if number % 2 == 0 {
                world.set(stranger, &Spot(5 * number));
            }
        }
        for entity in world.entities().collect::<Vec<_>>() {
            world.set(entity, &Plan(setup.seed));
            world.set(entity, &Diary(Vec::new()));
            if self.leak != Some(Leak::Marker) {
                world.set(entity, &PreventReplication::<Diary>::default());
            }
        }
    }

    fn outcome(&self, world: &World) -> Option<Seat> {
        (world.resource::<Clock>()?.0 >= ROUND_TICKS).then_some(NEIGHBOUR)
    }

    fn bot(&self, _: &World, seat: Seat, rng: &mut Rng) -> Move {
        let step = if seat.number() < FIRST_UNSEEN_SEAT { 0 } else { rng.range(-1..2) as i8 };
        Move { step, bid: rng.next_u32() as u8 }
    }

    fn streaming(&self) -> Option<Streaming> {
        let leaks = |leak| self.leak == Some(leak);
        let sight = Fixed::from(if leaks(Leak::Sight) { 2 * FAR } else { 100 });
        let hears_all = leaks(Leak::Event);
        let plans = if leaks(Leak::Component) { Policy::ByDefault } else { Policy::NotByDefault };
        let rules = Streaming::new()
            .policy::<Plan>(plans)
            .resource::<Clock>()
            .owner(|spy: &Spy| Some(spy.0))
            .position(|spot: &Spot| Vec2::from_ints(spot.0, 0))
            .sight(move |_: &Spy| sight)
            .events(move |noise: &Noise, audience: &Audience| hears_all || audience.sees(noise.0))
            .predict::<Sneak>();
        let rules = if leaks(Leak::Purse) { rules } else { rules.owner_only::<Purse>() };
        Some(if leaks(Leak::Resource) { rules.resource::<Safe>() } else { rules })
    }
}
