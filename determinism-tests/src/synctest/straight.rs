//! The run that the others are held against.

use std::collections::VecDeque;

use retick::desync::{self, Evidence};
use retick::{Game, Simulation, Tick, TickInputs};

use super::{SyncError, SyncMismatch, SyncMismatchKind};

pub(super) const RETAINED: &str = "the history is as long as the deepest rollback";

pub(super) struct Straight<G: Game> {
    simulation: Simulation<G>,
    depth: u8,
    /// The last `depth` ticks.
    recent: VecDeque<Played<G>>,
}

struct Played<G: Game> {
    crc_before: u32,
    inputs: TickInputs<G>,
    crc_after: u32,
}

impl<G: Game> Straight<G> {
    pub(super) fn new(simulation: Simulation<G>, depth: u8) -> Self {
        Self { simulation, depth, recent: VecDeque::new() }
    }

    pub(super) fn simulation(&self) -> &Simulation<G> {
        &self.simulation
    }

    pub(super) fn depth(&self) -> u8 {
        self.depth
    }

    pub(super) fn tick(&self) -> Tick {
        self.simulation.tick()
    }

    /// The earliest tick from which another world can [`check_step`](Self::check_step).
    pub(super) fn oldest_tick(&self) -> Tick {
        self.tick() - self.recent.len() as u64
    }

    pub(super) fn step(&mut self, inputs: TickInputs<G>) {
        let crc_before = self.simulation.checksum();
        self.simulation.step(&inputs);
        if self.recent.len() == usize::from(self.depth) {
            self.recent.pop_front();
        }
        self.recent.push_back(Played { crc_before, inputs, crc_after: self.simulation.checksum() });
    }

    /// A new world, loaded from a snapshot of the current tick.
    pub(super) fn copy(&self) -> Result<Simulation<G>, SyncError> {
        let builder = Simulation::builder(self.simulation.game().clone());
        let loaded = builder.history(self.depth.into()).restore(&self.simulation.snapshot());
        loaded.map_err(|cause| SyncError::Snapshot { tick: self.tick(), cause })
    }

    /// Runs `other`'s next tick, and demands this run's state on both sides of it.
    pub(super) fn check_step(
        &self,
        other: &mut Simulation<G>,
        kind: SyncMismatchKind,
    ) -> Result<(), SyncMismatch> {
        let played = &self.recent[other.tick().saturating_since(self.oldest_tick()) as usize];
        let began_alike = has_crc(other, played.crc_before);
        other.step(&played.inputs);
        if began_alike && has_crc(other, played.crc_after) {
            return Ok(());
        }
        let (tick, differing) = (other.tick(), other.tick() - u64::from(!began_alike));
        let [ours, theirs] = [&self.simulation, &*other];
        let [our_state, their_state] =
            [ours, theirs].map(|side| side.world().at(differing).expect(RETAINED));
        let differences = our_state.diff(their_state);
        let [relay, client] = [ours, theirs]
            .map(|side| Evidence::capture(side, tick, &played.inputs).expect(RETAINED));
        Err(SyncMismatch {
            tick,
            kind,
            differences,
            report: Box::new(desync::compare(relay, client)),
        })
    }

    /// Needs `twin` to be one tick behind. The history cannot undo an untracked write, so that
    /// write is where this world's past now differs from the twin's present.
    pub(super) fn check_tracking(&self, twin: &Simulation<G>) -> Result<(), SyncMismatch> {
        let played = self.recent.back().expect("a tick has run");
        if has_crc(&self.simulation, played.crc_after) {
            return Ok(());
        }
        let [true_past, kept_past] =
            [twin, &self.simulation].map(|side| side.world().at(twin.tick()).expect(RETAINED));
        let (tick, differences) = (self.tick(), true_past.diff(kept_past));
        let evidence =
            || Evidence::capture(&self.simulation, tick, &played.inputs).expect(RETAINED);
        let report = Box::new(desync::compare(evidence(), evidence()));
        Err(SyncMismatch { tick, kind: SyncMismatchKind::Untracked, differences, report })
    }
}

fn has_crc<G: Game>(simulation: &Simulation<G>, crc: u32) -> bool {
    let world = simulation.world();
    world.checksum() == crc && world.checksum_from_scratch(world.tick()) == Ok(crc)
}
