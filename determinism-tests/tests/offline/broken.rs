//! Games that are wrong on purpose, each from the same tick on.

use std::marker::PhantomData;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use retick::ecs::{DecodeError, Layout, Reader, Shape, Sink, System};
use retick::prelude::*;

pub(crate) const BAD_TICK: Tick = Tick(40);

#[derive(State, Clone, Debug, PartialEq)]
pub(crate) struct Idle;

impl Input for Idle {
    fn neutral() -> Self {
        Self
    }

    fn repeat(_: &Self) -> Self {
        Self
    }
}

#[derive(Component, Clone)]
struct Purse {
    coins: u32,
}

#[derive(Component, Clone)]
struct Meter {
    reading: Leaky,
}

/// Can be written through a shared reference.
struct Leaky(AtomicU32);

impl Clone for Leaky {
    fn clone(&self) -> Self {
        Self(self.0.load(Relaxed).into())
    }
}

impl State for Leaky {
    const LAYOUT: Layout = u32::LAYOUT;

    fn shape() -> Shape {
        u32::shape()
    }

    fn encode(&self, out: &mut impl Sink) {
        self.0.load(Relaxed).encode(out);
    }

    fn decode(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        u32::decode(reader).map(|value| Self(value.into()))
    }
}

static CALLS: AtomicU32 = AtomicU32::new(0);
static LATEST_TICK: AtomicU64 = AtomicU64::new(0);

system! {
    pub(crate) Honest {
        query! {
            fn earn(purse: &mut ViewMut<Purse>) {
                purse.coins += 1;
            }
        }
    }

    pub(crate) CountsInAStatic {
        query! {
            fn earn(now: Tick, purse: &mut ViewMut<Purse>) {
                if now >= BAD_TICK {
                    purse.coins += CALLS.fetch_add(1, Relaxed);
                }
            }
        }
    }

    pub(crate) RemembersTheFuture {
        query! {
            fn earn(now: Tick, purse: &mut ViewMut<Purse>) {
                if LATEST_TICK.fetch_max(now.0, Relaxed) > now.0 && now == BAD_TICK {
                    purse.coins += 1;
                }
            }
        }
    }

    pub(crate) WritesThroughAView {
        query! {
            fn read(now: Tick, meter: View<Meter>) {
                if now == BAD_TICK {
                    meter.reading.0.fetch_add(1, Relaxed);
                }
            }
        }
    }
}

/// One entity, and the one system `S`.
pub(crate) struct Toy<S>(PhantomData<fn() -> S>);

pub(crate) fn toy<S>() -> Toy<S> {
    Toy(PhantomData)
}

impl<S: System> Game for Toy<S> {
    const NAME: &'static str = "toy";

    type Input = Idle;
    type Config = ();
    type Event = ();
    type Outcome = Seat;

    fn register(&self, world: &mut World) {
        world.register::<Purse>().register::<Meter>().add_system::<S>();
    }

    fn setup(&self, world: &mut World, _: &Setup<()>) {
        let entity = world.spawn();
        world.set(entity, &Purse { coins: 0 });
        world.set(entity, &Meter { reading: Leaky(0.into()) });
    }

    fn outcome(&self, _: &World) -> Option<Seat> {
        None
    }
}
