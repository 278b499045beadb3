//! Matches that bevy_ggrs paces, steps and rewinds.

mod beside;
mod peer;
mod plugin;
mod progress;
mod sync_test;

use bevy_ggrs::SyncTestMismatch;
use retick::Game;
use retick_p2p::PeerEvent;

pub use self::beside::{GgrsBridgePlugin, GgrsDriver, StepSimulation};
pub use self::peer::PeerDriver;
pub use self::plugin::PeerPlugin;
pub use self::sync_test::SyncTestDriver;
use crate::Notice;

fn notice_of<G: Game>(event: PeerEvent<G::Outcome>) -> Option<Notice<G>> {
    match event {
        PeerEvent::Rewound { from, to, .. } => Some(Notice::Rewound { from, to }),
        PeerEvent::RoundEnded { round, tick, outcome, .. } => {
            Some(Notice::RoundEnded { round, tick, outcome })
        }
        PeerEvent::Report(it) => Some(Notice::Desync(Box::new(it))),
        _ => None,
    }
}

fn first_mismatched_frame(mismatch: &SyncTestMismatch) -> i32 {
    mismatch.mismatched_frames.iter().copied().min().unwrap_or(mismatch.current_frame)
}
