//! What outlives the relay's process.

use retick::Game;
use retick::replay::{Replay, ReplayError};

use crate::{ResumeError, Room, SavedState};

/// Why a relay that was [restarted](super::Rig::restart_relay) has no room.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum NotResumed {
    /// The match had not started, had ended, or was not being recorded.
    #[error("no match was left to resume")]
    NothingSaved,
    /// Its replay does not open.
    #[error(transparent)]
    Replay(#[from] ReplayError),
    /// The room could not be rebuilt.
    #[error(transparent)]
    Room(#[from] ResumeError),
}

#[derive(Default)]
pub(super) struct Disk {
    pub(super) replay: Vec<u8>,
    state: Option<Vec<u8>>,
    /// Where the last write began, unless it was the header's or an earlier process's.
    last_write: Option<usize>,
}

impl Disk {
    pub(super) fn take_from<G: Game>(&mut self, room: &mut Room<G>) {
        while let Some(bytes) = room.poll_replay() {
            self.last_write = Some(self.replay.len()).filter(|&begins| begins > 0);
            self.replay.extend(bytes);
        }
        while let Some(saved) = room.poll_saved_state() {
            self.state = match saved {
                SavedState::Keep(state) => Some(state),
                SavedState::Discard => None,
            };
        }
    }

    pub(super) fn tear(&mut self, kept_bytes: usize) -> bool {
        let Some(begins) = self.last_write.take() else { return false };
        self.replay.truncate(begins + kept_bytes % (self.replay.len() - begins));
        true
    }

    /// Cuts the replay to its last whole chunk.
    pub(super) fn reopen(&mut self) -> Result<(Vec<u8>, Replay), NotResumed> {
        let state = self.state.clone().ok_or(NotResumed::NothingSaved)?;
        let replay = Replay::from_bytes(&self.replay)?;
        self.replay.truncate(replay.whole_bytes());
        self.last_write = None;
        Ok((state, replay))
    }
}
