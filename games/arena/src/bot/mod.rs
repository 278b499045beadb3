//! A player with no memory: it looks at the world and picks the controls for one tick.
//!
//! Its controls may take effect some ticks late, and it may not see every tick. So it looks ahead,
//! and counts on no single press.

mod danger;
mod fight;
mod ground;
mod hands;
mod items;
mod mood;
mod range;
mod route;
mod sight;

use retick::prelude::*;

use self::hands::Plan;
use self::sight::Sight;
use crate::{Controls, Phase};

/// `None` while the seat has nothing to do.
pub(crate) fn decide(world: &World, seat: Seat, rng: &mut Rng) -> Option<Controls> {
    let sight = Sight::of(world, seat)?;
    let plan = match world.resource::<Phase>()? {
        Phase::Countdown { .. } => return None,
        Phase::Play { .. } => route::recover(&sight)
            .or_else(|| danger::evade(&sight))
            .or_else(|| items::tend(&sight, rng))
            .or_else(|| fight::engage(&sight, rng))
            .unwrap_or_else(|| route::to_middle(&sight)),
        Phase::Results { .. } => route::recover(&sight).unwrap_or(Plan::REST),
    };
    Some(plan.controls(&sight))
}
