//! What runs the simulation that the bridge shows.

mod backlog;
mod local;
mod relay;

use std::any::Any;
use std::time::Duration;

pub use backlog::Backlog;
pub use local::LocalDriver;
pub use relay::RelayDriver;
use retick::ecs::Touched;
use retick::{Game, Seat, Simulation, Tick};
use retick_connection::SavedReport;

/// Owns a simulation, and decides when it steps and rewinds.
pub trait Driver<G: Game>: Any + Send + Sync {
    /// Takes a reading of the local controls, to be latched until a tick uses it.
    fn submit(&mut self, input: G::Input);

    /// Called once per Bevy frame, with the real time since the last. Calls `show` once if there is
    /// a simulation, and otherwise not at all.
    fn frame(&mut self, elapsed: Duration, show: &mut dyn FnMut(Frame<'_, G>));

    /// The next desync report, for a [`DesyncReported`](crate::DesyncReported) message. Called after
    /// [`frame`](Self::frame), until it gives none.
    fn poll_report(&mut self) -> Option<SavedReport> {
        None
    }
}

/// A driver's simulation, lent to the bridge for a moment.
pub struct Frame<'a, G: Game> {
    pub(crate) simulation: &'a Simulation<G>,
    pub(crate) touched: &'a Touched,
    pub(crate) confirmed: Tick,
    pub(crate) overstep: f32,
    pub(crate) seat: Option<Seat>,
    pub(crate) backlog: Option<&'a Backlog<G>>,
    pub(crate) reset: Option<Tick>,
}

impl<'a, G: Game> Frame<'a, G> {
    /// `touched` is all that was drained from `simulation` since the last frame. Unless changed,
    /// every tick is confirmed, the last one is shown as it is, and no seat is local.
    pub fn new(simulation: &'a Simulation<G>, touched: &'a Touched) -> Self {
        Self {
            simulation,
            touched,
            confirmed: simulation.tick(),
            overstep: 1.0,
            seat: None,
            backlog: None,
            reset: None,
        }
    }

    /// The last tick that will not be run again.
    #[must_use]
    pub fn confirmed(self, tick: Tick) -> Self {
        Self { confirmed: tick.min(self.simulation.tick()), ..self }
    }

    /// How much of a tick's time has passed since the last one ran, from 0 to 1.
    #[must_use]
    pub fn overstep(self, fraction: f32) -> Self {
        Self { overstep: fraction.clamp(0.0, 1.0), ..self }
    }

    /// The events of the ticks that were confirmed since the last frame.
    #[must_use]
    pub fn backlog(self, events: &'a Backlog<G>) -> Self {
        Self { backlog: Some(events), ..self }
    }

    /// The tick to which the match has jumped since the last frame, if it has.
    #[must_use]
    pub fn reset(self, tick: Option<Tick>) -> Self {
        Self { reset: tick, ..self }
    }

    /// The seat that submitted inputs go to.
    #[must_use]
    pub fn seat(self, seat: Option<Seat>) -> Self {
        Self { seat, ..self }
    }
}
