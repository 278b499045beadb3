//! The ticks that no correction can change.

use bevy::ecs::schedule::ScheduleLabel;
use bevy::prelude::*;
use retick::{Game, Inputs, Tick};

use crate::{Backlog, Frame};

/// The last tick that no correction can change, with this machine's CRC of it. It exists while
/// there is a simulation to show. Peers that agree have the same CRC for the same tick.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ConfirmedTick {
    /// The tick.
    pub tick: Tick,
    /// Its CRC.
    pub crc: u32,
}

/// A schedule that runs once for each confirmed tick, in order, however frames fall. Meanwhile
/// [`ConfirmedTick`] and [`ConfirmedStep`] are of that tick, but the mirror is still predicted.
///
/// Ticks that a snapshot or a seek passes over are left out.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ConfirmedUpdate;

/// Follows each run of [`ConfirmedUpdate`].
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ConfirmedLast;

/// What went into a confirmed tick and what came out. It exists only in [`ConfirmedUpdate`].
#[derive(Resource)]
#[non_exhaustive]
pub struct ConfirmedStep<G: Game> {
    /// Each seat's input.
    pub inputs: Inputs<G::Input>,
    /// What the systems emitted, in order.
    pub events: Vec<G::Event>,
}

// Written out because a derive would demand it of the game itself.
impl<G: Game> Clone for ConfirmedStep<G> {
    fn clone(&self) -> Self {
        Self { inputs: self.inputs.clone(), events: self.events.clone() }
    }
}

/// What was confirmed since the last frame.
pub(crate) struct Confirmations<G: Game> {
    steps: Vec<(ConfirmedTick, ConfirmedStep<G>)>,
    /// `None` if a driver predicts further than its history reaches.
    latest: Option<ConfirmedTick>,
}

impl<G: Game> Confirmations<G> {
    /// `own` stands in for the backlog of a driver that keeps none.
    pub(crate) fn of(frame: &Frame<'_, G>, own: &mut Option<Backlog<G>>) -> Self {
        let steps = frame.backlog.map(Backlog::steps).unwrap_or_else(|| {
            *own = frame.reset.map(Backlog::after).or(own.take());
            let own = own.get_or_insert_with(|| Backlog::after(frame.confirmed));
            own.clear();
            own.collect(frame.simulation, frame.confirmed);
            own.steps()
        });
        let crc = frame.simulation.checksum_at(frame.confirmed).ok();
        Self { steps, latest: crc.map(|crc| ConfirmedTick { tick: frame.confirmed, crc }) }
    }

    pub(crate) fn publish(self, world: &mut World) {
        let schedules = world.resource::<Schedules>();
        if schedules.contains(ConfirmedUpdate) || schedules.contains(ConfirmedLast) {
            for (confirmed, step) in self.steps {
                world.insert_resource(confirmed);
                world.insert_resource(step);
                // The only error is that the app has no systems in it.
                let _ = world.try_run_schedule(ConfirmedUpdate);
                let _ = world.try_run_schedule(ConfirmedLast);
            }
            world.remove_resource::<ConfirmedStep<G>>();
        }
        if let Some(latest) = self.latest
            && world.get_resource::<ConfirmedTick>() != Some(&latest)
        {
            world.insert_resource(latest);
        }
    }
}
