//! A game for several seats, with loadouts and rounds.

use std::sync::atomic::{AtomicI32, Ordering};

use retick::prelude::*;
use retick::stream::{Streaming, ViewDelay};

pub(crate) const BEAT_TICKS: u64 = 10;

#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Pad {
    /// Held.
    pub(crate) run: i32,
    pub(crate) jump: bool,
    pub(crate) delay: ViewDelay,
}

pub(crate) const JUMP: Pad = Pad { run: 0, jump: true, delay: ViewDelay::ZERO };
pub(crate) const RUN: Pad = Pad { run: 1, jump: false, ..JUMP };
/// Runs by another distance each time that its tick is run, which is a desync.
pub(crate) const HAUNT: Pad = Pad { run: i32::MIN, ..RUN };

/// Never the same twice.
pub(crate) fn stray_number() -> i32 {
    static NEXT: AtomicI32 = AtomicI32::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Input for Pad {
    fn neutral() -> Self {
        Self::default()
    }

    fn repeat(previous: &Self) -> Self {
        Self { jump: false, ..*previous }
    }

    fn latch(&mut self, newer: Self) {
        *self = Self { jump: self.jump || newer.jump, ..newer };
    }

    fn view_delay(&mut self) -> Option<&mut ViewDelay> {
        Some(&mut self.delay)
    }
}

#[derive(Component, Clone, Debug, PartialEq)]
pub(crate) struct Hopper {
    pub(crate) seat: Seat,
    pub(crate) hat: u8,
    pub(crate) x: i32,
    pub(crate) jumps: u32,
    /// The moment that its player saw at the last jump.
    pub(crate) aimed_at_sixteenths: i64,
}

#[derive(Resource, Clone, Debug, PartialEq)]
struct Rules {
    jumps_to_win: u32,
    ticks: u64,
}

#[derive(State, Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sound {
    Jump(Seat),
    /// Every [`BEAT_TICKS`], with the round's age.
    Beat(u64),
}

system! {
    Hop {
        query! {
            fn each(
                tick: Tick,
                hopper: &mut ViewMut<Hopper>,
                inputs: Res<Inputs<Pad>>,
                sounds: &mut Emit<Sound>,
            ) {
                let pad = inputs.get(hopper.seat);
                hopper.x += if pad.run == HAUNT.run { stray_number() } else { pad.run };
                if pad.jump {
                    hopper.jumps += 1;
                    hopper.aimed_at_sixteenths =
                        16 * tick.0.cast_signed() - i64::from(pad.delay.sixteenths());
                    sounds.emit(Sound::Jump(hopper.seat));
                }
            }
        }
        query! {
            fn once(rules: &mut ResMut<Rules>, sounds: &mut Emit<Sound>) {
                rules.ticks += 1;
                if rules.ticks.is_multiple_of(BEAT_TICKS) {
                    sounds.emit(Sound::Beat(rules.ticks));
                }
            }
        }
    }
}

pub(crate) struct Hops;

impl Game for Hops {
    const NAME: &'static str = "hops";
    type Input = Pad;
    /// How many jumps win a round. With 0 it never ends.
    type Config = u32;
    /// A hat.
    type Loadout = u8;
    type Event = Sound;
    type Outcome = Seat;

    fn register(&self, world: &mut World) {
        world.add_system::<Hop>();
    }

    fn setup(&self, world: &mut World, setup: &Setup<u32>) {
        world.set_resource(Rules { jumps_to_win: setup.config, ticks: 0 });
        for seat in Seat::all(setup.seats) {
            let hat = world.resource::<Loadouts<u8>>().unwrap().get(seat);
            let hopper = world.spawn();
            world.set(hopper, &Hopper { seat, hat, x: 0, jumps: 0, aimed_at_sixteenths: 0 });
        }
    }

    fn outcome(&self, world: &World) -> Option<Seat> {
        let goal = world.resource::<Rules>()?.jumps_to_win;
        let mut hoppers = world.entities().filter_map(|entity| world.get::<Hopper>(entity));
        hoppers.find(|hopper| goal > 0 && hopper.jumps >= goal).map(|hopper| hopper.seat)
    }

    fn tick_rate(&self) -> u32 {
        50
    }

    fn streaming(&self) -> Option<Streaming> {
        let rules = Streaming::new().resource::<Rules>().events(|_: &Sound, _| true);
        Some(rules.owner(|hopper: &Hopper| Some(hopper.seat)).predict::<Hop>())
    }

    fn bot_loadout(&self, _: Seat, _: &mut Rng) -> u8 {
        99
    }

    fn bot(&self, _: &World, _: Seat, _: &mut Rng) -> Pad {
        RUN
    }
}
