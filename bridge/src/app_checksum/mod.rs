//! A checksum of state that lives in Bevy's own world.

mod comparison;
mod history;
mod key;
mod record;
mod registry;

use bevy::app::FixedMainScheduleOrder;
use bevy::ecs::schedule::ScheduleLabel;
use bevy::prelude::*;
pub use comparison::{ChecksumComparison, ChecksumDifference, DifferenceKind};
pub use history::AppChecksums;
pub use key::ChecksumKey;
pub use record::ChecksumRecord;
use registry::Registry;
pub use registry::{ChecksumApp, ChecksumError};
use retick::Tick;

use crate::confirmed::ConfirmedLast;
use crate::{ConfirmedTick, Mode, Timeline};

const DEFAULT_HISTORY_TICKS: usize = 128;

/// Keeps [`AppChecksums`]: for each tick, a CRC of the components that were registered with
/// [`ChecksumApp::checksum`], on the entities that have a [`ChecksumKey`].
///
/// Two apps agree at any frame rates if those components change only in the schedule that the
/// plugin follows, and only from what is the same on both.
#[derive(Clone, Debug)]
pub struct AppChecksumPlugin {
    clock: Clock,
    history_ticks: usize,
}

#[derive(Clone, Copy, Debug)]
enum Clock {
    ConfirmedTicks,
    FixedTimestep,
}

/// A schedule of its own, so that every system and command of `FixedLast` comes before it.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct AfterFixedLast;

impl AppChecksumPlugin {
    /// Takes the CRC after each run of [`ConfirmedUpdate`](crate::ConfirmedUpdate), under that
    /// tick's number. The first tick of a new session empties the history.
    ///
    /// A streamed client takes none: it is sent no inputs and a view of its own, so its records
    /// would differ from everyone's with no fault.
    pub fn confirmed_ticks() -> Self {
        Self { clock: Clock::ConfirmedTicks, history_ticks: DEFAULT_HISTORY_TICKS }
    }

    /// Takes the CRC after each run of Bevy's `FixedLast`, and numbers those runs from 1. It needs
    /// no session and no other part of the bridge.
    pub fn fixed_timestep() -> Self {
        Self { clock: Clock::FixedTimestep, history_ticks: DEFAULT_HISTORY_TICKS }
    }

    /// How many records to keep: at least 1, and 128 unless changed.
    #[must_use]
    pub fn history_ticks(self, ticks: usize) -> Self {
        Self { history_ticks: ticks.max(1), ..self }
    }
}

impl Plugin for AppChecksumPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Registry>()
            .insert_resource(AppChecksums::new(self.history_ticks))
            .add_message::<ChecksumError>();
        match self.clock {
            Clock::ConfirmedTicks => {
                let simulates = |timeline: Res<Timeline>| timeline.mode == Mode::Lockstep;
                let systems = (forget_last_session, confirmed_tick.pipe(take).run_if(simulates));
                app.add_systems(ConfirmedLast, systems.chain());
            }
            Clock::FixedTimestep => {
                app.add_systems(AfterFixedLast, fixed_step.pipe(take));
                let mut order = app.world_mut().resource_mut::<FixedMainScheduleOrder>();
                order.insert_after(FixedLast, AfterFixedLast);
            }
        }
    }
}

fn forget_last_session(confirmed: Res<ConfirmedTick>, mut history: ResMut<AppChecksums>) {
    // The resource goes with its session.
    if confirmed.is_added() {
        history.clear();
    }
}

fn confirmed_tick(confirmed: Res<ConfirmedTick>) -> Tick {
    confirmed.tick
}

fn fixed_step(mut steps: Local<u64>) -> Tick {
    *steps += 1;
    Tick(*steps)
}

fn take(In(tick): In<Tick>, world: &mut World, mut was_failing: Local<bool>) {
    let taken = world.resource_scope(|world, registry: Mut<Registry>| registry.take(tick, world));
    let is_failing = taken.is_err();
    let mut history = world.resource_mut::<AppChecksums>();
    history.forget_from(tick);
    match taken {
        Ok(record) => history.push(record),
        Err(error) => {
            if !*was_failing {
                error!("{error}");
            }
            world.write_message(error);
        }
    }
    *was_failing = is_failing;
}
