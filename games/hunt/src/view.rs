//! Who is sent what. Whatever a client is not sent, it cannot cheat with.

use retick::stream::{Policy, Streaming};

use crate::{
    Arrow, Concealed, Event, Hunter, Loot, Magazine, Map, Position, Quiver, Rifle, Scores, bow,
    cover, loot, movement, rifle,
};

pub(crate) fn rules() -> Streaming {
    Streaming::new()
        .stream_only()
        // Whose things are whose.
        .owner(|hunter: &Hunter| Some(hunter.seat))
        .owner(|rifle: &Rifle| Some(rifle.seat))
        .owner(|arrow: &Arrow| Some(arrow.seat))
        .group(|rifle: &Rifle| Some(rifle.holder))
        // Which entities a client sees.
        .position(|position: &Position| position.0)
        .sight(|_: &Hunter| Hunter::SIGHT)
        .visible_if(|_: &Concealed, hunter, onlooker| {
            let hiding = onlooker.world().get::<Position>(hunter);
            hiding.is_some_and(|at| onlooker.eyes().any(|(_, eye)| cover::is_found(at.0, eye)))
        })
        // What it learns about them, and about the match.
        .owner_only::<Quiver>()
        .owner_only::<Magazine>()
        .owner_only::<cover::Noise>()
        .policy::<Loot>(Policy::NotByDefault)
        .policy::<loot::Delivery>(Policy::NotByDefault)
        .policy::<rifle::Hitbox>(Policy::NotByDefault)
        .resource::<Map>()
        .resource::<Scores>()
        .events(|event: &Event, audience| match *event {
            Event::Loosed { hunter } | Event::Fired { hunter, .. } | Event::Hurt { hunter, .. } => {
                audience.sees(hunter)
            }
            Event::Felled { .. } => true,
        })
        // What goes first when the budget is short. Scenery has 1.
        .priority(|_: &Hunter| 8)
        .priority(|_: &Arrow| 4)
        // What a client does without waiting for the relay.
        .predict::<movement::Walk>()
        .predict::<bow::Loose>()
        .predict::<bow::Fly>()
        .predict::<cover::Hide>()
}
