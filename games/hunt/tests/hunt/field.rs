//! A match without a network.

use retick::prelude::*;
use retick::{Simulation, TickInputs};
use retick_hunt::{Config, Controls, Event, Health, Hunt, Hunter, Position, Scenery};

pub(crate) const ADA: Seat = Seat::new(0);
pub(crate) const BOB: Seat = Seat::new(1);

/// A map with nothing on it.
pub(crate) fn meadow() -> Config {
    Config::default().with_scenery(0).with_metres(100)
}

/// As dense as the default map, and quicker to set up.
pub(crate) fn wood() -> Config {
    Config::default().with_scenery(900).with_metres(120)
}

/// The `T` of the seat's hunter, if `world` holds both.
pub(crate) fn of<T: retick::ecs::Component>(world: &World, seat: Seat) -> Option<&T> {
    world.get(Hunter::of(world, seat)?)
}

pub(crate) fn place(world: &World, seat: Seat) -> Option<Vec2> {
    Some(of::<Position>(world, seat)?.0)
}

pub(crate) fn is_at(world: &World, seat: Seat, goal: Vec2) -> bool {
    place(world, seat).is_some_and(|at| (at - goal).is_within(Fixed::ratio(1, 20)))
}

/// Walks to `goal`, and stays there.
pub(crate) fn heading(world: &World, seat: Seat, goal: Vec2) -> Controls {
    match place(world, seat) {
        Some(at) if !is_at(world, seat, goal) => Controls::default().walking((goal - at) * 2),
        _ => Controls::default(),
    }
}

/// The piece of this kind that is nearest to the middle of the map.
pub(crate) fn nearest(world: &World, kind: Scenery) -> (Entity, Vec2) {
    let pieces = world.storage::<Scenery>().iter().filter(|(_, piece)| **piece == kind);
    let places = pieces.map(|(piece, _)| (piece, world.get::<Position>(piece).unwrap().0));
    places.min_by_key(|(_, at)| at.length()).unwrap()
}

/// Ada and Bob.
pub(crate) struct Field {
    pub(crate) simulation: Simulation<Hunt>,
    pub(crate) events: Vec<Event>,
}

impl Field {
    pub(crate) fn new(config: Config) -> Self {
        let simulation = Simulation::new(Hunt, Setup::new(2, 7, config)).unwrap();
        let mut field = Self { simulation, events: Vec::new() };
        field.wait(1);
        field
    }

    /// Ada at the origin, and Bob this far along x.
    pub(crate) fn facing(config: Config, metres: i32) -> Self {
        let mut field = Self::new(config);
        field.walk_to(ADA, Vec2::ZERO);
        field.walk_to(BOB, Vec2::from_ints(metres, 0));
        field
    }

    pub(crate) fn world(&self) -> &World {
        self.simulation.world()
    }

    pub(crate) fn place(&self, seat: Seat) -> Vec2 {
        place(self.world(), seat).unwrap()
    }

    pub(crate) fn health(&self, seat: Seat) -> u8 {
        of::<Health>(self.world(), seat).unwrap().0
    }

    pub(crate) fn step(&mut self, both: [Controls; 2]) {
        self.simulation.step(&TickInputs::new(both.map(Some).into()));
        self.events.extend(self.simulation.events(self.simulation.tick()));
    }

    /// The other stands still.
    pub(crate) fn hold(&mut self, seat: Seat, controls: Controls, ticks: u32) {
        let mut both = [Controls::default(); 2];
        both[seat.index()] = controls;
        (0..ticks).for_each(|_| self.step(both));
    }

    pub(crate) fn wait(&mut self, ticks: u32) {
        self.hold(ADA, Controls::default(), ticks);
    }

    pub(crate) fn walk_to(&mut self, seat: Seat, goal: Vec2) {
        for _ in 0..1000 {
            if is_at(self.world(), seat, goal) {
                return;
            }
            self.hold(seat, heading(self.world(), seat, goal), 1);
        }
        panic!("{seat} is stuck at {:?}, on the way to {goal:?}", self.place(seat));
    }

    /// Ada's controls, aimed at Bob.
    pub(crate) fn at_bob(&self) -> Controls {
        Controls::default().aiming(self.place(BOB) - self.place(ADA))
    }
}
