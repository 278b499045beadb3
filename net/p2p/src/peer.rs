use std::fmt;
use std::ops::Deref;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use ggrs::{GgrsError, GgrsRequest, SessionState};
use retick::Game;
use retick::ecs::Touched;

use crate::{Error, GgrsConfig, GgrsSession, Network, Participant, PeerEvent, PeerOptions};

/// After a longer pause the rest of the time is given up, since the others have stalled meanwhile.
const MAX_TICKS_PER_POLL: u32 = 8;
/// A peer that is ahead makes each tick longer by this fraction.
const SLOWDOWN_DIVISOR: u32 = 10;

/// One peer of a match, from the meeting to the goodbye. It never blocks: call
/// [`poll`](Self::poll) every millisecond or two. All that a [`Participant`] tells, it tells too.
pub struct Peer<G: Game> {
    participant: Participant<G>,
    session: Option<GgrsSession<G>>,
    tick_time: Duration,
    next_tick: Option<Duration>,
    /// What is left of ggrs's last recommendation to wait.
    owed_wait: Duration,
}

impl<G: Game> Peer<G> {
    /// Checks the options. Nothing is sent before the first [`poll`](Self::poll).
    pub fn new(
        game: Arc<G>,
        network: impl Network,
        options: PeerOptions<G>,
    ) -> Result<Self, Error> {
        let participant = Participant::new(game, network, options)?;
        let tick_time = Duration::from_secs(1) / participant.game().tick_rate();
        Ok(Self {
            participant,
            session: None,
            tick_time,
            next_tick: None,
            owed_wait: Duration::ZERO,
        })
    }

    /// Receives, runs the ticks that are due, and sends. `now` is the time since any fixed moment.
    /// It must be real time, because ggrs reads the clock itself.
    pub fn poll(&mut self, now: Duration) {
        if let Some(session) = self.participant.update(now) {
            self.session = Some(session);
        }
        if self.status().is_over() {
            self.session = None;
        } else if let Err(error) = self.run(now) {
            self.session = None;
            self.participant.fail(error);
        }
    }

    /// See [`Participant::submit`].
    pub fn submit(&mut self, reading: G::Input) {
        self.participant.submit(reading);
    }

    /// See [`Participant::submit_for`].
    pub fn submit_for(&mut self, player: usize, reading: G::Input) {
        self.participant.submit_for(player, reading);
    }

    /// See [`Participant::poll_event`].
    pub fn poll_event(&mut self) -> Option<PeerEvent<G::Outcome>> {
        self.participant.poll_event()
    }

    /// See [`Participant::drain_touched`].
    pub fn drain_touched(&mut self, touched: &mut Touched) {
        self.participant.drain_touched(touched);
    }

    /// See [`Participant::leave`].
    pub fn leave(&mut self) {
        self.participant.leave();
    }

    fn run(&mut self, now: Duration) -> Result<(), Error> {
        let (state, is_ahead) = match &mut self.session {
            None => return Ok(()),
            Some(GgrsSession::Players(session)) => {
                guarded(|| session.poll_remote_clients())?;
                let wait = self.participant.observe_players(session);
                self.owed_wait = self.owed_wait.max(self.tick_time * wait);
                (session.current_state(), session.frames_ahead() > 0)
            }
            Some(GgrsSession::Spectator(session)) => {
                guarded(|| session.poll_remote_clients())?;
                self.participant.observe_spectator(session);
                (session.current_state(), false)
            }
        };
        if state != SessionState::Running {
            return Ok(());
        }
        let earliest = now.saturating_sub(self.tick_time * (MAX_TICKS_PER_POLL - 1));
        let mut next_tick = self.next_tick.unwrap_or(now).max(earliest);
        while next_tick <= now {
            self.tick()?;
            // Waiting is spread over several ticks, so that the picture never stands still.
            let wait = self.owed_wait.min(self.tick_time / 2);
            self.owed_wait -= wait;
            let slowdown = self.tick_time * u32::from(is_ahead) / SLOWDOWN_DIVISOR;
            next_tick += self.tick_time + wait.max(slowdown);
        }
        self.next_tick = Some(next_tick);
        Ok(())
    }

    fn tick(&mut self) -> Result<(), Error> {
        let requests: Result<Vec<GgrsRequest<GgrsConfig<G>>>, _> = match &mut self.session {
            None => return Ok(()),
            Some(GgrsSession::Players(session)) => {
                for handle in session.local_player_handles() {
                    session.add_local_input(handle, self.participant.local_input(handle))?;
                }
                guarded(|| session.advance_frame())?
            }
            Some(GgrsSession::Spectator(session)) => guarded(|| session.advance_frame())?,
        };
        if matches!(requests, Err(GgrsError::PredictionThreshold)) {
            return Ok(());
        }
        for request in requests? {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    cell.save(frame, None, Some(self.participant.checksum()));
                }
                GgrsRequest::LoadGameState { frame, .. } => self.participant.load(frame),
                GgrsRequest::AdvanceFrame { inputs } => self.participant.advance(&inputs),
            }
        }
        Ok(())
    }
}

impl<G: Game> Deref for Peer<G> {
    type Target = Participant<G>;

    fn deref(&self) -> &Participant<G> {
        &self.participant
    }
}

/// ggrs asserts on much. The session is dropped after a panic, so its broken state is never seen.
fn guarded<T>(call: impl FnOnce() -> T) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(call)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        Error::Ggrs(text.or(panic.downcast_ref().copied()).unwrap_or("it panicked").to_owned())
    })
}

impl<G: Game> fmt::Debug for Peer<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Peer").field("status", &self.status()).finish_non_exhaustive()
    }
}
