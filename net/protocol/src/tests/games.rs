//! Small games in which any wrong input changes every later CRC.

use retick::prelude::*;
use retick::stream::{Policy, PreventReplication, ViewDelay};
use retick::{Simulation, Tuning};

#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Pad {
    pub(super) x: i8,
    pub(super) y: i8,
    pub(super) aim: u8,
    pub(super) fire: bool,
}

impl Input for Pad {
    fn neutral() -> Self {
        Self::default()
    }

    fn repeat(previous: &Self) -> Self {
        Self { fire: false, ..*previous }
    }

    fn sanitize(self) -> Self {
        Self { x: self.x.clamp(-100, 100), y: self.y.clamp(-100, 100), ..self }
    }
}

#[derive(Resource, Clone, Debug, Default, PartialEq)]
pub(super) struct Rules {
    /// A round has its outcome at this age. 0 is never.
    pub(super) round_ticks: u64,
    /// The first and last age at which a faulty build goes wrong. A sound one ignores it.
    pub(super) fault: (u64, u64),
    /// Whether the next tick wipes out the damage.
    pub(super) fault_is_fleeting: bool,
}

#[derive(Resource, Clone, Default)]
struct Log {
    age: u64,
    digest: u64,
    scratch: u64,
}

#[derive(Component, Clone)]
struct Runner {
    seat: Seat,
    distance: i64,
}

#[derive(Component, Clone)]
struct Stun;

fn fold(log: &mut Log, bytes: &[u8]) {
    log.age += 1;
    log.scratch = 0;
    for &byte in bytes {
        log.digest = log.digest.wrapping_mul(1_000_003).wrapping_add(byte.into());
    }
}

system! {
    Run {
        query! {
            fn run(inputs: Res<Inputs<Pad>>, runner: &mut ViewMut<Runner>) {
                let step = inputs.get(runner.seat).x;
                runner.distance += i64::from(step);
            }
        }
    }
}

mod sound {
    use super::*;

    system! {
        pub(super) Record {
            query! {
                fn record(inputs: Res<Inputs<Pad>>, log: &mut ResMut<Log>) {
                    fold(log, &Inputs::to_bytes(&inputs));
                }
            }
        }
    }
}

/// The same name in another module, so the identity is the same.
mod faulty {
    use super::*;

    system! {
        pub(super) Record {
            query! {
                fn record(inputs: Res<Inputs<Pad>>, rules: Res<Rules>, log: &mut ResMut<Log>) {
                    fold(log, &Inputs::to_bytes(&inputs));
                    if (rules.fault.0..=rules.fault.1).contains(&log.age) {
                        log.scratch += 1;
                        log.digest ^= u64::from(!rules.fault_is_fleeting);
                    }
                }
            }
        }
    }
}

mod elsewhere {
    use retick::prelude::*;

    #[derive(Component, Clone)]
    pub(super) struct Stun;
}

