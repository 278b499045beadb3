//! A snowball fight. A snowball curves towards the nearest opponent, and ten hits win.

use retick::prelude::*;

use crate::rules::{Fly, Throw, Walk};

/// From the field's middle to a corner.
pub const FIELD: Vec2 = Vec2::from_ints(8, 5);
pub(crate) const WINNING_SCORE: u8 = 10;

/// What one player does in one tick.
#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
pub struct Controls {
    /// Held: -1, 0 or 1, to the right.
    pub x: i8,
    /// Held: -1, 0 or 1, away from the viewer.
    pub y: i8,
    /// Pressed in this tick.
    pub throw: bool,
}

impl Input for Controls {
    fn neutral() -> Self {
        Self::default()
    }

    fn repeat(previous: &Self) -> Self {
        Self { throw: false, ..*previous }
    }

    fn latch(&mut self, newer: Self) {
        *self = Self { throw: self.throw || newer.throw, ..newer };
    }

    fn sanitize(self) -> Self {
        Self { x: self.x.signum(), y: self.y.signum(), ..self }
    }
}

/// Where a player or a snowball is.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Position(pub Vec2);

/// The figure that a seat controls.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Player(pub Seat);

/// A snowball in the air.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Snowball {
    /// Whose it is.
    pub thrower: Seat,
    /// The player that it chases.
    pub target: Entity,
    /// The tick in which it is gone.
    pub melts: Tick,
}

#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub(crate) struct Velocity(pub(crate) Vec2);

/// Each seat's hits.
#[derive(Resource, Clone, Debug, PartialEq)]
pub struct Scores(pub Vec<u8>);

/// What the rules tell the view.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// A snowball has landed.
    Hit {
        /// Who threw it.
        thrower: Seat,
        /// Whom it hit.
        target: Entity,
        /// Where.
        at: Vec2,
    },
    /// The round has a winner.
    Won(Seat),
}

/// The game.
pub struct Snowballs;

impl Game for Snowballs {
    const NAME: &'static str = "snowballs";
    type Input = Controls;
    type Config = ();
    type Loadout = ();
    type Event = Event;
    type Outcome = Seat;

    fn register(&self, world: &mut World) {
        world.register::<SpawnKey>();
        world.add_system::<Walk>();
        world.add_system::<Throw>();
        world.add_system::<Fly>();
    }

    fn setup(&self, world: &mut World, setup: &Setup<()>) {
        world.set_resource(Scores(vec![0; setup.seats.into()]));
        for seat in Seat::all(setup.seats) {
            let turn = Fixed::ratio(seat.number().into(), setup.seats.into());
            let player = world.spawn();
            world.set(player, &Player(seat));
            world.set(player, &Position(Vec2::from_angle(turn * Fixed::TAU) * -Fixed::from_int(4)));
        }
    }

    fn outcome(&self, world: &World) -> Option<Seat> {
        let scores = &world.resource::<Scores>()?.0;
        scores.iter().position(|score| *score >= WINNING_SCORE).map(|index| Seat::new(index as u8))
    }

    fn event_key(&self, event: &Event) -> Option<EventKey> {
        match event {
            // A correction may move the hit, and it is still one hit.
            Event::Hit { thrower, target, .. } => Some(EventKey::new(&(*thrower, *target))),
            Event::Won(_) => None,
        }
    }

    fn is_confirmed_only(&self, event: &Event) -> bool {
        matches!(event, Event::Won(_))
    }

    fn bot(&self, world: &World, seat: Seat, rng: &mut Rng) -> Controls {
        // It keeps a course for half a second.
        let mut course = Rng::with_stream(world.tick().0 / 30, seat.number().into());
        let mut axis = || course.range_inclusive(-1..=1) as i8;
        Controls { x: axis(), y: axis(), throw: rng.below(70) == 0 }
    }
}
