use std::time::Duration;

use bevy::prelude::*;

/// What all interpolated components share. It can be changed at any time.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MotionSettings {
    /// Whether corrections are blended away. If not they show at once, and are still measured.
    /// Ticks are interpolated either way. The default is `true`.
    pub smoothing: bool,
    /// How far a [`ConfirmedView`](crate::ConfirmedView) stays behind the confirmed tick, on top of
    /// the jitter that it measures. The default is 50 ms.
    pub view_delay: Duration,
    /// How long that view carries on in a straight line when confirmed ticks run out. Then it
    /// holds. The default is 100 ms.
    pub max_extrapolation: Duration,
}

impl Default for MotionSettings {
    fn default() -> Self {
        Self {
            smoothing: true,
            view_delay: Duration::from_millis(50),
            max_extrapolation: Duration::from_millis(100),
        }
    }
}
