//! A game on a line, in which each scout sees only what is near it.

use retick::SpawnKey;
use retick::prelude::*;
use retick::stream::{PreventReplication, Streaming};

pub(super) const TICK_RATE: u32 = 30;
pub(super) const SIGHT: i32 = 1000;
pub(super) const DRONE_SPEED: i32 = 2;

#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Orders {
    /// Held.
    pub(super) speed: i32,
    pub(super) leap: i32,
    pub(super) shout: bool,
    /// Launches a drone, which is this seat's if `true`, and otherwise nobody's.
    pub(super) launch: Option<bool>,
    // Only the relay carries out the rest.
    /// Makes every drone this seat's, or nobody's.
    pub(super) seize: Option<bool>,
    pub(super) shoot_down: bool,
    /// Withholds the scout's badge, or shows it again.
    pub(super) veil: Option<bool>,
}

impl Input for Orders {
    fn neutral() -> Self {
        Self::default()
    }

    fn repeat(previous: &Self) -> Self {
        Self { speed: previous.speed, ..Self::default() }
    }
}

#[derive(Component, Clone, Debug, PartialEq)]
pub(super) struct Spot(pub(super) i32);

#[derive(Component, Clone, Debug, PartialEq)]
pub(super) struct Scout(pub(super) Seat);

#[derive(Component, Clone, Debug, PartialEq)]
pub(super) struct Badge;

#[derive(Component, Clone, Debug, PartialEq)]
pub(super) struct Drone {
    pilot: Option<Seat>,
}

#[derive(State, Clone, Copy, Debug, PartialEq)]
pub(super) struct Shout(pub(super) Seat);

system! {
    Roam {
        query! {
            fn scouts(
                tick: Tick,
                scout: View<Scout>,
                spot: &mut ViewMut<Spot>,
                inputs: Res<Inputs<Orders>>,
                commands: &mut Commands,
                shouts: &mut Emit<Shout>,
            ) {
                let (seat, orders) = (scout.0, inputs.get(scout.0));
                if orders.speed + orders.leap != 0 {
                    spot.0 += orders.speed + orders.leap;
                }
                if orders.shout {
                    shouts.emit(Shout(seat));
                }
                if let Some(is_piloted) = orders.launch {
                    let drone = commands.spawn();
                    commands.insert(drone, Drone { pilot: is_piloted.then_some(seat) });
                    commands.insert(drone, Spot(spot.0));
                    commands.insert(drone, SpawnKey::new(&seat, tick));
                }
            }
        }
        query! {
            fn drones(_drone: View<Drone>, spot: &mut ViewMut<Spot>) {
                spot.0 += DRONE_SPEED;
            }
        }
    }
}

system! {
    Referee {
        query! {
            fn drones(
                entity: Entity,
                drone: &mut ViewMut<Drone>,
                inputs: Res<Inputs<Orders>>,
                commands: &mut Commands,
            ) {
                for (seat, orders) in inputs.occupied() {
                    if let Some(is_piloted) = orders.seize {
                        drone.pilot = is_piloted.then_some(seat);
                    }
                    if orders.shoot_down {
                        commands.destroy(entity);
                    }
                }
            }
        }
        query! {
            fn badges(
                entity: Entity,
                scout: View<Scout>,
                inputs: Res<Inputs<Orders>>,
                commands: &mut Commands,
            ) {
                match inputs.get(scout.0).veil {
                    Some(true) => commands.insert(entity, PreventReplication::<Badge>::default()),
                    Some(false) => commands.remove::<PreventReplication<Badge>>(entity),
                    None => {}
                }
            }
        }
    }
}

pub(super) struct Scouts;

impl Game for Scouts {
    const NAME: &'static str = "scouts";
    type Input = Orders;
    /// How many drones fly from the start, and how many things lie still.
    type Config = (u32, u32);
    type Loadout = ();
    type Event = Shout;
    type Outcome = Seat;

    fn register(&self, world: &mut World) {
        world.register::<SpawnKey>().register::<Badge>().register::<PreventReplication<Badge>>();
        world.add_system::<Roam>();
        world.add_system::<Referee>();
    }

    fn setup(&self, world: &mut World, setup: &Setup<(u32, u32)>) {
        for seat in Seat::all(setup.seats) {
            let scout = world.spawn();
            world.set(scout, &Scout(seat));
            world.set(scout, &Spot(0));
            world.set(scout, &Badge);
        }
        let (drones, still) = setup.config;
        for number in 0..drones + still {
            let thing = world.spawn();
            world.set(thing, &Spot(0));
            if number < drones {
                world.set(thing, &Drone { pilot: None });
            }
        }
    }

    fn outcome(&self, _: &World) -> Option<Seat> {
        None
    }

    fn tick_rate(&self) -> u32 {
        TICK_RATE
    }

    fn streaming(&self) -> Option<Streaming> {
        let rules = Streaming::new()
            .owner(|scout: &Scout| Some(scout.0))
            .owner(|drone: &Drone| drone.pilot)
            .position(|spot: &Spot| Vec2::new(Fixed::from_int(spot.0), Fixed::ZERO))
            .sight(|_: &Scout| Fixed::from_int(SIGHT))
            .events(|_: &Shout, _| true)
            .predict::<Roam>();
        Some(rules)
    }
}
