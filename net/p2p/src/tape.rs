//! Writes confirmed ticks as a replay.

use std::io::{self, Write};

use retick::replay::{Recorder, RecorderOptions};
use retick::{Game, Simulation, TickInputs};

/// Where a replay goes.
pub(crate) type Sink = Box<dyn Write + Send + Sync>;

/// The live simulation is ahead of the confirmed tick, so a copy runs behind it for the recorder.
pub(crate) struct Tape<G> {
    copy: Simulation<G>,
    recorder: Recorder,
    sink: Sink,
}

impl<G: Game> Tape<G> {
    pub(crate) fn new(live: &Simulation<G>, sink: Sink) -> io::Result<Self> {
        let builder = Simulation::builder(live.game().clone()).history(1);
        let copy = builder.restore(&live.snapshot()).map_err(io::Error::other)?;
        Ok(Self { recorder: Recorder::new(&copy, RecorderOptions::default()), copy, sink })
    }

    pub(crate) fn record(&mut self, inputs: &TickInputs<G>) -> io::Result<()> {
        self.copy.step(inputs);
        self.recorder.record(&self.copy, inputs);
        self.sink.write_all(&self.recorder.take_bytes())
    }

    pub(crate) fn finish(mut self) -> io::Result<()> {
        self.sink.write_all(&self.recorder.finish())?;
        self.sink.flush()
    }
}
