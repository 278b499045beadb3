use rollback_ecs::{CHECKSUM_VERSION, Contents, State, Tick};

use super::Replay;
use super::chunk::{Chunk, FORMAT_VERSION, Header, MAGIC, TickRecord};
use crate::{Build, Game, Simulation, TickInputs};

const DEFAULT_KEYFRAME_INTERVAL_TICKS: u64 = 600;
/// A chunk is closed at either of these, so a crash loses no more.
const MAX_CHUNK_TICKS: usize = 60;
const MAX_CHUNK_BYTES: usize = 256 * 1024;

/// Chooses what a [`Recorder`] writes.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct RecorderOptions {
    keyframe_interval_ticks: u64,
    has_changes: bool,
}

impl Default for RecorderOptions {
    fn default() -> Self {
        Self { keyframe_interval_ticks: DEFAULT_KEYFRAME_INTERVAL_TICKS, has_changes: false }
    }
}

impl RecorderOptions {
    /// The most ticks that a seek has to run. The default is 600.
    pub fn keyframe_interval(mut self, ticks: u64) -> Self {
        self.keyframe_interval_ticks = ticks.max(1);
        self
    }

    /// Also records each tick's changed values, so that a mismatch can be explained by field with
    /// no second machine at hand. It reads the whole world on every tick.
    pub fn changes(mut self, records: bool) -> Self {
        self.has_changes = records;
        self
    }
}

/// Turns confirmed ticks into the bytes of a replay file.
#[derive(Debug)]
pub struct Recorder {
    keyframe_interval_ticks: u64,
    last_tick: Tick,
    last_keyframe: Tick,
    last_inputs: Vec<u8>,
    /// The state at the last tick, if changes are recorded.
    contents: Option<Contents>,
    open_records: Vec<TickRecord>,
    open_bytes: usize,
    ready: Vec<u8>,
}

impl Recorder {
    /// Begins at the simulation's current tick.
    pub fn new<G: Game>(simulation: &Simulation<G>, options: RecorderOptions) -> Self {
        let header = Header {
            checksum_version: CHECKSUM_VERSION,
            identity: simulation.identity().clone(),
            build: Build::of(simulation),
            seats: simulation.seats(),
            has_changes: options.has_changes,
            first_tick: simulation.tick(),
            first_crc: simulation.checksum(),
            first_state: world_snapshot(simulation),
        };
        let mut ready = (MAGIC, FORMAT_VERSION).to_bytes();
        Chunk::Header(Box::new(header)).append_to(&mut ready);
        Self { ready, ..Self::at(simulation, options) }
    }

    /// Goes on with a replay that was cut short. Its bytes belong after the file's first
    /// [`whole_bytes`](Replay::whole_bytes). The file decides whether changes are recorded.
    ///
    /// # Panics
    /// If the replay is whole, or `simulation` is not at its last tick.
    #[doc(hidden)]
    pub fn resume<G: Game>(
        simulation: &Simulation<G>,
        replay: &Replay,
        options: RecorderOptions,
    ) -> Self {
        assert!(replay.is_truncated(), "nothing can follow the end of a replay");
        assert_eq!(simulation.tick(), replay.last_tick(), "a recorder must see every tick once");
        let last_keyframe = replay.keyframes().last().unwrap_or(replay.first_tick());
        Self { last_keyframe, ..Self::at(simulation, options.changes(replay.has_changes())) }
    }

    fn at<G: Game>(simulation: &Simulation<G>, options: RecorderOptions) -> Self {
        Self {
            keyframe_interval_ticks: options.keyframe_interval_ticks,
            last_tick: simulation.tick(),
            last_keyframe: simulation.tick(),
            last_inputs: Vec::new(),
            contents: options.has_changes.then(|| simulation.world().contents()),
            open_records: Vec::new(),
            open_bytes: 0,
            ready: Vec::new(),
        }
    }

    /// Records the tick that `simulation` has just run with `inputs`.
    ///
    /// # Panics
    /// If that is not the tick after the last one recorded.
    pub fn record<G: Game>(&mut self, simulation: &Simulation<G>, inputs: &TickInputs<G>) {
        assert_eq!(simulation.tick(), self.last_tick.next(), "a recorder must see every tick once");
        self.last_tick = simulation.tick();
        let inputs = Some(inputs.to_bytes()).filter(|inputs| *inputs != self.last_inputs);
        if let Some(inputs) = &inputs {
            self.last_inputs.clone_from(inputs);
        }
        let changes = self.contents.as_mut().map(|contents| {
            std::mem::replace(contents, simulation.world().contents()).changes_to(contents)
        });
        self.open_bytes += inputs.iter().chain(&changes).map(Vec::len).sum::<usize>();
        self.open_records.push(TickRecord { inputs, crc: simulation.checksum(), changes });

        let keyframe_is_due =
            self.last_tick.0.wrapping_sub(self.last_keyframe.0) >= self.keyframe_interval_ticks;
        if keyframe_is_due
            || self.open_records.len() >= MAX_CHUNK_TICKS
            || self.open_bytes >= MAX_CHUNK_BYTES
        {
            self.close_chunk();
        }
        if keyframe_is_due {
            self.last_keyframe = self.last_tick;
            Chunk::Keyframe(world_snapshot(simulation)).append_to(&mut self.ready);
        }
    }

    /// How many bytes [`take_bytes`](Self::take_bytes) would give.
    #[doc(hidden)]
    pub fn ready_bytes(&self) -> usize {
        self.ready.len()
    }

    /// The whole chunks since the last call, to append to the file.
    pub fn take_bytes(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.ready)
    }

    /// The rest of the file, with the mark that says that it is whole.
    pub fn finish(mut self) -> Vec<u8> {
        self.close_chunk();
        Chunk::End.append_to(&mut self.ready);
        self.ready
    }

    /// Makes every tick so far ready to be taken. Otherwise up to 60 wait to fill a chunk.
    #[doc(hidden)]
    pub fn close_chunk(&mut self) {
        let records = std::mem::take(&mut self.open_records);
        self.open_bytes = 0;
        if !records.is_empty() {
            let first = self.last_tick.next() - records.len() as u64;
            Chunk::Ticks { first, records }.append_to(&mut self.ready);
        }
    }
}

fn world_snapshot<G: Game>(simulation: &Simulation<G>) -> Vec<u8> {
    simulation.world().snapshot().expect("unsaved types were refused at set-up")
}
