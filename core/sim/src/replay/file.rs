//! A replay as it can be read with no game.

use std::sync::Arc;

use rollback_ecs::{CHECKSUM_VERSION, Contents, Difference, Tick};

use super::chunk::{Chunk, FORMAT_VERSION, Header, MAGIC, Unreadable};
use crate::{Build, Identity, MAX_SEATS};

/// Why bytes are not a replay.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReplayError {
    /// They are something else.
    #[error("this is not a Retick replay")]
    NotAReplay,
    /// A later release wrote it.
    #[error("the replay has format version {0}, which needs a later release of Retick")]
    NewerFormat(u16),
    /// A later release defined its CRCs.
    #[error("the replay has checksum version {0}, which needs a later release of Retick")]
    NewerChecksum(u16),
    /// It ends before its header does, so it holds nothing.
    #[error("the replay is cut short inside its header, so it holds no tick")]
    NoHeader,
    /// A chunk fails its check, or is out of place.
    #[error("the replay is damaged at byte {offset}{}", match last_good_tick {
        Some(tick) => format!("; a copy of the bytes before that opens up to tick {tick}"),
        None => ", in its header".to_owned(),
    })]
    #[non_exhaustive]
    Damaged {
        /// Where that chunk begins.
        offset: usize,
        /// The last tick before it.
        last_good_tick: Option<Tick>,
    },
}

#[derive(Debug)]
pub(super) struct Record {
    /// Ticks with the same inputs share them.
    pub(super) inputs: Arc<[u8]>,
    crc: u32,
    changes: Option<Vec<u8>>,
}

/// A recorded match.
#[derive(Debug)]
pub struct Replay {
    pub(super) header: Header,
    /// One for each tick after the first.
    pub(super) records: Vec<Record>,
    /// Worlds' snapshots, each with the number of records before it.
    keyframes: Vec<(usize, Vec<u8>)>,
    truncated: bool,
    whole_bytes: usize,
}

/// The first tick at which two replays differ.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Divergence {
    /// The tick.
    pub tick: Tick,
    /// Whether its inputs differ. If so, these are two matches, and not one match gone wrong.
    pub inputs_differ: bool,
    /// The fields that differ, if both replays hold that tick's state.
    pub differences: Vec<Difference>,
}

impl Replay {
    /// Reads a file's bytes. One that was cut short opens up to its last whole chunk.
    pub fn from_bytes(bytes: impl AsRef<[u8]>) -> Result<Self, ReplayError> {
        let bytes = bytes.as_ref();
        let mut rest = after_version(bytes)?;
        let damaged_header =
            ReplayError::Damaged { offset: bytes.len() - rest.len(), last_good_tick: None };
        let mut header = match Chunk::split_off(&mut rest) {
            Ok(Chunk::Header(header)) if (1..=MAX_SEATS).contains(&header.seats) => *header,
            Err(Unreadable::CutShort) => return Err(ReplayError::NoHeader),
            _ => return Err(damaged_header),
        };
        if header.checksum_version != CHECKSUM_VERSION {
            return Err(ReplayError::NewerChecksum(header.checksum_version));
        }
        let keyframes = vec![(0, std::mem::take(&mut header.first_state))];
        let whole_bytes = bytes.len() - rest.len();
        let mut replay =
            Self { header, records: Vec::new(), keyframes, truncated: true, whole_bytes };
        while replay.truncated || !rest.is_empty() {
            let (offset, last_good_tick) = (bytes.len() - rest.len(), Some(replay.last_tick()));
            let added = match Chunk::split_off(&mut rest) {
                Ok(chunk) if replay.truncated => replay.add(chunk),
                Err(Unreadable::CutShort) if replay.truncated => break,
                _ => None,
            };
            added.ok_or(ReplayError::Damaged { offset, last_good_tick })?;
            replay.whole_bytes = bytes.len() - rest.len();
        }
        Ok(replay)
    }

    /// `None` if the chunk does not belong here.
    fn add(&mut self, chunk: Chunk) -> Option<()> {
        match chunk {
            Chunk::Ticks { first, records } if first == self.last_tick().next() => {
                for record in records {
                    let inputs = record
                        .inputs
                        .map(Arc::from)
                        .or_else(|| Some(self.records.last()?.inputs.clone()))?;
                    self.records.push(Record { inputs, crc: record.crc, changes: record.changes });
                }
            }
            Chunk::Keyframe(snapshot) => self.keyframes.push((self.records.len(), snapshot)),
            Chunk::End => self.truncated = false,
            Chunk::Header(_) | Chunk::Ticks { .. } => return None,
        }
        Some(())
    }

