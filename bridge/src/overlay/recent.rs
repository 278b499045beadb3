//! What happened in the last few seconds, in slices of time.

use std::collections::VecDeque;
use std::time::Duration;

use bevy::prelude::*;

use crate::{Corrections, NetworkStats, Rewound, Timeline};

/// Also how often the panel is redrawn: figures that change in every frame cannot be read.
const SLICE: Duration = Duration::from_millis(200);
pub(super) const SLICES: usize = 50;

#[derive(Clone, Copy, Default)]
pub(super) struct Slice {
    pub(super) deepest_rollback: u64,
    pub(super) largest_correction: f32,
    pub(super) had_late_input: bool,
}

impl Slice {
    fn merge(self, other: Self) -> Self {
        Self {
            deepest_rollback: self.deepest_rollback.max(other.deepest_rollback),
            largest_correction: self.largest_correction.max(other.largest_correction),
            had_late_input: self.had_late_input || other.had_late_input,
        }
    }
}

#[derive(Resource, Default)]
pub(super) struct Recent {
    /// The newest first.
    closed: VecDeque<Slice>,
    open: Slice,
    open_for: Duration,
    /// The session's total in the last frame, unless this is the panel's first.
    late_inputs: Option<u64>,
    is_due: bool,
}

impl Recent {
    pub(super) fn slice(&self, age: usize) -> Slice {
        self.closed.get(age).copied().unwrap_or_default()
    }

    pub(super) fn worst(&self) -> Slice {
        self.closed.iter().copied().fold(Slice::default(), Slice::merge)
    }
}

pub(super) fn is_due(recent: Res<Recent>) -> bool {
    recent.is_due
}

pub(super) fn gather(
    time: Res<Time<Real>>,
    stats: Res<NetworkStats>,
    corrections: Res<Corrections>,
    timeline: Option<Res<Timeline>>,
    mut rewinds: MessageReader<Rewound>,
    mut recent: ResMut<Recent>,
) {
    // Each session brings a new timeline, and the last one's past is not this one's.
    if timeline.as_ref().is_none_or(|timeline| timeline.is_added()) {
        recent.closed.clear();
        recent.open = Slice::default();
    }
    let before = recent.late_inputs.replace(stats.late_inputs);
    recent.open = recent.open.merge(Slice {
        deepest_rollback: rewinds.read().map(Rewound::depth).max().unwrap_or(0),
        largest_correction: corrections.this_frame(),
        had_late_input: before.is_some_and(|before| stats.late_inputs > before),
    });

    recent.is_due = before.is_none();
    recent.open_for += time.delta().min(SLICE * SLICES as u32);
    while recent.open_for >= SLICE {
        recent.open_for -= SLICE;
        let slice = std::mem::take(&mut recent.open);
        recent.closed.truncate(SLICES - 1);
        recent.closed.push_front(slice);
        recent.is_due = true;
    }
}
