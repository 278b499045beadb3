//! What bevy_ggrs does not tell a driver.

use std::time::Duration;

use retick::{Game, Simulation, Tick};

/// How far the clock is towards the next tick. bevy_ggrs keeps its own remainder private, so this
/// follows it: each time that the estimate is clamped, it comes nearer to the real one.
#[derive(Default)]
pub(super) struct Overstep {
    fraction: f32,
    tick: Tick,
}

impl Overstep {
    pub(super) fn after<G: Game>(&mut self, elapsed: Duration, simulation: &Simulation<G>) -> f32 {
        let due = elapsed.as_secs_f32() * simulation.identity().tick_rate() as f32;
        let run = simulation.tick().saturating_since(self.tick) as f32;
        (self.fraction, self.tick) =
            ((self.fraction + due - run).clamp(0.0, 1.0), simulation.tick());
        self.fraction
    }
}

/// Notices that the app lacks a driver's plugin, without which it would wait for ever.
#[derive(Default)]
pub(super) struct PluginWatch {
    frames_without: u8,
}

impl PluginWatch {
    pub(super) fn note_plugin(&mut self) {
        self.frames_without = 0;
    }

    /// Call it once in each frame. In its first, a session may have come after the plugin's turn.
    pub(super) fn is_missing(&mut self) -> bool {
        self.frames_without = self.frames_without.saturating_add(1);
        self.frames_without > 2
    }
}
