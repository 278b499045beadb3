use retick::ecs::Touched;
use retick::stream::StreamedView;
use retick::{Game, Seat, Simulation, Tick};

use crate::Backlog;

/// A driver's simulation, lent to the bridge for a moment.
pub struct Frame<'a, G: Game> {
    pub(crate) simulation: &'a Simulation<G>,
    pub(crate) touched: &'a Touched,
    pub(crate) confirmed: Tick,
    pub(crate) overstep: f32,
    pub(crate) seats: Vec<Seat>,
    pub(crate) backlog: Option<&'a Backlog<G>>,
    pub(crate) reset: Option<Tick>,
}

impl<'a, G: Game> Frame<'a, G> {
    /// `touched` is all that was drained from `simulation` since the last frame. Unless changed,
    /// every tick is confirmed, the last one is shown as it is, and no seat is local. Of a replica,
    /// only the ticks up to its view's are confirmed.
    pub fn new(simulation: &'a Simulation<G>, touched: &'a Touched) -> Self {
        Self {
            simulation,
            touched,
            confirmed: last_confirmable(simulation),
            overstep: 1.0,
            seats: Vec::new(),
            backlog: None,
            reset: None,
        }
    }

    /// The last tick that will not be run again.
    #[must_use]
    pub fn confirmed(self, tick: Tick) -> Self {
        Self { confirmed: tick.min(last_confirmable(self.simulation)), ..self }
    }

    /// How much of a tick's time has passed since the last one ran, from 0 to 1.
    #[must_use]
    pub fn overstep(self, fraction: f32) -> Self {
        Self { overstep: fraction.clamp(0.0, 1.0), ..self }
    }

    /// The seat of each local player, in order.
    #[must_use]
    pub fn seats(self, seats: impl IntoIterator<Item = Seat>) -> Self {
        Self { seats: seats.into_iter().collect(), ..self }
    }

    /// The ticks that were confirmed since the last frame. A driver needs this only if such a tick
    /// can leave the simulation's history before a frame has seen it, or is confirmed by the time of
    /// its first frame: without a backlog, what that frame has confirmed counts as the past.
    #[must_use]
    pub fn backlog(self, backlog: &'a Backlog<G>) -> Self {
        Self { backlog: Some(backlog), ..self }
    }

    /// The tick to which the match has jumped since the last frame, if it has. Later ticks are new
    /// even if they had been confirmed.
    #[must_use]
    pub fn reset(self, tick: Option<Tick>) -> Self {
        Self { reset: tick, ..self }
    }
}

fn last_confirmable<G: Game>(simulation: &Simulation<G>) -> Tick {
    simulation.streamed_view().map_or(simulation.tick(), StreamedView::tick)
}
