//! What a room needs besides its replay to outlive its process, and how it comes back.

use std::sync::Arc;
use std::time::Duration;

use retick::ecs::State;
use retick::replay::{PlayError, Replay};
use retick::{Game, Identity, LoadError, Tick};

use super::gallery::Gallery;
use super::ledger::Ledger;
use super::saved::{Saved, SavedWishes};
use super::{Phase, Room, RoomOptions, views};
use crate::limits::RETAINED_STATE_TICKS;
use crate::wire::Wishes;
use crate::{Name, PublicKey, RoundResult, inputs};

/// What to do with the state that is stored for a room. See [`Room::poll_saved_state`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SavedState {
    /// Store this in place of the earlier one. It names the players and their public keys, so it
    /// does not belong in the replay.
    Keep(Vec<u8>),
    /// Remove it: the match must not be resumed. Nothing more follows.
    Discard,
}

/// Why a match cannot be resumed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ResumeError {
    /// The saved state is something else, or has been altered.
    #[error("the room's saved state is damaged")]
    Damaged,
    /// A later release wrote the saved state.
    #[error("the room's saved state has format version {0}, which needs a later release of Retick")]
    NewerFormat(u16),
    /// The replay and the saved state do not belong together.
    #[error("the replay is of another match than the room's saved state")]
    OtherMatch,
    /// The replay is whole.
    #[error("the match has ended")]
    Ended,
    /// The replay is of another game, rules version or tuning, or gives other CRCs here.
    #[error(transparent)]
    Replay(#[from] PlayError),
}

impl<G: Game> Room<G> {
    /// What has become of the state that [`resume`](Self::resume) needs, if it has changed. A room
    /// has such a state while it [records](RoomOptions::record) a match.
    pub fn poll_saved_state(&mut self) -> Option<SavedState> {
        if !self.recording.is_running() {
            return self.saved.take().map(|_| SavedState::Discard);
        }
        if self.saved.as_ref().is_some_and(|(revision, _)| *revision == self.revision) {
            return None;
        }
        let bytes = Saved {
            match_id: self.match_id.id,
            epoch: self.match_id.epoch,
            origin: self.origin,
            wishes: SavedWishes::from(self.current_wishes()),
            creator: self.creator.as_ref().map(|(name, key)| (name.to_string(), key.0)),
            owners: self.seats.save(),
            result: self.rounds.result.clone().map(|it| (it.round, it.tick, it.text)),
        }
        .to_file();
        let earlier = self.saved.replace((self.revision, bytes.clone()));
        earlier.is_none_or(|(_, earlier)| earlier != bytes).then_some(SavedState::Keep(bytes))
    }

    /// Goes on with a match from the last tick of its replay, in a new epoch.
    ///
    /// Each seat is kept for its owner. The clock stands until those who were connected are back,
    /// or for [`RESUME_WAIT`](crate::limits::RESUME_WAIT) after the first of them. If `options`
    /// record, cut the file to [`Replay::whole_bytes`] and go on appending to it.
    pub fn resume(
        game: Arc<G>,
        now: Duration,
        saved: &[u8],
        replay: &Replay,
        mut options: RoomOptions,
    ) -> Result<Self, ResumeError> {
        let saved = Saved::from_file(saved)?;
        check(&game, &saved, replay)?;
        let config =
            G::Config::from_bytes(&saved.wishes.config).map_err(|_| ResumeError::Damaged)?;
        let mut wishes = Wishes::from(saved.wishes);
        let delay_ticks = options.delay_ticks(&wishes, game.tick_rate());
        let (ledger, gallery) = rebuild(&game, replay, delay_ticks)?;
        wishes.is_stream_only = views::is_stream_only(&wishes, &options, ledger.simulation());

        // Drawn, since the relay may be killed again before it has stored the new state.
        let step = 1 + u32::from(options.seed as u16);
        options.match_id.id = saved.match_id;
        options.match_id.epoch = saved.epoch.wrapping_add(step);
        let mut room = Self::assemble(ledger, gallery, wishes, config, options);
        room.origin = saved.origin;
        room.creator =
            saved.creator.and_then(|(name, key)| Some((Name::new(&name).ok()?, PublicKey(key))));
        room.seats.restore(now, replay.last_tick(), saved.owners).ok_or(ResumeError::Damaged)?;
        if replay.last_tick() == replay.first_tick() {
            room.rounds.resume_opening(room.ledger.simulation());
        } else {
            let result = saved.result.map(|(round, tick, text)| RoundResult { round, tick, text });
            room.rounds.resume(room.ledger.simulation(), result);
        }
        if let (Some(gallery), Some(result)) = (&mut room.gallery, &room.rounds.result) {
            gallery.note_result(result.clone());
        }
        room.phase = Phase::Holding {
            until: now.saturating_add(room.options.seat_reservation),
            first_back: None,
        };
        room.next_send = now;
        room.recording.resume(&room.ledger, replay);
        if !room.recording.is_running() {
            room.saved = Some((0, Vec::new()));
        }
        Ok(room)
    }
}

fn check<G: Game>(game: &Arc<G>, saved: &Saved, replay: &Replay) -> Result<(), ResumeError> {
    // Playing would take the recorded tuning, which the clients of this relay do not have.
    let identity = Identity::of(game).map_err(|error| PlayError::Load(error.into()))?;
    if let Some(difference) = identity.difference(replay.identity()) {
        return Err(PlayError::Load(LoadError::OtherGame(difference)).into());
    }
    let (wishes, (first_tick, first_crc)) = (&saved.wishes, saved.origin);
    if (replay.first_tick(), replay.crc(first_tick), replay.seats())
        != (first_tick, Some(first_crc), wishes.seats)
        || wishes.last_tick.is_some_and(|last| last < replay.last_tick())
    {
        return Err(ResumeError::OtherMatch);
    }
    let mut owners = saved.owners.iter().flatten();
    if wishes.bots > wishes.seats
        || owners.any(|owner| G::Loadout::from_bytes(&owner.loadout).is_err())
    {
        return Err(ResumeError::Damaged);
    }
    if replay.is_truncated() { Ok(()) } else { Err(ResumeError::Ended) }
}

/// Runs the last ticks through a ledger, so that the room has its usual history.
fn rebuild<G: Game>(
    game: &Arc<G>,
    replay: &Replay,
    delay_ticks: u64,
) -> Result<(Ledger<G>, Option<Gallery<G>>), PlayError> {
    let (first, last) = (replay.first_tick(), replay.last_tick());
    let back = |ticks: u64| last - ticks.min(last.saturating_since(first));
    let mut playback = replay.play(game)?;
    playback.seek(back(delay_ticks))?;
    let mut gallery = Gallery::new(playback.simulation(), delay_ticks);
    if let Some(gallery) = &mut gallery {
        gallery.has_begun = back(delay_ticks) > first;
        for tick in (back(delay_ticks).0 + 1..=last.0).map(Tick) {
            gallery.push(&inputs::frame_of(replay.inputs::<G>(tick)?));
        }
    }
    playback.seek(back(RETAINED_STATE_TICKS.into()))?;
    let mut ledger = Ledger::copy_of(playback.simulation());
    while playback.step()? {
        ledger.append(inputs::frame_of(replay.inputs::<G>(playback.simulation().tick())?), 0);
    }
    if replay.crc(last) != Some(ledger.simulation().checksum()) {
        return Err(PlayError::Malformed(last));
    }
    Ok((ledger, gallery))
}
