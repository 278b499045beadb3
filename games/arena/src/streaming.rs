//! What a streamed client gets, and what it predicts. Nothing in the arena is hidden.

use retick::prelude::*;

use crate::fighter::in_seat;
use crate::{
    Action, Activity, Carrying, Config, Data, Event, Fighter, Item, ItemState, Phase, Projectile,
    Surface, action, aim, blow, combo, crowd, dash, grab, guard, heavy, intent, item, item_use,
    jump, movement, moves, phase, projectile, respawn, special, strike, surface, ultimate,
};

pub(crate) fn rules() -> Streaming {
    let rules = Streaming::new()
        .resource::<Config>()
        .resource::<Data>()
        .resource::<Phase>()
        // It is empty between ticks, but predicted systems deal blows into it.
        .resource::<blow::Blows>()
        .events(|_: &Event, _| true)
        .owner(|fighter: &Fighter| Some(fighter.seat))
        .owner(|projectile: &Projectile| Some(projectile.owner))
        .owner(|surface: &Surface| Some(surface.owner))
        .owner(|item: &Item| match item.state {
            ItemState::Held { by } | ItemState::Flying { by } => Some(by),
            ItemState::Lying { .. } => None,
        })
        .group(|carrying: &Carrying| Some(carrying.item))
        .group_by_lookup(|action: &Action, world| match action.activity {
            Activity::Held { by } => in_seat(world.storage(), by),
            _ => None,
        });
    with_prediction(rules)
}

/// All that a fighter does by its own will. What changes things that are not its own, and what
/// takes the RNG, is left to the relay: blows, grabs, pick-ups, hazards, knockouts and new items.
fn with_prediction(rules: Streaming) -> Streaming {
    rules
        .predict::<phase::CountDown>()
        .predict::<respawn::WearOff>()
        .predict::<intent::ReadControls>()
        .predict::<action::Finish>()
        .predict::<ultimate::Ultimate>()
        .predict::<special::Special>()
        .predict::<dash::Dash>()
        .predict::<jump::Jump>()
        .predict::<grab::Reach>()
        .predict::<item_use::Handle>()
        .predict::<combo::Combo>()
        .predict::<heavy::Heavy>()
        .predict::<guard::Guard>()
        .predict::<aim::Turn>()
        .predict::<movement::Steer>()
        .predict::<moves::Perform>()
        .predict::<crowd::Separate>()
        .predict::<movement::Travel>()
        .predict::<dash::Brake>()
        .predict::<grab::Hold>()
        .predict::<strike::Strikes>()
        .predict::<projectile::Fire>()
        .predict::<projectile::Fly>()
        .predict::<item_use::Launch>()
        .predict::<item::Tumble>()
        .predict::<blow::Forget>()
        .predict::<guard::Tire>()
        .predict::<item_use::Carry>()
        .predict::<surface::Cover>()
        .predict::<respawn::Enter>()
}
