//! Running a replay again.

use std::ops::Deref;
use std::sync::Arc;

use rollback_ecs::{Difference, Tick};

use super::Replay;
use crate::{Game, LoadError, Simulation, TickInputs, saved};

/// Why a replay cannot be played on.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum PlayError {
    /// It is of another game or version, or a keyframe does not load.
    #[error("the replay cannot be run here: {0}")]
    Load(#[from] LoadError),
    /// It does not hold the tick.
    #[error("the replay holds ticks {first} to {last}, not {asked}")]
    NoSuchTick {
        /// The tick that was asked for.
        asked: Tick,
        /// Its first tick.
        first: Tick,
        /// Its last tick.
        last: Tick,
    },
    /// A tick's inputs or keyframe pass their check, but are not what they should be.
    #[error("the replay's inputs or keyframe of tick {0} do not fit the rest of it")]
    Malformed(Tick),
    /// A tick has another CRC here. The simulation is at that tick.
    #[error("tick {} has CRC {:08x} here, but was recorded with {:08x}", .0.tick, .0.found, .0.recorded)]
    Mismatch(Mismatch),
}

/// A tick that has another CRC here than in the replay.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mismatch {
    /// The tick.
    pub tick: Tick,
    /// Its CRC in the replay.
    pub recorded: u32,
    /// Its CRC here.
    pub found: u32,
    /// The fields that differ, the recorded value on the left, if the replay holds that tick's state.
    pub differences: Vec<Difference>,
    /// The systems that change the first of those values in this tick.
    pub writers: Vec<String>,
}

/// The result of running a whole replay.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verification {
    /// How many ticks were run and compared.
    pub ticks: u64,
    /// The CRC here of the last of them.
    pub crc: u32,
    /// The tick that ended the run, if one differed.
    pub first_mismatch: Option<Mismatch>,
    /// See [`Replay::is_truncated`].
    pub truncated: bool,
}

/// A simulation that follows a replay, and checks each tick that it runs.
pub struct Playback<'r, G: Game> {
    replay: Held<'r>,
    simulation: Simulation<G>,
    /// How many of the replay's records lead up to the simulation's tick.
    position: usize,
}

enum Held<'r> {
    Borrowed(&'r Replay),
    Shared(Arc<Replay>),
}

impl Deref for Held<'_> {
    type Target = Replay;

    fn deref(&self) -> &Replay {
        match self {
            Self::Borrowed(replay) => replay,
            Self::Shared(replay) => replay,
        }
    }
}

impl Replay {
    /// Starts at the first tick, with the replay's own tuning data if the game can take it.
    pub fn play<G: Game>(&self, game: &Arc<G>) -> Result<Playback<'_, G>, PlayError> {
        Playback::start(Held::Borrowed(self), game)
    }

    /// As [`play`](Self::play), for a playback that keeps its replay alive.
    pub fn play_shared<G: Game>(
        self: Arc<Self>,
        game: &Arc<G>,
    ) -> Result<Playback<'static, G>, PlayError> {
        Playback::start(Held::Shared(self), game)
    }

    /// What `tick` ran with. The first tick did not run, and has none.
    pub fn inputs<G: Game>(&self, tick: Tick) -> Result<TickInputs<G>, PlayError> {
        let (first, last) = (self.first_tick().next(), self.last_tick());
        let index = self.position(tick).and_then(|position| position.checked_sub(1));
        let index = index.ok_or(PlayError::NoSuchTick { asked: tick, first, last })?;
        TickInputs::from_bytes(&self.records[index].inputs).map_err(|_| PlayError::Malformed(tick))
    }

    /// Runs every tick up to the first that differs, and tells `progress` of each. If none does, it
    /// also loads every keyframe.
    pub fn verify<G: Game>(
        &self,
        game: &Arc<G>,
        mut progress: impl FnMut(Tick),
    ) -> Result<Verification, PlayError> {
        let mut playback = self.play(game)?;
        let first_mismatch = loop {
            match playback.step() {
                Ok(true) => progress(playback.simulation.tick()),
                Ok(false) => break None,
                Err(PlayError::Mismatch(mismatch)) => break Some(mismatch),
                Err(error) => return Err(error),
            }
        };
        let (ticks, crc) = (playback.position as u64, playback.simulation.checksum());
        if first_mismatch.is_none() {
            for position in self.keyframes().filter_map(|tick| self.position(tick)) {
                playback.load_keyframe_before(position)?;
            }
        }
        Ok(Verification { ticks, crc, first_mismatch, truncated: self.is_truncated() })
    }
}

