//! A fault on purpose, to show that the detectors fire. None of them knows of it.

mod site;

use std::collections::BTreeMap;
use std::fmt;
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use retick::ecs::World;
use retick::math::Rng;
use retick::stream::Streaming;
use retick::{Game, Seat, Setup, Tick, Tuning};

pub use self::site::Fault;
use self::site::Site;

/// How many runs a [`Memory`] holds before it starts afresh.
const MAX_REMEMBERED_RUNS: usize = 4096;

/// `G` with the same identity, and one wrong write each time that a given tick runs.
///
/// The seed picks a system. That system ends by changing a number by its smallest step, in a
/// component that no later system reads or writes, so the tick differs in that field alone. If there
/// is no such number, or a later system's commands replace it, a later system takes over. The last
/// one can also use a resource.
pub struct Planted<G> {
    game: G,
    tick: Tick,
    /// With 0 it does not repeat.
    period: u64,
    seed: u64,
    memory: Arc<Mutex<Memory>>,
}

/// What all the worlds of one [`Planted`] game share.
#[derive(Default)]
struct Memory {
    latest: Option<Fault>,
    /// The place of the system whose write lasted, by the CRC after the chosen system. Nothing says
    /// beforehand what commands will replace, so only the first run from a state tries in vain.
    lasting: BTreeMap<u32, usize>,
}

/// One run of the tick, in one world.
#[derive(Default)]
struct Run {
    crc: u32,
    first_place: usize,
    standing: Option<Fault>,
}

impl<G: Game> Planted<G> {
    /// Plants the fault in the step that leads to `tick`. No step leads to tick 0, so that plants none.
    pub fn new(game: G, tick: Tick, seed: u64) -> Self {
        Self { game, tick, period: 0, seed, memory: Arc::default() }
    }

    /// With no fault. A program that always wraps its game compiles each check once for it.
    pub(crate) fn sound(game: G) -> Self {
        Self::new(game, Tick::ZERO, 0)
    }

    /// Plants it again after every `ticks` more, as a game does that keeps desyncing.
    #[must_use]
    pub fn every(self, ticks: u64) -> Self {
        Self { period: ticks, ..self }
    }

    /// The write of the latest run of such a tick, if one has run. Runs with other inputs can differ.
    pub fn fault(&self) -> Option<Fault> {
        lock(&self.memory).latest.clone()
    }

    /// [`fault`](Self::fault), for after the game has been given away.
    pub(crate) fn watch(&self) -> impl Fn() -> Option<Fault> + use<G> {
        let memory = self.memory.clone();
        move || lock(&memory).latest.clone()
    }
}

#[deny(clippy::missing_trait_methods, reason = "a default here would change the game")]
impl<G: Game> Game for Planted<G> {
    const NAME: &'static str = G::NAME;
    const RULES_VERSION: u32 = G::RULES_VERSION;

    type Input = G::Input;
    type Config = G::Config;
    type Loadout = G::Loadout;
    type Event = G::Event;
    type Outcome = G::Outcome;

    fn register(&self, world: &mut World) {
        self.game.register(world);
        if self.tick == Tick::ZERO && self.period == 0 {
            return;
        }
        // Setting up the simulation reports a bad schedule.
        let Ok(schedule) = world.schedule() else { return };
        let systems = schedule.systems();
        let mut rng = Rng::new(self.seed);
        let chosen = rng.below(systems.len().max(1) as u32) as usize;
        let run = Arc::new(Mutex::new(Run::default()));
        for (place, system) in systems.iter().enumerate().skip(chosen) {
            let site = Site::new(world, system, &systems[place + 1..], rng.fork());
            let (tick, period) = (self.tick, self.period);
            let (run, memory) = (run.clone(), self.memory.clone());
            world.extend_system(system.name, move |world| {
                let since = world.tick().0.checked_sub(tick.0);
                if !since.is_some_and(|since| since.is_multiple_of(period)) {
                    return;
                }
                let (mut run, mut memory) = (lock(&run), lock(&memory));
                if place == chosen {
                    let crc = world.checksum();
                    let first_place = memory.lasting.get(&crc).copied().unwrap_or(chosen);
                    *run = Run { crc, first_place, standing: None };
                }
                let stands = run.standing.as_ref().is_some_and(|fault| fault.stands(world));
                if place >= run.first_place && !stands {
                    run.standing = site.plant(world);
                    memory.latest.clone_from(&run.standing);
                    if memory.lasting.len() >= MAX_REMEMBERED_RUNS {
                        memory.lasting.clear();
                    }
                    memory.lasting.insert(run.crc, place);
                }
            });
        }
    }

    fn setup(&self, world: &mut World, setup: &Setup<G::Config>) {
        self.game.setup(world, setup);
    }

    fn outcome(&self, world: &World) -> Option<G::Outcome> {
        self.game.outcome(world)
    }

    fn event_key(&self, event: &G::Event) -> Option<retick::EventKey> {
        self.game.event_key(event)
    }

    fn is_confirmed_only(&self, event: &G::Event) -> bool {
        self.game.is_confirmed_only(event)
    }

    fn streaming(&self) -> Option<Streaming> {
        self.game.streaming()
    }

    fn bot_loadout(&self, seat: Seat, rng: &mut Rng) -> G::Loadout {
        self.game.bot_loadout(seat, rng)
    }

    fn tick_rate(&self) -> u32 {
        self.game.tick_rate()
    }

    fn seats(&self) -> RangeInclusive<u8> {
        self.game.seats()
    }

    fn tuning(&self) -> Tuning {
        self.game.tuning()
    }

    fn retuned(&self, tuning: &Tuning) -> Option<Self> {
        Some(Self { game: self.game.retuned(tuning)?, memory: self.memory.clone(), ..*self })
    }

    fn build_id(&self) -> String {
        self.game.build_id()
    }

    fn sanitize_config(&self, config: G::Config) -> G::Config {
        self.game.sanitize_config(config)
    }

    fn sanitize_loadout(&self, loadout: G::Loadout) -> G::Loadout {
        self.game.sanitize_loadout(loadout)
    }

    fn bot(&self, world: &World, seat: Seat, rng: &mut Rng) -> G::Input {
        self.game.bot(world, seat, rng)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<G> fmt::Debug for Planted<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Planted")
            .field("tick", &self.tick)
            .field("seed", &self.seed)
            .finish_non_exhaustive()
    }
}
