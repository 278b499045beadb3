//! A recorded match.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use retick::ecs::Touched;
use retick::replay::{PlayError, Playback, Replay};
use retick::{Game, Tick};

use super::pacer::Pacer;
use super::results::Results;
use crate::{Backlog, ConnectionState, Driver, Frame, Notice, SessionError, SessionStatus};

/// After a longer frame the replay slows down instead of rushing.
const MAX_FRAME_TICKS: u32 = 64;
/// A longer seek takes several frames.
const MAX_FRAME_SEEK_TICKS: u64 = 256;
const MAX_SPEED: f32 = 64.0;

/// Plays a replay on Bevy's real clock, and checks each tick against its recorded CRC.
///
/// It stops at the last tick, and at one that differs. A [`seek`](Self::seek) goes on from either.
pub struct ReplayDriver<G: Game> {
    /// `None` if the replay could not be opened.
    reel: Option<Reel<G>>,
    speed: f32,
    is_paused: bool,
    has_left: bool,
    /// Where a seek is bound for.
    target: Option<Tick>,
    /// How many ticks [`step`](Self::step) has yet to run.
    owed_ticks: u64,
    failure: Option<String>,
    notices: VecDeque<Notice<G>>,
}

struct Reel<G: Game> {
    playback: Playback<'static, G>,
    touched: Touched,
    pacer: Pacer,
    backlog: Backlog<G>,
    results: Results,
}

impl<G: Game> ReplayDriver<G> {
    /// Reads a file, such as one in a relay's `replays/` folder. A file that was cut short plays up
    /// to its last whole chunk.
    pub fn open(game: G, path: impl AsRef<Path>) -> Self {
        Self::of(game, read(path.as_ref()))
    }

    /// For a replay that is in memory.
    pub fn new(game: G, replay: impl Into<Arc<Replay>>) -> Self {
        Self::of(game, Ok(replay.into()))
    }

    fn of(game: G, replay: Result<Arc<Replay>, SessionError>) -> Self {
        let mut driver = Self {
            reel: None,
            speed: 1.0,
            is_paused: false,
            has_left: false,
            target: None,
            owed_ticks: 0,
            failure: None,
            notices: VecDeque::new(),
        };
        match replay.and_then(|replay| Ok(replay.play_shared(&Arc::new(game))?)) {
            Ok(playback) => driver.reel = Some(Reel::new(playback)),
            Err(error) => driver.fail(error),
        }
        driver
    }

    /// The first and the last tick. Both are 0 if the replay could not be opened.
    pub fn ticks(&self) -> RangeInclusive<Tick> {
        let replay = self.reel.as_ref().map(|reel| reel.playback.replay());
        replay.map_or(Tick::ZERO..=Tick::ZERO, |replay| replay.first_tick()..=replay.last_tick())
    }

    /// How long it plays at speed 1.
    pub fn duration(&self) -> Duration {
        let Some(reel) = &self.reel else { return Duration::ZERO };
        let ticks = self.ticks().end().saturating_since(*self.ticks().start());
        Duration::from_secs(ticks) / reel.playback.simulation().identity().tick_rate()
    }

    /// The tick that it is at, or that a seek is bound for.
    pub fn tick(&self) -> Tick {
        self.target.or(self.reel.as_ref().map(Reel::tick)).unwrap_or(Tick::ZERO)
    }

    /// Stops or resumes the clock.
    pub fn set_paused(&mut self, is_paused: bool) {
        self.is_paused = is_paused;
    }

    /// Whether the clock is stopped.
    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    /// How much faster than life it plays. It is brought into 0 to 64, and NaN is ignored.
    pub fn set_speed(&mut self, speed: f32) {
        if !speed.is_nan() {
            self.speed = speed.clamp(0.0, MAX_SPEED).abs();
        }
    }

    /// See [`set_speed`](Self::set_speed).
    pub fn speed(&self) -> f32 {
        self.speed
    }

    /// Jumps to `tick`, or to the nearest that it has. The picture stands until it has arrived, and
    /// then there is a [`TimelineReset`](crate::TimelineReset). The ticks between give no events.
    pub fn seek(&mut self, tick: Tick) {
        if self.reel.is_some() && !self.has_left {
            let (first, last) = self.ticks().into_inner();
            (self.target, self.owed_ticks, self.failure) = (Some(tick.clamp(first, last)), 0, None);
        }
    }

    /// Pauses, and moves by this many ticks. Forwards they give their events; backwards is a seek.
    pub fn step(&mut self, ticks: i64) {
        self.is_paused = true;
        match self.owed_ticks.checked_add_signed(ticks) {
            Some(owed) => self.owed_ticks = owed,
            None => self.seek(Tick(
                self.tick().0.saturating_add(self.owed_ticks).saturating_add_signed(ticks),
            )),
        }
    }

