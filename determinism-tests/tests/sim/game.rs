//! A small game in which every input changes every later CRC, and ways to get it wrong.

use std::sync::atomic::{AtomicU64, Ordering};

use retick::prelude::*;
use retick::stream::Streaming;

use super::flock::{self, Rules};

#[derive(State, Clone, Debug, Default, PartialEq)]
pub(crate) struct Word(pub(super) Vec<u8>);

impl Input for Word {
    const MAX_BYTES: usize = 1500;

    fn neutral() -> Self {
        Self::default()
    }

    fn repeat(previous: &Self) -> Self {
        previous.clone()
    }
}

#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Flaw {
    #[default]
    None,
    CountsInAStatic,
    PanicsWhenASeatEmpties,
}

#[derive(Resource, Clone)]
struct Story {
    flaw: Flaw,
    digest: u64,
    tellers: usize,
}

static STEPS: AtomicU64 = AtomicU64::new(0);

system! {
    Tell {
        query! {
            fn tell(inputs: Res<Inputs<Word>>, story: &mut ResMut<Story>) {
                for byte in Inputs::to_bytes(&inputs) {
                    story.digest = story.digest.wrapping_mul(1_000_003).wrapping_add(byte.into());
                }
                let tellers = inputs.occupied().count();
                match story.flaw {
                    Flaw::None => {}
                    Flaw::CountsInAStatic => story.digest ^= STEPS.fetch_add(1, Ordering::Relaxed),
                    Flaw::PanicsWhenASeatEmpties => assert!(tellers >= story.tellers, "who left?"),
                }
                story.tellers = tellers;
            }
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Tale {
    pub(crate) tick_rate: u32,
    /// With these it has a flock to look at, and can be streamed.
    pub(crate) rules: Option<Rules>,
}

pub(crate) const TALE: Tale = Tale { tick_rate: 60, rules: None };
pub(crate) const STREAMED_TALE: Tale = Tale { rules: Some(Rules::Sound), ..TALE };

impl Game for Tale {
    const NAME: &'static str = "tale";
    type Input = Word;
    type Config = Flaw;
    type Loadout = u8;
    type Event = ();
    type Outcome = u64;

    fn register(&self, world: &mut World) {
        world.add_system::<Tell>();
        if self.rules.is_some() {
            flock::register(world);
        }
    }

    fn setup(&self, world: &mut World, setup: &Setup<Flaw>) {
        world.set_resource(Story { flaw: setup.config, digest: setup.seed, tellers: 0 });
        if self.rules.is_some() {
            flock::set_up(world, setup.seats);
        }
    }

    fn streaming(&self) -> Option<Streaming> {
        self.rules.map(flock::streaming)
    }

    fn outcome(&self, world: &World) -> Option<u64> {
        Some(world.resource::<Story>()?.digest).filter(|digest| digest % 401 == 0)
    }

    fn tick_rate(&self) -> u32 {
        self.tick_rate
    }

    fn bot_loadout(&self, _: Seat, rng: &mut Rng) -> u8 {
        rng.next_u32() as u8
    }

    /// Now and then a word is longer than a datagram.
    fn bot(&self, _: &World, _: Seat, rng: &mut Rng) -> Word {
        let length = if rng.below(500) == 0 { 1400 } else { rng.below(3) };
        Word((0..length).map(|_| rng.next_u32() as u8).collect())
    }
}
