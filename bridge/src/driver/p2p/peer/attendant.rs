//! The thread that answers the other peers between frames, so that they do not take a slow frame
//! for a crash, and that sees the goodbye through.

use std::ops::Deref;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use bevy_ggrs::ggrs::{GgrsError, GgrsRequest, SpectatorSession};
use retick::{Game, Tick};
use retick_p2p::{Error, GgrsConfig, NetworkError, Participant, Status};

use crate::Backlog;
use crate::driver::p2p::plugin::GgrsSession;

const POLL_INTERVAL: Duration = Duration::from_millis(4);
/// The others stall while this peer has no frames, so then it leaves.
const MAX_TIME_WITHOUT_FRAME: Duration = Duration::from_secs(60);
/// ggrs keeps 60 ticks for a spectator, and one that is further behind is lost for good.
const MAX_SPECTATOR_LAG_TICKS: usize = 20;

pub(super) struct Attendant<G: Game> {
    post: Arc<Mutex<Post<G>>>,
    thread: Option<JoinHandle<()>>,
}

/// What the frames and the thread share.
pub(super) struct Post<G: Game> {
    pub(super) participant: Participant<G>,
    /// `None` before the agreement, after the end, and while bevy_ggrs has it.
    pub(super) session: Option<GgrsSession<G>>,
    pub(super) backlog: Backlog<G>,
    origin: Instant,
    last_frame: Instant,
}

pub(super) struct Guard<'a, G: Game>(MutexGuard<'a, Post<G>>);

impl<G: Game> Attendant<G> {
    pub(super) fn start(participant: Participant<G>) -> Result<Self, Error> {
        let (backlog, origin) = (Backlog::after(Tick::ZERO), Instant::now());
        let post = Post { participant, session: None, backlog, origin, last_frame: origin };
        let post = Arc::new(Mutex::new(post));
        let shared = post.clone();
        let thread = thread::Builder::new().name("retick-peer".to_owned()).spawn(move || {
            while lock(&shared).attend() {
                thread::sleep(POLL_INTERVAL);
            }
        });
        let thread = thread.map_err(|cause| NetworkError::new(format!("no thread: {cause}")))?;
        Ok(Self { post, thread: Some(thread) })
    }

    pub(super) fn lock(&self) -> Guard<'_, G> {
        Guard(lock(&self.post))
    }
}

impl<G: Game> Drop for Attendant<G> {
    fn drop(&mut self) {
        lock(&self.post).participant.leave();
        // The panic hook has already reported any panic.
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

impl<G: Game> Post<G> {
    pub(super) fn note_frame(&mut self) {
        self.last_frame = Instant::now();
    }

    /// Sends and receives, and keeps what that confirms.
    pub(super) fn tend(&mut self) {
        match self.participant.update(self.origin.elapsed()) {
            Some(retick_p2p::GgrsSession::Players(it)) => self.session = Some(GgrsSession::P2P(it)),
            Some(retick_p2p::GgrsSession::Spectator(it)) => {
                self.session = Some(GgrsSession::Spectator(it))
            }
            None if self.participant.status().is_over() => self.session = None,
            None => {}
        }
        match &mut self.session {
            Some(GgrsSession::P2P(session)) => {
                session.poll_remote_clients();
                // bevy_ggrs slows down by itself when it is ahead.
                let _recommended_wait = self.participant.observe_players(session);
            }
            Some(GgrsSession::Spectator(session)) => {
                session.poll_remote_clients();
                self.participant.observe_spectator(session);
                if let Err(error) = catch_up(&mut self.participant, session) {
                    self.session = None;
                    self.participant.fail(error.into());
                }
            }
            Some(GgrsSession::SyncTest(_)) | None => {}
        }
        if let Some(simulation) = self.participant.simulation() {
            self.backlog.collect(simulation, self.participant.confirmed_tick());
        }
    }

    /// Returns whether there is more to do.
    fn attend(&mut self) -> bool {
        let is_player = matches!(self.session, Some(GgrsSession::P2P(_)));
        let holds_others_up = is_player && *self.participant.status() == Status::Playing;
        if holds_others_up && self.last_frame.elapsed() > MAX_TIME_WITHOUT_FRAME {
            let seconds = MAX_TIME_WITHOUT_FRAME.as_secs();
            self.participant
                .fail(NetworkError::new(format!("the app had no frame for {seconds} s")).into());
        }
        self.tend();
        !self.participant.status().is_over()
    }
}

/// The match does not wait for a spectator's frames, so these ticks cannot either.
fn catch_up<G: Game>(
    participant: &mut Participant<G>,
    session: &mut SpectatorSession<GgrsConfig<G>>,
) -> Result<(), GgrsError> {
    while session.frames_behind_host() > MAX_SPECTATOR_LAG_TICKS {
        for request in session.advance_frame()? {
            if let GgrsRequest::AdvanceFrame { inputs } = request {
                participant.advance(&inputs);
            }
        }
    }
    Ok(())
}

impl<G: Game> Guard<'_, G> {
    pub(super) fn post(&mut self) -> &mut Post<G> {
        &mut self.0
    }
}

impl<G: Game> Deref for Guard<'_, G> {
    type Target = Participant<G>;

    fn deref(&self) -> &Participant<G> {
        &self.0.participant
    }
}

/// After a panic of the game's code, the peer can still say goodbye.
fn lock<G: Game>(post: &Mutex<Post<G>>) -> MutexGuard<'_, Post<G>> {
    post.lock().unwrap_or_else(PoisonError::into_inner)
}
