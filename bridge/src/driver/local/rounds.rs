//! When each offline round begins, and with what.

use std::collections::BTreeMap;
use std::time::Duration;

use retick::math::Rng;
use retick::{Game, Seat, Setup, Simulation, Tick, TickInputs};

pub(super) struct Rounds<G: Game> {
    /// For the next round. With none, there is no next round.
    pub(super) config: Option<G::Config>,
    /// Those that were chosen, by seat.
    pub(super) loadouts: BTreeMap<usize, G::Loadout>,
    pub(super) pause: Duration,
    chance: Rng,
    /// Until the first frame, when the first round's choices are all known.
    opening_seed: Option<u64>,
    /// The tick in which the present round ended.
    ended: Option<Tick>,
    skips_pause: bool,
}

impl<G: Game> Rounds<G> {
    pub(super) fn new(simulation: &Simulation<G>, seed: u64) -> Self {
        Self {
            config: None,
            loadouts: BTreeMap::new(),
            pause: Duration::ZERO,
            chance: Rng::new(seed.rotate_left(32).wrapping_add(1)),
            opening_seed: None,
            ended: simulation.outcome().map(|_| simulation.tick()),
            skips_pause: false,
        }
    }

    pub(super) fn open_with(&mut self, setup: Setup<G::Config>) {
        (self.opening_seed, self.config) = (Some(setup.seed), Some(setup.config));
    }

    /// Sets up the first round again, with the choices made since. Later calls do nothing.
    pub(super) fn open(&mut self, simulation: &mut Simulation<G>, first_bot: u8) {
        let Some(seed) = self.opening_seed.take() else { return };
        let setup = Setup::new(simulation.seats(), seed, self.config.clone().unwrap_or_default());
        let loadouts = self.next_loadouts(simulation, first_bot);
        *simulation = Simulation::builder(simulation.game().clone())
            .build_with_loadouts(setup, loadouts)
            .expect("this game was set up with these seats before");
    }

    pub(super) fn end(&mut self, tick: Tick) {
        self.ended = Some(tick);
    }

    pub(super) fn skip_pause(&mut self) {
        self.skips_pause = self.ended.is_some();
    }

    /// The next tick, without the seats' inputs.
    pub(super) fn changes(&mut self, simulation: &Simulation<G>, first_bot: u8) -> TickInputs<G> {
        let unchanged = TickInputs::new(Vec::new());
        let Some((ended, config)) = self.ended.zip(self.config.as_ref()) else { return unchanged };
        let pause_ticks = self.pause.saturating_mul(simulation.identity().tick_rate()).as_secs();
        if simulation.tick().next().saturating_since(ended) < pause_ticks && !self.skips_pause {
            return unchanged;
        }
        let setup = Setup::new(simulation.seats(), self.chance.next_u64(), config.clone());
        (self.ended, self.skips_pause) = (None, false);
        Seat::all(simulation.seats())
            .zip(self.next_loadouts(simulation, first_bot))
            .fold(unchanged.with_new_round(setup), |tick, (seat, it)| tick.with_loadout(seat, it))
    }

    fn next_loadouts(&mut self, simulation: &Simulation<G>, first_bot: u8) -> Vec<G::Loadout> {
        let of = |seat: Seat| match self.loadouts.get(&seat.index()) {
            Some(chosen) => chosen.clone(),
            None if seat.number() >= first_bot => {
                simulation.game().bot_loadout(seat, &mut self.chance)
            }
            None => simulation.loadout(seat),
        };
        Seat::all(simulation.seats()).map(of).collect()
    }
}
