//! A game in which each seat pushes a puck along a line, and fires shots.

use retick::SpawnKey;
use retick::prelude::*;

pub(super) const TICK_RATE: u32 = 30;
pub(super) const SHOT_LIFE_TICKS: i32 = 12;

#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Stick {
    /// Held.
    pub(super) speed: i32,
    /// Held, in degrees.
    pub(super) spin: i32,
    pub(super) push: i32,
    pub(super) twist: i32,
    /// Marks this tick's move as a teleport.
    pub(super) warp: bool,
    /// Fires a shot that lives for so many ticks.
    pub(super) fire: i32,
    /// The shot gets no key.
    pub(super) unkeyed: bool,
    /// Drops a thing that has a place and no key.
    pub(super) litter: bool,
}

impl Input for Stick {
    fn neutral() -> Self {
        Self::default()
    }

    fn repeat(previous: &Self) -> Self {
        Self { speed: previous.speed, spin: previous.spin, ..Self::default() }
    }

    fn latch(&mut self, newer: Self) {
        *self = newer;
    }
}

#[derive(Component, Clone, Debug, Default, PartialEq)]
pub(super) struct Place {
    pub(super) x: i32,
    pub(super) degrees: i32,
}

#[derive(Component, Clone, Debug, PartialEq)]
pub(super) struct Puck {
    pub(super) seat: u8,
    pub(super) warps: u32,
}

/// It moves by 1 in each tick.
#[derive(Component, Clone, Debug, PartialEq)]
pub(super) struct Shot {
    pub(super) seat: u8,
    life: i32,
}

system! {
    Slide {
        query! {
            fn pucks(
                tick: Tick,
                puck: &mut ViewMut<Puck>,
                place: &mut ViewMut<Place>,
                inputs: Res<Inputs<Stick>>,
                commands: &mut Commands,
            ) {
                let seat = puck.seat;
                let stick = inputs.get(Seat::new(seat));
                let (distance, turn) = (stick.speed + stick.push, stick.spin + stick.twist);
                if (distance, turn) != (0, 0) {
                    place.x += distance;
                    place.degrees += turn;
                }
                if stick.warp {
                    puck.warps += 1;
                }
                if stick.fire > 0 {
                    let shot = commands.spawn();
                    commands.insert(shot, Shot { seat, life: stick.fire });
                    commands.insert(shot, Place { x: 20 * i32::from(seat), degrees: 0 });
                    if !stick.unkeyed {
                        commands.insert(shot, SpawnKey::new(&seat, tick));
                    }
                }
                if stick.litter {
                    let thing = commands.spawn();
                    commands.insert(thing, Place::default());
                }
            }
        }
        query! {
            fn shots(
                entity: Entity,
                shot: &mut ViewMut<Shot>,
                place: &mut ViewMut<Place>,
                commands: &mut Commands,
            ) {
                place.x += 1;
                shot.life -= 1;
                if shot.life == 0 {
                    commands.destroy(entity);
                }
            }
        }
    }
}

pub(super) struct Pucks;

impl Game for Pucks {
    const NAME: &'static str = "pucks";
    type Input = Stick;
    /// How many more things lie about.
    type Config = u32;
    type Loadout = ();
    type Event = ();
    type Outcome = Seat;

    fn register(&self, world: &mut World) {
        world.register::<SpawnKey>().add_system::<Slide>();
    }

    fn setup(&self, world: &mut World, setup: &Setup<u32>) {
        for seat in 0..setup.seats {
            let puck = world.spawn();
            world.set(puck, &Puck { seat, warps: 0 });
            world.set(puck, &Place::default());
            world.set(puck, &SpawnKey::new(&(seat, seat), Tick::ZERO));
        }
        for _ in 0..setup.config {
            let thing = world.spawn();
            world.set(thing, &Place::default());
        }
    }

    fn outcome(&self, _: &World) -> Option<Seat> {
        None
    }

    fn tick_rate(&self) -> u32 {
        TICK_RATE
    }
}
