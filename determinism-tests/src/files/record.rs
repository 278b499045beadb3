use std::fmt;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use retick::replay::{Recorder, RecorderOptions};
use retick::{Game, Simulation, Tick};

use super::{FileError, FileErrorKind};
use crate::bots::{BotMatch, Bots};

/// Nothing is rewound.
const HISTORY_TICKS: u32 = 1;

/// Plays a bot match offline and writes its replay, to [`verify`](crate::verify) on another machine
/// or after a change. A new round starts whenever the game has an outcome.
///
/// ```no_run
/// # fn with(my_game: impl retick::Game) {
/// retick_check::Recording::new(my_game).seed(7).save("tests/golden.replay").unwrap();
/// # }
/// ```
#[must_use = "nothing happens until `save`"]
pub struct Recording<G: Game> {
    played: BotMatch<G>,
    changes: bool,
    overwrite: bool,
}

/// What a [`Recording`] wrote.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RecordingSummary {
    /// How many ticks were played.
    pub ticks: u64,
    /// How many rounds were started.
    pub rounds: u64,
    /// The CRC of the last tick.
    pub crc: u32,
    /// The length of the file.
    pub bytes: u64,
}

impl<G: Game> Recording<G> {
    /// 600 ticks with their changes, and two players or the nearest number that the game allows.
    pub fn new(game: G) -> Self {
        Self { played: BotMatch::new(game), changes: true, overwrite: false }
    }

    /// How many ticks to play.
    pub fn ticks(mut self, ticks: u64) -> Self {
        self.played.ticks = ticks;
        self
    }

    /// The seed of the rounds and the bots. The default is 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.played.seed = seed;
        self
    }

    /// How many seats there are.
    pub fn players(mut self, players: u8) -> Self {
        self.played.players = players;
        self
    }

    /// The match config, in place of the default one.
    pub fn config(mut self, config: G::Config) -> Self {
        self.played.config = config;
        self
    }

    /// Whether the file carries each tick's changed values. Without them it is much smaller, but a
    /// mismatch is named only by its tick.
    pub fn changes(self, changes: bool) -> Self {
        Self { changes, ..self }
    }

    /// Whether an existing file is replaced, once the new one is whole. By default it is an error.
    pub fn overwrite(self, overwrite: bool) -> Self {
        Self { overwrite, ..self }
    }

    /// Plays the match into the file. If the process is stopped, what it has written still opens.
    pub fn save(self, path: impl AsRef<Path>) -> Result<RecordingSummary, FileError> {
        self.save_with_progress(path.as_ref(), |_| {})
    }

    pub(crate) fn save_with_progress(
        self,
        path: &Path,
        reached: impl FnMut(Tick),
    ) -> Result<RecordingSummary, FileError> {
        let failed = |error: io::Error| match error.kind() {
            io::ErrorKind::AlreadyExists => FileError::new(path, FileErrorKind::Exists),
            _ => FileError::new(path, FileErrorKind::Write(error)),
        };
        let (simulation, bots) =
            self.played.start(HISTORY_TICKS).map_err(|error| FileError::new(path, error))?;
        let written = match fs::metadata(path) {
            Ok(found) if !found.is_file() => {
                return Err(FileError::unsuitable(path, "it is a folder or a device, not a file"));
            }
            Ok(_) if self.overwrite => beside(path),
            _ => path.to_owned(),
        };
        let file = File::create_new(&written).map_err(failed)?;
        let recorded = self.play_into(file, simulation, bots, reached).and_then(|recorded| {
            if written != path {
                fs::rename(&written, path)?;
            }
            Ok(recorded)
        });
        // The error at hand says more than a failure to tidy up would.
        recorded.inspect_err(|_| _ = fs::remove_file(&written)).map_err(failed)
    }

    fn play_into(
        &self,
        mut file: File,
        mut simulation: Simulation<G>,
        mut bots: Bots<G>,
        mut reached: impl FnMut(Tick),
    ) -> io::Result<RecordingSummary> {
        let options = RecorderOptions::default().changes(self.changes);
        let (mut recorder, ticks) = (Recorder::new(&simulation, options), self.played.ticks);
        for _ in 0..ticks {
            file.write_all(&recorder.take_bytes())?;
            let inputs = bots.next_inputs(&simulation);
            simulation.step(&inputs);
            recorder.record(&simulation, &inputs);
            reached(simulation.tick());
        }
        file.write_all(&recorder.finish())?;
        file.sync_all()?;
        let (crc, bytes) = (simulation.checksum(), file.metadata()?.len());
        Ok(RecordingSummary { ticks, rounds: bots.rounds, crc, bytes })
    }
}

fn beside(path: &Path) -> PathBuf {
    path.with_added_extension(format!("{}.partial", std::process::id()))
}

impl<G: Game> fmt::Debug for Recording<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recording")
            .field("ticks", &self.played.ticks)
            .field("seed", &self.played.seed)
            .finish_non_exhaustive()
    }
}
