use retick::{Game, Round, Simulation};

use crate::Notice;

/// Finds the first tick of each round that has an outcome, where every tick is confirmed.
pub(super) struct Results {
    last_ended: Option<u32>,
}

impl Results {
    /// A round that is over already is not announced.
    pub(super) fn after<G: Game>(simulation: &Simulation<G>) -> Self {
        Self { last_ended: simulation.outcome().map(|_| round_number(simulation)) }
    }

    /// Call it after each tick.
    pub(super) fn check<G: Game>(&mut self, simulation: &Simulation<G>) -> Option<Notice<G>> {
        let round = round_number(simulation);
        if self.last_ended == Some(round) {
            return None;
        }
        let outcome = simulation.outcome()?;
        self.last_ended = Some(round);
        Some(Notice::RoundEnded { round, tick: simulation.tick(), outcome })
    }
}

fn round_number<G: Game>(simulation: &Simulation<G>) -> u32 {
    simulation.world().resource::<Round>().map_or(1, |round| round.number)
}