    /// The game that was played, with its tuning data.
    pub fn identity(&self) -> &Identity {
        &self.header.identity
    }

    /// What recorded it.
    pub fn build(&self) -> &Build {
        &self.header.build
    }

    /// How many seats the match had.
    pub fn seats(&self) -> u8 {
        self.header.seats
    }

    /// The tick whose state it begins with.
    pub fn first_tick(&self) -> Tick {
        self.header.first_tick
    }

    /// The last tick that it holds.
    pub fn last_tick(&self) -> Tick {
        self.first_tick() + self.records.len() as u64
    }

    /// Whether the file was cut short, or is still being written.
    pub fn is_truncated(&self) -> bool {
        self.truncated
    }

    /// The length of the file up to the end of its last whole chunk. Cut it to this before
    /// appending what [`Recorder::resume`](super::Recorder::resume) gives.
    #[doc(hidden)]
    pub fn whole_bytes(&self) -> usize {
        self.whole_bytes
    }

    /// Whether it holds each tick's changes, and so each tick's state.
    pub fn has_changes(&self) -> bool {
        self.header.has_changes
    }

    /// The ticks that a seek can start from.
    pub fn keyframes(&self) -> impl Iterator<Item = Tick> {
        self.keyframes.iter().map(|(position, _)| self.first_tick() + *position as u64)
    }

    /// The recorded CRC of a tick.
    pub fn crc(&self, tick: Tick) -> Option<u32> {
        let record = self.position(tick)?.checked_sub(1);
        Some(record.map_or(self.header.first_crc, |record| self.records[record].crc))
    }

    /// The recorded state of a tick, if it is a keyframe or the replay has changes.
    pub fn state_at(&self, tick: Tick) -> Option<Contents> {
        let position = self.position(tick)?;
        let (start, snapshot) = self.keyframe_before(position);
        let mut contents = Contents::from_snapshot(snapshot).ok()?;
        for record in &self.records[start..position] {
            contents.apply_changes(record.changes.as_ref()?).ok()?;
        }
        Some(contents)
    }

    /// The first tick that both hold and whose CRCs differ.
    pub fn first_difference(&self, other: &Self) -> Option<Divergence> {
        let mut ticks =
            (0..=self.records.len() as u64).map(|position| self.first_tick() + position);
        let tick =
            ticks.find(|tick| other.crc(*tick).is_some_and(|crc| Some(crc) != self.crc(*tick)))?;
        let inputs = |replay: &Self| {
            Some(replay.records[replay.position(tick)?.checked_sub(1)?].inputs.clone())
        };
        let states = self.state_at(tick).zip(other.state_at(tick));
        Some(Divergence {
            tick,
            inputs_differ: inputs(self)
                .zip(inputs(other))
                .is_some_and(|(ours, theirs)| ours != theirs),
            differences: states.map(|(ours, theirs)| ours.diff(&theirs)).unwrap_or_default(),
        })
    }

    /// How many records lead up to `tick`.
    pub(super) fn position(&self, tick: Tick) -> Option<usize> {
        usize::try_from(tick.0.wrapping_sub(self.first_tick().0))
            .ok()
            .filter(|position| *position <= self.records.len())
    }

    pub(super) fn keyframe_before(&self, position: usize) -> (usize, &[u8]) {
        let (start, snapshot) =
            &self.keyframes[self.keyframes.partition_point(|(start, _)| *start <= position) - 1];
        (*start, snapshot)
    }
}

fn after_version(bytes: &[u8]) -> Result<&[u8], ReplayError> {
    let is_cut_magic = !bytes.is_empty() && MAGIC.starts_with(bytes);
    let foreign = if is_cut_magic { ReplayError::NoHeader } else { ReplayError::NotAReplay };
    let (version, rest) = bytes
        .strip_prefix(&MAGIC)
        .ok_or(foreign)?
        .split_first_chunk()
        .ok_or(ReplayError::NoHeader)?;
    match u16::from_le_bytes(*version) {
        FORMAT_VERSION => Ok(rest),
        other => Err(ReplayError::NewerFormat(other)),
    }
}
