use retick::prelude::*;

use super::physics::{ContactEvent, Physics};
use crate::{Outcome, Part, Progress};

system! {
    pub(super) Judge {
        query! {
            fn judge(tick: Tick, round: Res<Round>, kinds: Lookup<Part>, physics: Res<Physics>, progress: &mut ResMut<Progress>) {
                let is_goal = |event: &ContactEvent| {
                    let ContactEvent::Began(contact) = event else { return false };
                    let met = contact.colliders.map(|collider| kinds.get(collider).copied());
                    met.contains(&Some(Part::Ball)) && met.contains(&Some(Part::Goal))
                };
                if progress.outcome.is_some() {
                    return;
                }
                if physics.events().iter().any(is_goal) {
                    let ticks = tick.0.wrapping_sub(round.started.0) as u32;
                    progress.outcome = Some(Outcome::Scored { ticks });
                } else if tick == progress.deadline {
                    progress.outcome = Some(Outcome::TimeUp);
                }
            }
        }
    }
}
