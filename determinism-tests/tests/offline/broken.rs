//! Games that are wrong on purpose, each from the same tick on.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use retick::ecs::{DecodeError, Layout, Reader, Shape, Sink};
use retick::prelude::*;

pub(crate) const BAD_TICK: Tick = Tick(40);

/// The bots draw it at random, so no guess is right.
#[derive(State, Clone, Debug, PartialEq)]
pub(crate) struct Bid(u64);

impl Input for Bid {
    fn neutral() -> Self {
        Self(0)
    }

    fn repeat(previous: &Self) -> Self {
        previous.clone()
    }
}

#[derive(Component, Clone)]
struct Purse {
    coins: u32,
    meter: Meter,
}

/// Saved as its reading alone, which a shared reference can write.
struct Meter {
    reading: AtomicU32,
    bonus: u32,
}

impl Clone for Meter {
    fn clone(&self) -> Self {
        Self { reading: self.reading.load(Relaxed).into(), bonus: self.bonus }
    }
}

impl State for Meter {
    const LAYOUT: Layout = u32::LAYOUT;

    fn shape() -> Shape {
        u32::shape()
    }

    fn encode(&self, out: &mut impl Sink) {
        self.reading.load(Relaxed).encode(out);
    }

    fn decode(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        match u32::decode(reader)? {
            u32::MAX => Err(DecodeError::Invalid("reading")),
            reading => Ok(Self { reading: reading.into(), bonus: 0 }),
        }
    }
}

system! {
    Earn { query! { fn earn(_purse: &mut ViewMut<Purse>) {} } }
    Audit { query! { fn audit(_purse: View<Purse>) {} } }
}

/// One purse, and what the system `Earn` does with it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Toy {
    Honest,
    /// Sound in itself, but not the same game as `Honest`.
    PaysMore,
    SetsUpDifferently,
    CountsInAStatic,
    SetsUpFromAStatic,
    RemembersTheFuture,
    /// Will not pay twice for one bid in one tick.
    RemembersWhatItPaid,
    /// Keeps the first bid that it saw for the tick.
    CachesByTick,
    /// Pays out a field that is cloned, but not saved.
    PaysAnUnsavedBonus,
    WritesThroughAView,
    SavesWhatCannotBeLoaded,
}

static CALLS: AtomicU32 = AtomicU32::new(0);
static SETUPS: AtomicU32 = AtomicU32::new(0);
static LATEST_TICK: AtomicU64 = AtomicU64::new(0);

impl Toy {
    /// `memory` belongs to one world, but is not part of its state.
    fn earn(self, world: &mut World, memory: &mut BTreeMap<u64, u64>) {
        let (now, (entity, purse)) =
            (world.tick(), world.storage::<Purse>().iter().next().unwrap());
        let Bid(bid) = world.resource::<Inputs<Bid>>().unwrap().get(Seat::new(0));
        let has_seen_later =
            self == Self::RemembersTheFuture && LATEST_TICK.fetch_max(now.0, Relaxed) > now.0;
        if now != BAD_TICK {
            return;
        }
        let coins = match self {
            Self::PaysMore => 2,
            Self::CountsInAStatic => CALLS.fetch_add(1, Relaxed),
            Self::RemembersTheFuture => 1 + u32::from(has_seen_later),
            Self::RemembersWhatItPaid => memory.insert(bid, now.0).is_none().into(),
            Self::CachesByTick => *memory.entry(now.0).or_insert(bid) as u32,
            Self::PaysAnUnsavedBonus => purse.meter.bonus,
            Self::WritesThroughAView => {
                purse.meter.reading.fetch_add(1, Relaxed);
                return;
            }
            _ => 1,
        };
        let purse = world.get_mut::<Purse>(entity).unwrap();
        purse.coins += coins;
        if self == Self::SavesWhatCannotBeLoaded {
            purse.meter.reading = u32::MAX.into();
        }
    }
}

impl Game for Toy {
    const NAME: &'static str = "toy";

    type Input = Bid;
    type Config = ();
    type Loadout = ();
    type Event = ();
    type Outcome = Seat;

    fn register(&self, world: &mut World) {
        let (toy, memory) = (*self, Mutex::new(BTreeMap::new()));
        world.add_system::<Earn>().add_system::<Audit>();
        world.extend_system("Earn", move |world| toy.earn(world, &mut memory.lock().unwrap()));
    }

    fn setup(&self, world: &mut World, _: &Setup<()>) {
        let coins = match self {
            Self::SetsUpDifferently => 5,
            Self::SetsUpFromAStatic => SETUPS.fetch_add(1, Relaxed),
            _ => 0,
        };
        let entity = world.spawn();
        world.set(entity, &Purse { coins, meter: Meter { reading: 0.into(), bonus: 7 } });
    }

    fn outcome(&self, _: &World) -> Option<Seat> {
        None
    }
}