#[derive(State, Clone)]
struct Balance {
    gravity: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Build {
    #[default]
    Sound,
    Faulty,
    OneMoreComponent,
    MovedComponent,
    OtherTuning,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Streams {
    Never,
    /// Everything is sent.
    Openly,
    /// It is stream-only. A player sees its own runners, and nobody the digest of the inputs.
    Secretly,
}

#[derive(Clone, Copy)]
pub(super) struct Race {
    pub(super) tick_rate: u32,
    pub(super) build: Build,
    pub(super) streams: Streams,
}

pub(super) const RACE: Race = Race { tick_rate: 60, build: Build::Sound, streams: Streams::Never };
pub(super) const OPEN_RACE: Race = Race { streams: Streams::Openly, ..RACE };
pub(super) const SECRET_RACE: Race = Race { streams: Streams::Secretly, ..RACE };

/// How far the runner in `seat` has come, if the simulation has it.
pub(super) fn distance(simulation: &Simulation<Race>, seat: u8) -> Option<i64> {
    let mut runners = simulation.world().storage::<Runner>().iter();
    runners.find(|(_, runner)| runner.seat == Seat::new(seat)).map(|(_, runner)| runner.distance)
}

#[derive(Component, Clone)]
struct Shield;

impl Game for Race {
    const NAME: &'static str = "race";
    type Input = Pad;
    type Config = Rules;
    type Loadout = ();
    type Event = ();
    type Outcome = Seat;

    fn register(&self, world: &mut World) {
        world.add_system::<Run>();
        world.register::<Rules>();
        if self.build == Build::Faulty {
            world.add_system::<faulty::Record>();
        } else {
            world.add_system::<sound::Record>();
        }
        if self.build == Build::MovedComponent {
            world.register::<elsewhere::Stun>();
        } else {
            world.register::<Stun>();
        }
        if self.build == Build::OneMoreComponent {
            world.register::<Shield>();
        }
    }

    fn setup(&self, world: &mut World, setup: &Setup<Rules>) {
        world.set_resource(setup.config.clone());
        world.set_resource(Log::default());
        for seat in Seat::all(setup.seats) {
            let entity = world.spawn();
            world.set(entity, &Runner { seat, distance: 0 });
        }
    }

    fn outcome(&self, world: &World) -> Option<Seat> {
        let (rules, log) = (world.resource::<Rules>()?, world.resource::<Log>()?);
        (1..=log.age).contains(&rules.round_ticks).then(|| Seat::new((log.digest % 2) as u8))
    }

    fn tick_rate(&self) -> u32 {
        self.tick_rate
    }

    fn streaming(&self) -> Option<Streaming> {
        let rules = Streaming::new()
            .owner(|runner: &Runner| Some(runner.seat))
            .predict::<Run>()
            .resource::<Rules>();
        match self.streams {
            Streams::Never => None,
            Streams::Openly => Some(rules.resource::<Log>()),
            Streams::Secretly => Some(
                rules
                    .stream_only()
                    .visible_if(|runner: &Runner, _, onlooker| onlooker.has_seat(runner.seat)),
            ),
        }
    }

    fn tuning(&self) -> Tuning {
        Tuning::of(&Balance { gravity: if self.build == Build::OtherTuning { 11 } else { 10 } })
    }
}

/// An input that can be longer than a datagram.
#[derive(State, Clone, Debug, Default, PartialEq)]
pub(super) struct Page {
    pub(super) text: Vec<u8>,
    pub(super) view_delay: ViewDelay,
}

impl Input for Page {
    const MAX_BYTES: usize = 3000;

    fn neutral() -> Self {
        Self::default()
    }

    fn repeat(_: &Self) -> Self {
        Self::default()
    }

    fn view_delay(&mut self) -> Option<&mut ViewDelay> {
        Some(&mut self.view_delay)
    }
}

/// A seat's latest page with any text, so an update is as long as the inputs.
#[derive(Component, Clone)]
struct Shelf {
    seat: Seat,
    text: Vec<u8>,
}

system! {
    Shelve {
        query! {
            fn shelve(inputs: Res<Inputs<Page>>, shelf: &mut ViewMut<Shelf>) {
                let Page { text, .. } = inputs.get(shelf.seat);
                if !text.is_empty() {
                    shelf.text = text;
                }
            }
        }
    }

    Bind {
        query! {
            fn bind(inputs: Res<Inputs<Page>>, log: &mut ResMut<Log>) {
                fold(log, &Inputs::to_bytes(&inputs));
            }
        }
    }
}

/// It tries to withhold its shelves, which are always sent.
pub(super) struct Book;

impl Game for Book {
    const NAME: &'static str = "book";
    type Input = Page;
    type Config = ();
    type Loadout = ();
    type Event = ();
    type Outcome = Seat;

    fn register(&self, world: &mut World) {
        world.register::<PreventReplication<Shelf>>().add_system::<Bind>();
        world.add_system::<Shelve>();
    }

    fn setup(&self, world: &mut World, setup: &Setup<()>) {
        world.set_resource(Log::default());
        for seat in Seat::all(setup.seats) {
            let entity = world.spawn();
            world.set(entity, &Shelf { seat, text: Vec::new() });
            world.set(entity, &PreventReplication::<Shelf>::default());
        }
    }

    fn streaming(&self) -> Option<Streaming> {
        Some(Streaming::new().policy::<Shelf>(Policy::Always))
    }

    fn outcome(&self, _: &World) -> Option<Seat> {
        None
    }
}
