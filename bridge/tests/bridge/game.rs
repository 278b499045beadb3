//! A game in which the input says outright what happens.

use retick::prelude::*;

#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Orders {
    /// Held: every marble rolls this far.
    pub(crate) roll: i32,
    /// Adds this many marbles.
    pub(crate) spawn: u8,
    /// Each names a marble by its index.
    pub(crate) destroy: Option<u32>,
    pub(crate) nudge: Option<u32>,
    pub(crate) flip: Option<u32>,
    pub(crate) jump: bool,
    /// Held: counts a jump on a connection's thread alone, which is a desync.
    pub(crate) haunt: bool,
}

impl Input for Orders {
    fn neutral() -> Self {
        Self::default()
    }

    fn repeat(previous: &Self) -> Self {
        Self { roll: previous.roll, haunt: previous.haunt, ..Self::default() }
    }

    fn latch(&mut self, newer: Self) {
        *self = Self { jump: self.jump || newer.jump, spawn: self.spawn + newer.spawn, ..newer };
    }
}

#[derive(Component, Clone, Debug, PartialEq)]
pub(crate) struct Marble(pub(crate) i32);

#[derive(Component, Clone, Debug, PartialEq)]
pub(crate) struct Flipped;

#[derive(Resource, Clone, Debug, PartialEq)]
pub(crate) struct Jumps(pub(crate) u32);

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Happening {
    Jumped,
    Spawned,
}

system! {
    Obey {
        query! {
            fn on_each(
                entity: Entity,
                marble: &mut ViewMut<Marble>,
                flipped: Option<View<Flipped>>,
                inputs: Res<Inputs<Orders>>,
                commands: &mut Commands,
            ) {
                let (orders, this) = (inputs.get(Seat::new(0)), Some(entity.index()));
                let distance = orders.roll + i32::from(orders.nudge == this);
                if distance != 0 {
                    marble.0 += distance;
                }
                if orders.destroy == this {
                    commands.destroy(entity);
                } else if orders.flip == this && flipped.is_some() {
                    commands.remove::<Flipped>(entity);
                } else if orders.flip == this {
                    commands.insert(entity, Flipped);
                }
            }
        }
        query! {
            fn once(
                inputs: Res<Inputs<Orders>>,
                jumps: &mut ResMut<Jumps>,
                commands: &mut Commands,
                events: &mut Emit<Happening>,
            ) {
                let orders = inputs.get(Seat::new(0));
                for _ in 0..orders.spawn {
                    let marble = commands.spawn();
                    commands.insert(marble, Marble(0));
                    events.emit(Happening::Spawned);
                }
                if orders.haunt && std::thread::current().name() == Some("retick-connection") {
                    jumps.0 += 1;
                }
                if orders.jump {
                    jumps.0 += 1;
                    events.emit(Happening::Jumped);
                }
            }
        }
    }
}

pub(crate) struct Marbles;

impl Game for Marbles {
    const NAME: &'static str = "marbles";
    type Input = Orders;
    /// How many marbles there are at first.
    type Config = u32;
    type Loadout = ();
    type Event = Happening;
    type Outcome = Seat;

    fn register(&self, world: &mut World) {
        world.add_system::<Obey>();
    }

    fn setup(&self, world: &mut World, setup: &Setup<u32>) {
        world.set_resource(Jumps(0));
        for _ in 0..setup.config {
            let marble = world.spawn();
            world.set(marble, &Marble(0));
        }
    }

    fn outcome(&self, _: &World) -> Option<Seat> {
        None
    }

    fn tick_rate(&self) -> u32 {
        30
    }

    fn bot(&self, _: &World, _: Seat, _: &mut Rng) -> Orders {
        Orders::default()
    }
}