impl<'r, G: Game> Playback<'r, G> {
    fn start(replay: Held<'r>, game: &Arc<G>) -> Result<Self, PlayError> {
        let simulation =
            Simulation::builder(replay.identity().tune(game)?).empty().map_err(LoadError::from)?;
        let mut playback = Self { replay, simulation, position: 0 };
        playback.load_keyframe_before(0)?;
        Ok(playback)
    }

    /// What it plays.
    pub fn replay(&self) -> &Replay {
        &self.replay
    }

    /// The match at the current tick.
    pub fn simulation(&self) -> &Simulation<G> {
        &self.simulation
    }

    /// See [`Simulation::drain_touched`].
    pub fn drain_touched(&mut self, touched: &mut rollback_ecs::Touched) {
        self.simulation.drain_touched(touched);
    }

    /// Runs the next tick, and says whether there was one.
    pub fn step(&mut self) -> Result<bool, PlayError> {
        let Some(record) = self.replay.records.get(self.position) else { return Ok(false) };
        let tick = self.simulation.tick().next();
        let inputs =
            TickInputs::from_bytes(&record.inputs).map_err(|_| PlayError::Malformed(tick))?;
        self.simulation.step(&inputs);
        self.position += 1;
        let (recorded, found) =
            (self.replay.crc(tick).unwrap_or_default(), self.simulation.checksum());
        if recorded == found {
            return Ok(true);
        }
        let differences =
            self.replay.state_at(tick).map(|state| state.diff(&self.simulation.world().contents()));
        let differences = differences.unwrap_or_default();
        let writers =
            differences.first().map(|first| self.writers(first, &inputs)).unwrap_or_default();
        Err(PlayError::Mismatch(Mismatch { tick, recorded, found, differences, writers }))
    }

    /// Goes to any tick of the replay, forwards or backwards, by way of the nearest keyframe.
    pub fn seek(&mut self, tick: Tick) -> Result<(), PlayError> {
        let (first, last) = (self.replay.first_tick(), self.replay.last_tick());
        let target =
            self.replay.position(tick).ok_or(PlayError::NoSuchTick { asked: tick, first, last })?;
        if !(self.replay.keyframe_before(target).0..=target).contains(&self.position) {
            self.load_keyframe_before(target)?;
        }
        while self.position < target && self.step()? {}
        Ok(())
    }

    fn load_keyframe_before(&mut self, position: usize) -> Result<(), PlayError> {
        let (start, world) = self.replay.keyframe_before(position);
        let tick = self.replay.first_tick() + start as u64;
        self.simulation.load_snapshot(&saved::wrap(
            self.replay.identity(),
            self.replay.seats(),
            world,
        ))?;
        self.position = start;
        let is_recorded_state = self.replay.crc(tick) == Some(self.simulation.checksum());
        if self.simulation.tick() == tick && is_recorded_state {
            Ok(())
        } else {
            Err(PlayError::Malformed(tick))
        }
    }

    fn writers(&self, value: &Difference, inputs: &TickInputs<G>) -> Vec<String> {
        let simulation = &self.simulation;
        let before = simulation.snapshot_at(simulation.tick().previous()).unwrap_or_default();
        let Ok(mut rerun) =
            crate::desync::Rerun::new(simulation.game().clone(), &before, inputs.clone())
        else {
            return Vec::new();
        };
        let writers = rerun.writers(&value.type_name, value.entity);
        writers.into_iter().map(|place| simulation.systems()[place].name.to_owned()).collect()
    }
}

impl<G: Game> std::fmt::Debug for Playback<'_, G> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Playback").field("simulation", self.simulation()).finish_non_exhaustive()
    }
}
