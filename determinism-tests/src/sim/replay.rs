//! What must hold of the relay's replay: at each restart, and at the end.

use std::sync::Arc;

use retick::Game;
use retick::replay::Replay;
use retick_protocol::rig::{NotResumed, Rig};

use super::SimFailureKind as Kind;
use super::trial::Verdict;

/// Returns how many ticks were lost, or `None` if the match had yet to start.
pub(super) fn restart<G: Game>(
    rig: &mut Rig<G>,
    tick_rate: u32,
) -> Result<Option<u64>, (Kind, String)> {
    let closed_before = rig.closed_ticks();
    let outcome = rig.restart_relay();
    let lost = closed_before - rig.closed_ticks();
    match outcome {
        Err(NotResumed::NothingSaved) if closed_before == 0 => Ok(None),
        Err(cause) => Err((Kind::Replay, format!("the restarted relay did not resume: {cause}"))),
        Ok(_) if lost <= u64::from(tick_rate) => Ok(Some(lost)),
        Ok(tick) => Err((Kind::Replay, format!("a kill lost {lost} ticks after tick {}", tick.0))),
    }
}

/// Closes the room, and runs its replay again from the start.
pub(super) fn verify<G: Game>(rig: &mut Rig<G>, game: &Arc<G>) -> Verdict {
    let room = rig.room().expect("the match has converged");
    let expected = (rig.closed_ticks(), room.simulation().checksum());
    rig.close_room();
    check(rig.replay(), game, expected).map_err(|detail| (Kind::Replay, detail))
}

/// `expected` is the match's number of ticks, and its last CRC.
pub(super) fn check<G: Game>(
    file: &[u8],
    game: &Arc<G>,
    expected: (u64, u32),
) -> Result<(), String> {
    let replay = Replay::from_bytes(file).map_err(|cause| cause.to_string())?;
    let run = replay.verify(game, |_| {}).map_err(|cause| cause.to_string())?;
    if let Some(mismatch) = run.first_mismatch {
        Err(format!("the replay does not verify at tick {}", mismatch.tick.0))
    } else if run.truncated {
        Err("the replay is cut short".to_owned())
    } else if (run.ticks, run.crc) != expected {
        let (held, had) = ((run.ticks, run.crc), expected);
        let tell = |(ticks, crc): (u64, u32)| format!("{ticks} ticks that end on {crc:08x}");
        Err(format!("the replay has {}, and the match had {}", tell(held), tell(had)))
    } else {
        Ok(())
    }
}
