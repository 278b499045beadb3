//! A scratch folder, and the program run in it.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use retick::desync::{self, Evidence, Report};
use retick::math::Rng;
use retick::replay::{Recorder, RecorderOptions};
use retick::{Game, Seat, Setup, Simulation, Tick, TickInputs};
use serde_json::Value;
use tempfile::TempDir;

pub(crate) const SEATS: u8 = 4;

pub(crate) struct Folder(TempDir);

impl Folder {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    /// Demands the exit code, and returns stdout and stderr.
    #[track_caller]
    pub(crate) fn run(&self, code: i32, line: &str) -> (String, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_retick-check"));
        command.env_remove("RETICK_ASSETS");
        let output = command.args(line.split_whitespace()).current_dir(&self.0).output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
        assert_eq!(output.status.code(), Some(code), "{line}\n{out}{err}");
        (out, err)
    }

    #[track_caller]
    pub(crate) fn json(&self, code: i32, line: &str) -> Value {
        serde_json::from_str(&self.run(code, &format!("{line} --json")).0).unwrap()
    }

    #[track_caller]
    pub(crate) fn assert_prints(&self, code: i32, line: &str, part: &str) {
        let (out, _) = self.run(code, line);
        assert!(out.contains(part), "{line}: no `{part}` in\n{out}");
    }

    #[track_caller]
    pub(crate) fn assert_refuses(&self, line: &str, cause: &str) {
        let (out, err) = self.run(2, line);
        assert!(out.is_empty() && err.contains(cause), "{line}: no `{cause}` in\n{out}{err}");
    }
}

pub(crate) fn bots<G: Game>(simulation: &Simulation<G>, rng: &mut Rng) -> Vec<Option<G::Input>> {
    Seat::all(SEATS).map(|seat| Some(simulation.bot_input(seat, rng))).collect()
}

fn start<G: Game>(game: Arc<G>, first: Tick) -> Simulation<G> {
    Simulation::builder(game)
        .start_tick(first)
        .build(Setup::new(SEATS, 9, Default::default()))
        .unwrap()
}

/// The report of `tick` in a bot match between two builds that agree until then.
pub(crate) fn report<R: Game, C: Game>(relay: R, client: Arc<C>, tick: Tick) -> Report {
    fn evidence<G: Game>(game: Arc<G>, tick: Tick) -> Evidence<G> {
        let (mut simulation, mut rng) = (start(game, Tick::ZERO), Rng::new(3));
        while simulation.tick() < tick {
            simulation.step(&TickInputs::new(bots(&simulation, &mut rng)));
        }
        Evidence::capture(&simulation, tick, &simulation.inputs()).unwrap()
    }
    desync::compare(evidence(Arc::new(relay), tick), evidence(client, tick))
}

/// A replay that holds only this tick.
pub(crate) fn replay_at<G: Game>(game: G, tick: Tick) -> Vec<u8> {
    Recorder::new(&start(Arc::new(game), tick), RecorderOptions::default()).finish()
}
