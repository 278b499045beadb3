//! The match's replay, on its way to the room's owner.

use retick::Game;
use retick::replay::{Recorder, RecorderOptions, Replay};

use super::ledger::Ledger;
use crate::limits::{MAX_QUEUED_REPLAY_BYTES, REPLAY_INTERVAL};

pub(super) enum Recording {
    /// A match that never starts leaves no file.
    Planned(RecorderOptions),
    Running(Recorder),
    /// With what is left to take.
    Over(Vec<u8>),
}

impl Recording {
    pub(super) fn new(options: Option<RecorderOptions>) -> Self {
        options.map_or(Self::Over(Vec::new()), Self::Planned)
    }

    pub(super) fn start<G: Game>(&mut self, ledger: &Ledger<G>) {
        if let Self::Planned(options) = *self {
            *self = Self::Running(Recorder::new(ledger.simulation(), options));
        }
    }

    pub(super) fn resume<G: Game>(&mut self, ledger: &Ledger<G>, replay: &Replay) {
        if let Self::Planned(options) = *self {
            *self = Self::Running(Recorder::resume(ledger.simulation(), replay, options));
        }
    }

    pub(super) fn is_running(&self) -> bool {
        matches!(self, Self::Running(_))
    }

    /// Hands over every tick so far.
    pub(super) fn flush(&mut self) {
        if let Self::Running(recorder) = self {
            recorder.close_chunk();
        }
    }

    /// Records the tick that has just closed. Says whether it had to stop for good instead.
    pub(super) fn record_or_stop<G: Game>(&mut self, ledger: &Ledger<G>) -> bool {
        let Self::Running(recorder) = self else { return false };
        let is_full = recorder.ready_bytes() > MAX_QUEUED_REPLAY_BYTES;
        if is_full {
            *self = Self::Over(recorder.take_bytes());
        } else {
            recorder.record(ledger.simulation(), &ledger.inputs());
            let interval = REPLAY_INTERVAL * ledger.simulation().identity().tick_rate();
            if ledger.closed().0.is_multiple_of(interval.as_secs().max(1)) {
                recorder.close_chunk();
            }
        }
        is_full
    }

    pub(super) fn finish(&mut self) {
        *self = Self::Over(match std::mem::replace(self, Self::Over(Vec::new())) {
            Self::Planned(_) => Vec::new(),
            Self::Running(recorder) => recorder.finish(),
            Self::Over(rest) => rest,
        });
    }

    pub(super) fn take_bytes(&mut self) -> Option<Vec<u8>> {
        let bytes = match self {
            Self::Planned(_) => return None,
            Self::Running(recorder) => recorder.take_bytes(),
            Self::Over(rest) => std::mem::take(rest),
        };
        (!bytes.is_empty()).then_some(bytes)
    }
}
