//! What the relay itself puts into a tick: new rounds, loadouts and the bots' inputs.

use std::time::Duration;

use retick::ecs::State;
use retick::math::Rng;
use retick::{Game, Round, Seat, Setup, Simulation, Tick, TickInputs};

use super::ledger::Ledger;
use super::seats::{Actor, Seats};
use crate::limits::{MAX_LOADOUT_BYTES, MAX_ROUND_PAUSE};
use crate::output::round_number;
use crate::wire::{Entry, Frame, Wishes};
use crate::{RoomEvent, RoundResult, inputs};

/// Spreads consecutive ticks over all seeds.
const SEED_STRIDE: u64 = 0x9e37_79b9_7f4a_7c15;

/// Every random choice is a function of the seed and the round or the tick, so a resumed match
/// makes the choices that it would have made.
pub(super) struct Rounds<G: Game> {
    /// For the next round. It is sanitized.
    pub(super) config: G::Config,
    seed: u64,
    bot_seed: u64,
    round_seeds: Rng,
    pause_ticks: u64,
    pub(super) stage: Stage,
    pub(super) result: Option<RoundResult>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    /// The first tick has yet to close. It sets up the round again, if choices have changed.
    Opening {
        is_new_round: bool,
        is_outdated: bool,
    },
    Playing,
    /// The next round begins in this tick at the earliest.
    Results {
        until: Tick,
    },
}

impl<G: Game> Rounds<G> {
    pub(super) fn new(
        simulation: &Simulation<G>,
        wishes: &Wishes,
        seed: u64,
        config: G::Config,
    ) -> Self {
        let mut round_seeds = Rng::new(!seed);
        let bot_seed = round_seeds.next_u64();
        for _ in 1..round_number(simulation) {
            round_seeds.next_u64();
        }
        // Whoever tries the seats of a waiting room sees what each was dealt, so it is dealt again.
        let seed = if wishes.is_stream_only { Rng::new(!bot_seed).next_u64() } else { seed };
        let pause = Duration::from_millis(wishes.pause_ms.into()).min(MAX_ROUND_PAUSE);
        Self {
            config,
            seed,
            bot_seed,
            round_seeds,
            pause_ticks: (pause * simulation.identity().tick_rate()).as_secs().max(1),
            stage: Stage::Opening {
                is_new_round: wishes.repeats_setup,
                is_outdated: wishes.is_stream_only,
            },
            result: None,
        }
    }

    pub(super) fn set_config(&mut self, config: G::Config) {
        self.config = config;
        if let Stage::Opening { is_outdated, .. } = &mut self.stage {
            *is_outdated = true;
        }
    }

    /// The next tick, with a mask of the seats whose input is as it was sent.
    pub(super) fn compose(
        &mut self,
        ledger: &Ledger<G>,
        seats: &mut Seats,
        may_begin_round: bool,
    ) -> (Frame, u64) {
        let (simulation, tick) = (ledger.simulation(), ledger.closed().next());
        let mut rng = Rng::new(self.bot_seed ^ tick.0.wrapping_mul(SEED_STRIDE));
        let mut as_sent_mask = 0;
        let entries = Seat::all(simulation.seats()).map(|seat| {
            match seats.close(seat, tick, ledger.is_occupied(seat)) {
                Actor::Nobody => Entry::Empty,
                Actor::Bot => {
                    let mut input = simulation.bot_input(seat, &mut rng);
                    inputs::clamp_view_delay(&mut input, seats.view_delay_cap);
                    Entry::Given(inputs::encode(input))
                }
                Actor::Person { entry, as_sent } => {
                    as_sent_mask |= u64::from(as_sent) << seat.number();
                    entry
                }
            }
        });
        let entries = entries.collect();
        let changes = self.changes(simulation, seats, may_begin_round, &mut rng);
        (Frame { entries, changes: inputs::changes_of(changes) }, as_sent_mask)
    }

    fn changes(
        &mut self,
        simulation: &Simulation<G>,
        seats: &Seats,
        may_begin_round: bool,
        rng: &mut Rng,
    ) -> TickInputs<G> {
        let (game, tick) = (&**simulation.game(), simulation.tick().next());
        let begins_round = match self.stage {
            Stage::Opening { .. } => true,
            Stage::Playing => false,
            Stage::Results { until } => tick >= until && may_begin_round,
        };
        let mut changes = TickInputs::new(Vec::new());
        for seat in Seat::all(simulation.seats()) {
            let loadout = match seats.holder(seat) {
                Some(owner) if begins_round || owner.first_tick == Some(tick) => {
                    owner.loadout.clone()
                }
                None if begins_round && seats.has_bot(seat) => {
                    loadout_bytes(game, game.bot_loadout(seat, rng))
                }
                _ => continue,
            };
            if loadout != simulation.loadout(seat).to_bytes() {
                let loadout = State::from_bytes(&loadout).expect("checked on arrival");
                changes = changes.with_loadout(seat, loadout);
            }
        }
        if !begins_round {
            return changes;
        }
        let setup = |seed| Setup::new(simulation.seats(), seed, self.config.clone());
        match std::mem::replace(&mut self.stage, Stage::Playing) {
            Stage::Opening { is_new_round: false, is_outdated: false }
                if changes.loadouts().is_empty() =>
            {
                changes
            }
            Stage::Opening { is_new_round: false, .. } => {
                changes.with_restarted_round(setup(self.seed))
            }
            _ => changes.with_new_round(setup(self.round_seeds.next_u64())),
        }
    }

    /// If the tick that just closed ended a round, says so.
    pub(super) fn note_outcome(
        &mut self,
        simulation: &Simulation<G>,
    ) -> Option<RoomEvent<G::Outcome>> {
        if self.stage != Stage::Playing {
            return None;
        }
        let (outcome, tick, round) =
            (simulation.outcome()?, simulation.tick(), round_number(simulation));
        self.stage = Stage::Results { until: tick + self.pause_ticks };
        self.result = Some(RoundResult::new(round, tick, &outcome));
        Some(RoomEvent::RoundEnded { round, tick, outcome })
    }

    /// Goes on after a restart from the first set-up, which the lobby may have outdated.
    pub(super) fn resume_opening(&mut self, simulation: &Simulation<G>) {
        let builder = Simulation::builder(simulation.game().clone()).start_tick(simulation.tick());
        let fresh = builder.build(Setup::new(simulation.seats(), self.seed, self.config.clone()));
        if !fresh.is_ok_and(|fresh| fresh.checksum() == simulation.checksum()) {
            self.set_config(self.config.clone());
        }
    }

    /// Goes on after a restart, from a tick that is not the first.
    pub(super) fn resume(&mut self, simulation: &Simulation<G>, result: Option<RoundResult>) {
        self.result = result.filter(|result| result.tick <= simulation.tick());
        self.stage = Stage::Playing;
        let started = simulation.world().resource::<Round>().map(|round| round.started);
        match &self.result {
            Some(result) if Some(result.tick) >= started => {
                self.stage = Stage::Results { until: result.tick + self.pause_ticks };
            }
            _ => drop(self.note_outcome(simulation)),
        }
    }
}

/// Sanitizes and encodes. A loadout that is too long to send becomes the default one.
pub(super) fn loadout_bytes<G: Game>(game: &G, loadout: G::Loadout) -> Vec<u8> {
    match game.sanitize_loadout(loadout).to_bytes() {
        bytes if bytes.len() <= MAX_LOADOUT_BYTES => bytes,
        _ => game.sanitize_loadout(G::Loadout::default()).to_bytes(),
    }
}
