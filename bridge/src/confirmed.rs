//! The ticks that no correction can change.

use bevy::ecs::schedule::ScheduleLabel;
use bevy::prelude::*;
use retick::stream::ViewChange;
use retick::{Game, Inputs, Simulation, Tick};

use crate::{Backlog, Frame, view_changes};

/// The last tick that no correction can change, with this machine's CRC of it. It exists while
/// there is a simulation to show. Peers that agree have the same CRC for the same tick.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ConfirmedTick {
    /// The tick.
    pub tick: Tick,
    /// Its CRC. On a streamed client it is that of the view, which no other peer shares.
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
    /// Each seat's input. A streamed client has only its own, as it predicted them.
    pub inputs: Inputs<G::Input>,
    /// What the systems emitted, in order.
    pub events: Vec<G::Event>,
}

/// `None` if `tick` is not retained, or a streamed view got no update in it.
pub(crate) fn crc_at<G: Game>(simulation: &Simulation<G>, tick: Tick) -> Option<u32> {
    match simulation.streamed_view() {
        Some(view) => view.checksum_at(tick),
        None => simulation.checksum_at(tick).ok(),
    }
}

/// What was confirmed since the last frame.
pub(crate) struct Confirmations<G: Game> {
    steps: Vec<(ConfirmedTick, ConfirmedStep<G>)>,
    view_changes: Vec<(Tick, ViewChange)>,
    /// `None` if a driver predicts further than its history reaches.
    latest: Option<ConfirmedTick>,
}

impl<G: Game> Confirmations<G> {
    /// `own` stands in for the backlog of a driver that keeps none.
    pub(crate) fn of(frame: &Frame<'_, G>, own: &mut Option<Backlog<G>>) -> Self {
        let backlog = frame.backlog.unwrap_or_else(|| {
            *own = frame.reset.map(Backlog::after).or(own.take());
            let own = own.get_or_insert_with(|| Backlog::after(frame.confirmed));
            own.clear();
            own.collect(frame.simulation, frame.confirmed);
            own
        });
        let crc = crc_at(frame.simulation, frame.confirmed);
        let latest = crc.map(|crc| ConfirmedTick { tick: frame.confirmed, crc });
        Self { steps: backlog.steps(), view_changes: backlog.view_changes(), latest }
    }

    pub(crate) fn publish(self, world: &mut World) {
        view_changes::announce(world, self.view_changes);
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
