//! Runs one tick again on a copy, and looks at the world after each *stage*: stage 0 is the writing
//! of the inputs, with the set-up of any new round, and stage n is the n-th system.

use std::sync::Arc;

use rollback_ecs::{Contents, Entity, State, Tick, Untracked, World};

use crate::{Game, LoadError, Simulation, TickInputs};

/// How often a tick is run to see whether it always does the same.
const STEADINESS_RUNS: usize = 4;
/// How often an unsteady tick is run in the hope that it does what it did before.
const MAX_RECALL_RUNS: usize = 8;
/// Keeps the trace of a game with very many systems and types within one message.
const MAX_TRACED_SUMS: usize = 8192;

#[derive(State, Clone, Debug, PartialEq)]
pub(super) struct Stage {
    pub(super) crc: u32,
    /// The types whose sums it changed, by their place in the schema.
    pub(super) sums: Vec<(u32, u64)>,
}

/// What running the tick again showed.
#[derive(State, Clone, Debug, Default)]
pub(super) struct Trace {
    pub(super) stages: Vec<Stage>,
    /// The first stage that did not do the same in every run.
    pub(super) unsteady_stage: Option<u32>,
    /// The first stage that wrote past change tracking, and where.
    pub(super) untracked: Option<(u32, String, Option<Entity>)>,
}

pub(crate) struct Rerun<G: Game> {
    pub(super) simulation: Simulation<G>,
    inputs: TickInputs<G>,
    before: Vec<u8>,
    start: Tick,
}

impl<G: Game> Rerun<G> {
    pub(crate) fn new(
        game: Arc<G>,
        before: &[u8],
        inputs: TickInputs<G>,
    ) -> Result<Self, LoadError> {
        let simulation = Simulation::builder(game).restore(before)?;
        Ok(Self { start: simulation.tick(), simulation, inputs, before: before.to_vec() })
    }

    pub(super) fn contents_before(&self) -> Contents {
        self.simulation.world().at(self.start).expect("one tick is retained").contents()
    }

    fn run(&mut self, mut observe: impl FnMut(usize, &World)) {
        self.simulation.rewind(self.start).expect("one tick is retained");
        let mut stages = 0..;
        self.simulation
            .step_observed(&self.inputs, |world| observe(stages.next().unwrap_or(0), world));
    }

    /// The checksum after each stage.
    pub(super) fn crcs(&mut self) -> Vec<u32> {
        let mut crcs = Vec::new();
        self.run(|_, world| crcs.push(world.checksum()));
        crcs
    }

    pub(super) fn trace(&mut self) -> Trace {
        let (mut trace, mut room) = (Trace::default(), MAX_TRACED_SUMS);
        let mut known = self.simulation.world().type_sums();
        self.run(|_, world| {
            let old = std::mem::replace(&mut known, world.type_sums());
            let changed =
                (0..).zip(known.iter().copied()).zip(old).filter(|((_, new), old)| new != old);
            let sums: Vec<(u32, u64)> = changed.map(|(sum, _)| sum).take(room).collect();
            room -= sums.len();
            trace.stages.push(Stage { crc: world.checksum(), sums });
        });
        if self.simulation.world().audit_fully().is_some() {
            trace.untracked = self.find_untracked();
            return trace;
        }
        for _ in 1..STEADINESS_RUNS {
            let differs = (0..)
                .zip(self.crcs())
                .zip(&trace.stages)
                .find(|((_, crc), first)| *crc != first.crc);
            trace.unsteady_stage =
                trace.unsteady_stage.into_iter().chain(differs.map(|((at, _), _)| at)).min();
        }
        trace
    }

    /// No rewind undoes such a write, so the copy is loaded again before and after.
    fn find_untracked(&mut self) -> Option<(u32, String, Option<Entity>)> {
        let mut found = None;
        self.simulation.load_snapshot(&self.before).ok()?;
        self.run(|stage, world| {
            if found.is_none() {
                found = world
                    .audit_fully()
                    .map(|Untracked { type_name, entity, .. }| (stage as u32, type_name, entity));
                // Hashes this stage's tracked writes, so that the next audit covers them.
                world.checksum();
            }
        });
        self.simulation.load_snapshot(&self.before).ok()?;
        found
    }

    /// The world after a stage, in a run in which its checksum is `crc`.
    pub(super) fn contents_after(&mut self, wanted: usize, crc: u32) -> Option<Contents> {
        (0..MAX_RECALL_RUNS).find_map(|_| {
            let mut contents = None;
            self.run(|stage, world| {
                if stage == wanted && world.checksum() == crc {
                    contents = Some(world.contents());
                }
            });
            contents
        })
    }

    /// The systems that change one value in this tick.
    pub(crate) fn writers(&mut self, type_name: &str, entity: Option<Entity>) -> Vec<usize> {
        let read = |world: &World| {
            world.encoded(type_name).into_iter().find(|value| value.entity == entity)
        };
        let (mut known, mut writers) = (None, Vec::new());
        self.run(|stage, world| {
            let old = std::mem::replace(&mut known, read(world));
            writers.extend(stage.checked_sub(1).filter(|_| old != known));
        });
        writers
    }
}
