//! A note of every view that a client has held, for the rig to compare with the relay's world.

use retick::{Game, Simulation};

use super::Output;

/// The view's tick, the tick up to which all of it is confirmed, and what it held.
#[cfg(any(test, feature = "rig"))]
pub(crate) type AppliedView = (retick::Tick, retick::Tick, retick::stream::ViewContents);

#[cfg(any(test, feature = "rig"))]
impl<G: Game> super::Predictor<G> {
    pub(crate) fn keep_applied_views(&mut self) {
        self.out.view_log.get_or_insert_default();
    }

    pub(crate) fn take_applied_views(&mut self) -> Vec<AppliedView> {
        self.out.view_log.as_mut().map(std::mem::take).unwrap_or_default()
    }
}

impl<G: Game> Output<G> {
    #[cfg(any(test, feature = "rig"))]
    pub(super) fn log_view(&mut self, simulation: &Simulation<G>) {
        if let (Some(log), Some(view)) = (&mut self.view_log, simulation.streamed_view()) {
            log.push((view.tick(), view.confirmed_tick(), view.contents()));
        }
    }

    #[cfg(not(any(test, feature = "rig")))]
    pub(super) fn log_view(&mut self, _: &Simulation<G>) {}
}
