use std::sync::Arc;

use rollback_ecs::{Contents, HistoryError, Tick, Untracked};

use crate::{Build, Game, Simulation, TickInputs};

/// One end's copy of a tick: the state before it, its inputs, and the state after it.
pub struct Evidence<G: Game> {
    pub(super) game: Arc<G>,
    pub(super) build: Build,
    /// The checksum that this end announced.
    pub(super) crc: u32,
    pub(super) inputs: TickInputs<G>,
    /// A simulation's snapshot.
    pub(super) before: Vec<u8>,
    pub(super) after: Contents,
    pub(super) untracked: Option<Untracked>,
}

impl<G: Game> Evidence<G> {
    /// Copies `tick`, which ran with `inputs`, and the tick before it. Both must be retained.
    pub fn capture(
        simulation: &Simulation<G>,
        tick: Tick,
        inputs: &TickInputs<G>,
    ) -> Result<Self, HistoryError> {
        let past = simulation.world().at(tick)?;
        Ok(Self {
            game: simulation.game().clone(),
            build: Build::of(simulation),
            before: simulation.snapshot_at(tick.previous())?,
            untracked: simulation.world().audit_fully(),
            crc: past.checksum(),
            inputs: inputs.clone(),
            after: past.contents(),
        })
    }

    /// Which tick it is of.
    pub fn tick(&self) -> Tick {
        self.after.tick()
    }
}

impl<G: Game> std::fmt::Debug for Evidence<G> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Evidence").field("tick", &self.tick()).finish_non_exhaustive()
    }
}
