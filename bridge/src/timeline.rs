use bevy::prelude::*;
use retick::stream::StreamedView;
use retick::{Game, Seat, Tick};

use crate::{Frame, Mode};

/// Where the shown match stands. It exists while there is a simulation to show.
///
/// [`Timelines`](crate::Timelines) has one for each entity, since some are drawn in the past.
#[derive(Resource, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Timeline {
    /// The last tick that ran, which may be predicted.
    pub tick: Tick,
    /// The last tick that no correction can change.
    pub confirmed: Tick,
    /// Every change up to this tick has arrived. It is `confirmed`, unless the relay's budget for a
    /// streamed client has put some off.
    pub complete: Tick,
    /// Whether this machine simulates the whole match, or is sent its view of it.
    pub mode: Mode,
    /// How far the picture is from the tick before `tick` to `tick`, from 0 to 1.
    pub overstep: f32,
    /// Ticks per second.
    pub tick_rate: u32,
    /// The first local player's seat, if there is one.
    pub seat: Option<Seat>,
    /// A bit for each local player's seat.
    local_seats: u64,
}

impl Timeline {
    pub(crate) fn of<G: Game>(frame: &Frame<'_, G>) -> Self {
        let view = frame.simulation.streamed_view();
        Self {
            tick: frame.simulation.tick(),
            confirmed: frame.confirmed,
            complete: view
                .map_or(frame.confirmed, StreamedView::confirmed_tick)
                .min(frame.confirmed),
            mode: if view.is_some() { Mode::Stream } else { Mode::Lockstep },
            overstep: frame.overstep,
            tick_rate: frame.simulation.identity().tick_rate(),
            seat: frame.seats.first().copied(),
            local_seats: frame.seats.iter().fold(0, |mask, seat| mask | bit(*seat)),
        }
    }

    /// Whether one of this machine's players has `seat`.
    pub fn is_local(&self, seat: Seat) -> bool {
        self.local_seats & bit(seat) != 0
    }

    /// The ticks from `earlier` to the picture, with their fraction. An animation that is a
    /// function of this stays right under any rollback.
    pub fn ticks_since(&self, earlier: Tick) -> f32 {
        self.tick.0.wrapping_sub(earlier.0).cast_signed() as f32 - 1.0 + self.overstep
    }
}

fn bit(seat: Seat) -> u64 {
    1u64.checked_shl(seat.number().into()).unwrap_or(0)
}