    fn fail(&mut self, error: SessionError) {
        (self.failure, self.target, self.owed_ticks) = (Some(error.to_string()), None, 0);
        self.notices.push_back(Notice::Error(error));
    }

    fn advance(&mut self, elapsed: Duration) -> Result<(), PlayError> {
        let Some(reel) = &mut self.reel else { return Ok(()) };
        if let Some(target) = self.target {
            reel.approach(target)?;
            self.target = Some(target).filter(|_| reel.tick() != target);
            return Ok(());
        }
        let mut due = self.owed_ticks.min(MAX_FRAME_TICKS.into());
        if due > 0 {
            self.owed_ticks -= due;
            reel.pacer.settle();
        } else if !self.is_paused && self.speed > 0.0 {
            due = reel.pacer.advance(elapsed.mul_f64(self.speed.into()), MAX_FRAME_TICKS).into();
        }
        for _ in 0..due {
            if !reel.playback.step()? {
                self.owed_ticks = 0;
                reel.pacer.settle();
                break;
            }
            let simulation = reel.playback.simulation();
            reel.backlog.collect(simulation, simulation.tick());
            self.notices.extend(reel.results.check(simulation));
        }
        Ok(())
    }
}

impl<G: Game> Reel<G> {
    fn new(playback: Playback<'static, G>) -> Self {
        let simulation = playback.simulation();
        Self {
            touched: Touched::default(),
            pacer: Pacer::new(simulation.identity().tick_rate()),
            backlog: Backlog::after(simulation.tick()),
            results: Results::after(simulation),
            playback,
        }
    }

    fn tick(&self) -> Tick {
        self.playback.simulation().tick()
    }

    /// Does one frame's share of a seek.
    fn approach(&mut self, target: Tick) -> Result<(), PlayError> {
        let keyframe = self.playback.replay().keyframes().filter(|tick| *tick <= target).last();
        let (keyframe, here) = (keyframe.unwrap_or(target), self.tick());
        let from = if (keyframe..=target).contains(&here) { here } else { keyframe };
        self.playback.seek(target.min(from + MAX_FRAME_SEEK_TICKS))
    }

    /// Forgets the way here, and returns the tick.
    fn land(&mut self) -> Tick {
        self.backlog = Backlog::after(self.tick());
        self.results = Results::after(self.playback.simulation());
        self.pacer.settle();
        self.tick()
    }
}

impl<G: Game> Driver<G> for ReplayDriver<G> {
    fn frame(&mut self, elapsed: Duration, show: &mut dyn FnMut(Frame<'_, G>)) {
        let was_seeking = self.target.is_some();
        if self.failure.is_none()
            && !self.has_left
            && let Err(error) = self.advance(elapsed)
        {
            self.fail(error.into());
        }
        let (Some(reel), None) = (&mut self.reel, self.target) else { return };
        let reset = was_seeking.then(|| reel.land());
        if self.failure.is_some() {
            reel.pacer.settle();
        }
        reel.touched.clear();
        reel.playback.drain_touched(&mut reel.touched);
        let frame = Frame::new(reel.playback.simulation(), &reel.touched);
        show(frame.overstep(reel.pacer.overstep()).backlog(&reel.backlog).reset(reset));
        reel.backlog.clear();
    }

    fn poll_notice(&mut self) -> Option<Notice<G>> {
        self.notices.pop_front()
    }

    fn status(&self) -> SessionStatus {
        let (state, text) = match &self.failure {
            Some(failure) => (ConnectionState::Failed, failure.as_str()),
            None if self.has_left => (ConnectionState::Ended, "left the replay"),
            None if self.target.is_some() => (ConnectionState::Playing, "seeking"),
            None if self.tick() == *self.ticks().end() => {
                (ConnectionState::Ended, "the replay is over")
            }
            None if self.is_paused => (ConnectionState::Playing, "paused"),
            None => (ConnectionState::Playing, "playing a replay"),
        };
        SessionStatus::new(state, text)
    }

    fn leave(&mut self) {
        self.has_left = true;
    }
}

fn read(path: &Path) -> Result<Arc<Replay>, SessionError> {
    let bytes = std::fs::read(path).map_err(|cause| SessionError::ReplayUnreadable {
        path: path.to_owned(),
        cause: Arc::new(cause),
    })?;
    let replay = Replay::from_bytes(bytes)
        .map_err(|cause| SessionError::ReplayInvalid { path: path.to_owned(), cause })?;
    Ok(Arc::new(replay))
}
