use std::sync::Arc;

use ggrs::{GgrsError, SessionBuilder};
use retick::math::Rng;
use retick::{Game, Seat, Setup, Simulation, Tick};

use crate::limits::MAX_PREDICTION_TICKS;
use crate::{Checkpoint, Error, GgrsConfig, Stepper, WireInput};

/// Runs ggrs's own SyncTest for `ticks`, with the game's bots in all seats and a new round a second
/// after each outcome. On every tick ggrs goes back by `check_distance` and compares the CRCs.
///
/// # Errors
/// [`Error::NotDeterministic`], or a `check_distance` that is not from 2 to
/// [`MAX_PREDICTION_TICKS`].
pub fn sync_test<G: Game>(
    game: Arc<G>,
    setup: Setup<G::Config>,
    ticks: u32,
    check_distance: u32,
) -> Result<Checkpoint, Error> {
    WireInput::<G::Input>::check_size()?;
    // At a distance of 1 ggrs compares nothing.
    if !(2..=MAX_PREDICTION_TICKS).contains(&check_distance) {
        return Err(Error::Usage(format!(
            "the check distance must be from 2 to {MAX_PREDICTION_TICKS}, not {check_distance}"
        )));
    }
    let (seats, pause_ticks) = (Seat::all(setup.seats), game.tick_rate().into());
    let mut rng = Rng::new(!setup.seed);
    let loadouts: Vec<_> = seats.clone().map(|seat| game.bot_loadout(seat, &mut rng)).collect();
    let simulation = Simulation::builder(game).build_with_loadouts(setup.clone(), loadouts)?;
    let mut session = SessionBuilder::<GgrsConfig<G>>::new()
        .with_num_players(setup.seats.into())?
        .with_max_prediction_window(check_distance as usize + 1)
        .with_check_distance(check_distance as usize)
        .start_synctest_session()?;
    let mut stepper = Stepper::new(simulation).with_rounds(setup, pause_ticks);
    // ggrs compares a tick some calls after it ran, so the last ones need more behind them.
    let end = Tick(ticks.into());
    while stepper.simulation().tick() <= end + u64::from(check_distance) + 1 {
        for seat in seats.clone() {
            let input = stepper.simulation().bot_input(seat, &mut rng);
            session.add_local_input(seat.index(), WireInput::new(Some(input)))?;
        }
        stepper.handle(session.advance_frame().map_err(|error| match error {
            GgrsError::MismatchedChecksum { current_frame, mismatched_frames } => {
                let first = mismatched_frames.into_iter().min().unwrap_or(current_frame);
                Error::NotDeterministic { tick: Tick(first as u64) }
            }
            other => other.into(),
        })?)?;
    }
    Ok(Checkpoint::new(end, stepper.simulation().checksum_at(end)?))
}
