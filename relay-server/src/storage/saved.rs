//! The matches that a dead relay left.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use retick::replay::Replay;
use retick_protocol::Name;
use tracing::{error, info, warn};

use super::state::{self, ASIDE, Claim, LOCK, MatchState, STATE};
use super::writer::OpenReplay;
use super::{RoomFiles, Shared, Storage};

/// A match that was running when its relay died. Its files are locked, and as they were found.
pub(crate) struct SavedMatch {
    pub(crate) room: Name,
    pub(crate) replay: Replay,
    pub(crate) state: Vec<u8>,
    pub(crate) admission: Vec<u8>,
    storage: Storage,
    claim: Claim,
    file: File,
    path: PathBuf,
    whole_bytes: u64,
}

enum NotResumed {
    /// Nothing is wrong with its files.
    Over(String),
    Unfit(String),
}

impl Storage {
    /// Newest first. Each is read as it is asked for, so only one replay is in memory at a time.
    pub(crate) fn saved_matches(&self) -> impl Iterator<Item = SavedMatch> + use<> {
        let (storage, mut stems) = (self.clone(), Vec::new());
        let entries = fs::read_dir(state::folder(&self.shared.data_dir));
        for path in entries.into_iter().flatten().flatten().map(|entry| entry.path()) {
            let Some(stem) = path.file_stem().and_then(|stem| stem.to_str()) else { continue };
            let is = |extension: &str| path.extension() == Some(extension.as_ref());
            // A young lock with no state may be one that another relay is about to take.
            let is_litter = is(LOCK)
                && !path.with_extension(STATE).exists()
                && age(&path) > self.shared.limits.resume_age;
            if is(STATE) || is_litter {
                stems.push(stem.to_owned());
            }
        }
        // A name begins with its time.
        stems.sort();
        stems.into_iter().rev().filter_map(move |stem| storage.saved_match(&stem))
    }

    fn saved_match(&self, stem: &str) -> Option<SavedMatch> {
        let shared = &*self.shared;
        let claim = Claim::take(&shared.data_dir, stem)
            .inspect_err(|cause| error!("match {stem:?} is not resumed: cannot lock it: {cause}"))
            .ok()??;
        let path = shared.data_dir.replays().join(claim.replay_file());
        let found = match claim.read() {
            Err(cause) if cause.kind() == ErrorKind::NotFound => {
                claim.clear(shared);
                return None;
            }
            Err(cause) => Err(NotResumed::Unfit(format!("cannot read its state file: {cause}"))),
            Ok(bytes) => read_state(&claim, &bytes)
                .map_err(NotResumed::Unfit)
                .and_then(|state| Ok((state, read_replay(&path, shared.limits.resume_age)?))),
        };
        match found {
            Ok(((room, MatchState { state, admission, .. }), (file, replay, whole_bytes))) => {
                let storage = self.clone();
                return Some(SavedMatch {
                    room,
                    replay,
                    state,
                    admission,
                    storage,
                    claim,
                    file,
                    path,
                    whole_bytes,
                });
            }
            Err(NotResumed::Over(why)) => {
                info!("the match in {path:?} is not resumed: {why}");
                claim.clear(shared);
            }
            Err(NotResumed::Unfit(why)) => set_aside(shared, claim, &why),
        }
        None
    }
}

impl SavedMatch {
    /// Cuts the replay to its last whole chunk, and goes on from there.
    pub(crate) fn resume(self) -> RoomFiles {
        let Self { room, state, admission, storage, claim, file, path, whole_bytes, .. } = self;
        let mut files = storage.for_room(room);
        files.resume(OpenReplay { file, path, claim: Some(claim), whole_bytes }, state, admission);
        files
    }

    /// Logs `why` it is not resumed. Its files are kept, and no later start tries them again.
    pub(crate) fn set_aside(self, why: &dyn Display) {
        set_aside(&self.storage.shared, self.claim, why);
    }
}

fn set_aside(shared: &Shared, claim: Claim, why: &dyn Display) {
    let (replay, aside) = (claim.replay_file(), claim.path(ASIDE));
    let moved = match aside.exists() {
        true => Err(ErrorKind::AlreadyExists.into()),
        false => fs::rename(claim.state_path(), &aside),
    };
    match moved {
        Ok(()) => {
            warn!("the match in {replay:?} is not resumed: {why}. Its state is kept as {aside:?}");
            claim.clear(shared);
        }
        Err(cause) => {
            error!("the match in {replay:?} is not resumed: {why}. Cannot make {aside:?}: {cause}");
        }
    }
}

/// No path is ever made from what the file holds.
fn read_state(claim: &Claim, bytes: &[u8]) -> Result<(Name, MatchState), String> {
    let state = MatchState::parse(bytes)?;
    if state.replay_file != claim.replay_file() {
        return Err("its state file belongs to another replay".to_owned());
    }
    let room =
        Name::new(&state.room).map_err(|cause| format!("its room's name is bad: {cause}"))?;
    Ok((room, state))
}

fn read_replay(path: &Path, max_age: Duration) -> Result<(File, Replay, u64), NotResumed> {
    let unreadable = |cause: io::Error| NotResumed::Unfit(format!("cannot open it: {cause}"));
    let mut file = File::options().read(true).write(true).open(path).map_err(unreadable)?;
    let age = age(path);
    if age > max_age {
        let (age, most) = (age.as_secs(), max_age.as_secs());
        let why = format!("it was last written {age} s ago, and the limit is {most} s");
        return Err(NotResumed::Over(why));
    }
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).map_err(unreadable)?;
    let replay =
        Replay::from_bytes(&bytes).map_err(|cause| NotResumed::Unfit(cause.to_string()))?;
    if !replay.is_truncated() {
        return Err(NotResumed::Over("it has ended".to_owned()));
    }
    let whole_bytes = replay.whole_bytes() as u64;
    Ok((file, replay, whole_bytes))
}

/// Zero if it is unknown, or the clock has been set back.
fn age(path: &Path) -> Duration {
    let written = fs::metadata(path).and_then(|metadata| metadata.modified()).ok();
    written.and_then(|time| SystemTime::now().duration_since(time).ok()).unwrap_or_default()
}
