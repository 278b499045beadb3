//! A match that a test scripts.

use retick::prelude::*;
use retick::{Simulation, TickInputs};
use retick_arena::{Arena, Body, Config, Controls, Event, Fighter, Health, Stocks, Tuning};

const MAX_WAIT_TICKS: u16 = 3000;

pub(crate) const LEFT: Seat = Seat::new(0);
pub(crate) const RIGHT: Seat = Seat::new(1);

pub(crate) fn idle() -> Controls {
    Controls::neutral()
}

pub(crate) fn punch() -> Controls {
    idle().attacking(true)
}

pub(crate) fn run(x: i32, z: i32) -> Controls {
    Controls::towards(Vec2::from_ints(x, z))
}

/// Two fighters enter face to face, within reach and unprotected.
pub(crate) fn close_quarters() -> Tuning {
    let mut tuning = Tuning::default();
    tuning.stage.entry_radius = Fixed::ratio(3, 4);
    tuning.round.invulnerable_ticks = 0;
    tuning.pickup.interval_ticks = 0;
    tuning
}

pub(crate) struct Bout {
    pub(crate) simulation: Simulation<Arena>,
    pub(crate) events: Vec<Event>,
}

impl Bout {
    pub(crate) fn empty(tuning: &Tuning, seats: u8, seed: u64) -> Self {
        let setup = Setup::new(seats, seed, Config::default());
        let simulation = Simulation::new(Arena::with_tuning(tuning.clone()), setup).unwrap();
        Self { simulation, events: Vec::new() }
    }

    pub(crate) fn duel(tuning: &Tuning) -> Self {
        let mut bout = Self::empty(tuning, 2, 1);
        bout.play(1, [idle(); 2]);
        bout.events.clear();
        bout
    }

    pub(crate) fn step(&mut self, seats: &[Option<Controls>]) {
        self.simulation.step(&TickInputs::new(seats.to_vec()));
        self.events.extend(self.simulation.events(self.simulation.tick()));
    }

    pub(crate) fn play<const N: usize>(&mut self, ticks: u16, seats: [Controls; N]) {
        (0..ticks).for_each(|_| self.step(&seats.map(Some)));
    }

    /// Plays until `event` happens once more, and returns how many ticks that took.
    pub(crate) fn until<const N: usize>(&mut self, event: Event, seats: [Controls; N]) -> u16 {
        let before = self.count(event);
        let happened = (1..=MAX_WAIT_TICKS).find(|_| {
            self.play(1, seats);
            self.count(event) > before
        });
        happened.unwrap_or_else(|| panic!("{event:?} never happened"))
    }

    pub(crate) fn count(&self, event: Event) -> usize {
        self.events.iter().filter(|seen| **seen == event).count()
    }

    pub(crate) fn get<T: Component + Copy>(&self, seat: Seat) -> Option<T> {
        let world = self.simulation.world();
        let (entity, _) = world.storage::<Fighter>().iter().find(|(_, it)| it.seat == seat)?;
        world.get::<T>(entity).copied()
    }

    pub(crate) fn body(&self, seat: Seat) -> Body {
        self.get(seat).expect("the fighter is on stage")
    }

    pub(crate) fn health(&self, seat: Seat) -> u16 {
        self.get::<Health>(seat).unwrap().points
    }

    pub(crate) fn stocks(&self, seat: Seat) -> u8 {
        self.get::<Stocks>(seat).unwrap().left
    }
}

#[track_caller]
pub(crate) fn assert_near(actual: Fixed, expected: Fixed) {
    assert!((actual - expected).abs() < Fixed::ratio(1, 100), "{actual} is not near {expected}");
}
