//! A tiny game that can go wrong on purpose.

use std::cell::Cell;

use retick::prelude::*;

pub(crate) const WINNING_COUNT: u32 = 100;

thread_local! {
    /// State outside the world, as a broken game keeps.
    pub(crate) static SKEW: Cell<u32> = const { Cell::new(0) };
}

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
}

#[derive(Resource, Clone, Default)]
struct Count {
    ticks: u32,
    presses: u32,
    crash: Crash,
}

system! {
    Counting {
        query! {
            fn count(inputs: Res<Inputs<Press>>, count: &mut ResMut<Count>) {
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
        world.set_resource(Count { crash: setup.config, ..Count::default() });
    }

    fn outcome(&self, world: &World) -> Option<&'static str> {
        let count = world.resource::<Count>()?;
        let crashes = self.on_relay && count.crash == Crash::InMidMatch;
        assert!(!crashes || count.ticks < 20, "planted at tick {}", count.ticks);
        (count.ticks >= WINNING_COUNT).then_some("everyone wins")
    }

    fn tick_rate(&self) -> u32 {
        self.tick_rate
    }
}
