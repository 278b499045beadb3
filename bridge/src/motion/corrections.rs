use bevy::prelude::*;

/// How far predicted entities were from where they had been drawn, each time that the past changed.
/// One entity in one frame is one correction. The unit is that of the snap distance.
///
/// It starts afresh with each session, or when you insert a default one.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq)]
pub struct Corrections {
    this_frame: f32,
    latest: f32,
    max: f32,
    sum: f64,
    count: u64,
    snapped: u64,
}

pub(super) struct Correction {
    pub(super) distance: f32,
    pub(super) snapped: bool,
}

impl Corrections {
    /// The largest in this frame, or 0 if it had none.
    pub fn this_frame(&self) -> f32 {
        self.this_frame
    }

    /// The largest in the last frame that had any.
    pub fn latest(&self) -> f32 {
        self.latest
    }

    /// Their mean, or 0 if there were none.
    pub fn mean(&self) -> f32 {
        (self.sum / self.count.max(1) as f64) as f32
    }

    /// The largest of all.
    pub fn max(&self) -> f32 {
        self.max
    }

    /// How many there were.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// How many of them were too large to blend away, or crossed a teleport.
    pub fn snapped(&self) -> u64 {
        self.snapped
    }

    pub(super) fn after_frame(mut self, corrections: impl Iterator<Item = Correction>) -> Self {
        self.this_frame = 0.0;
        for Correction { distance, snapped } in corrections {
            self.this_frame = self.this_frame.max(distance);
            self.latest = self.this_frame;
            self.max = self.max.max(distance);
            self.sum += f64::from(distance);
            self.count += 1;
            self.snapped += u64::from(snapped);
        }
        self
    }
}
