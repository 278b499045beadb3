//! A tiny game that can go wrong on purpose.

use std::cell::Cell;
use std::sync::Mutex;

use retick::prelude::*;
use retick::stream::Streaming;

pub(crate) const WINNING_COUNT: u32 = 100;

thread_local! {
    /// State outside the world, as a broken game keeps.
    pub(crate) static SKEW: Cell<u32> = const { Cell::new(0) };
    /// Whether it is the relay's turn on this thread.
    pub(crate) static ON_RELAY: Cell<bool> = const { Cell::new(false) };
    /// Makes the relay's next step or drop panic.
    pub(crate) static TRAP: Cell<bool> = const { Cell::new(false) };
}

/// A match with [`Crash::Hang`] waits for this on the relay.
pub(crate) static HOLD: Mutex<()> = Mutex::new(());

#[derive(State, Clone, Debug, Default, PartialEq)]
pub(crate) struct Press {
    held: bool,
}

impl Input for Press {
    fn neutral() -> Self {
        Self::default()
    }

    fn repeat(previous: &Self) -> Self {
        previous.clone()
    }
}

/// Where the relay's copy of the game panics.
#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Crash {
    #[default]
    Never,
    InSetup,
    InMidMatch,
    InStep,
    InBot,
    InSanitize,
    Hang,
}

#[derive(Resource, Clone, Default)]
struct Count {
    ticks: u32,
    presses: u32,
    crash: Crash,
}

impl Drop for Count {
    fn drop(&mut self) {
        assert!(!(ON_RELAY.get() && TRAP.take()), "planted in a drop");
    }
}

system! {
    Counting {
        query! {
            fn count(inputs: Res<Inputs<Press>>, count: &mut ResMut<Count>) {
                let crashes = ON_RELAY.get() && (count.crash == Crash::InStep || TRAP.take());
                assert!(!crashes, "planted in a step");
                count.ticks += 1;
                count.presses += inputs.occupied().filter(|(_, press)| press.held).count() as u32;
                count.presses += SKEW.get();
            }
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Tally {
    pub(crate) tick_rate: u32,
    pub(crate) on_relay: bool,
}

impl Game for Tally {
    const NAME: &'static str = "tally";
    type Input = Press;
    type Config = Crash;
    type Loadout = ();
    type Event = ();
    type Outcome = &'static str;

    fn register(&self, world: &mut World) {
        world.add_system::<Counting>();
    }

    fn setup(&self, world: &mut World, setup: &Setup<Crash>) {
        assert!(!self.on_relay || setup.config != Crash::InSetup, "planted in set-up");
        world.set_resource(Count { ticks: 0, presses: 0, crash: setup.config });
    }

    fn outcome(&self, world: &World) -> Option<&'static str> {
        let count = world.resource::<Count>()?;
        if self.on_relay && count.crash == Crash::Hang && count.ticks > 0 {
            drop(HOLD.lock());
        }
        let crashes = self.on_relay && count.crash == Crash::InMidMatch;
        assert!(!crashes || count.ticks < 20, "planted at tick {}", count.ticks);
        (count.ticks >= WINNING_COUNT).then_some("everyone wins")
    }

    fn sanitize_config(&self, config: Crash) -> Crash {
        assert!(!self.on_relay || config != Crash::InSanitize, "planted in sanitizing");
        config
    }

    fn bot(&self, world: &World, _: Seat, rng: &mut Rng) -> Press {
        let crash = world.resource::<Count>().map(|count| count.crash);
        assert!(!self.on_relay || crash != Some(Crash::InBot), "planted in a bot");
        Press { held: rng.next_u32() & 1 == 1 }
    }

    fn streaming(&self) -> Option<Streaming> {
        Some(Streaming::new().resource::<Count>())
    }

    fn tick_rate(&self) -> u32 {
        self.tick_rate
    }
}
