//! Picking items up. The nearest hand gets an item, and equally near hands both miss it.

use retick::prelude::*;

use crate::hitbox::nearness;
use crate::intent::Intent;
use crate::{Action, Body, Button, Carrying, Data, Event, Fighter, Item, ItemState, MAX_FIGHTERS};

/// How fast a fumbled item hops up.
const HOP_SPEED: Fixed = Fixed::from_int(8);

#[derive(Clone, Copy)]
struct Claim {
    fighter: Entity,
    seat: Seat,
    item: Entity,
    distance: Fixed,
}

system! {
    pub(crate) PickUp {
        query! {
            fn pick_up(
                fighters: Lookup<Fighter>,
                bodies: Lookup<Body>,
                actions: Lookup<Action>,
                carrying: Lookup<Carrying>,
                intents: &mut LookupMut<Intent>,
                items: &mut LookupMut<Item>,
                data: Res<Data>,
                commands: &mut Commands,
                events: &mut Emit<Event>,
            ) {
                let mut claims = [None; MAX_FIGHTERS as usize];
                for (slot, (fighter, &Fighter { seat, .. })) in
                    claims.iter_mut().zip(fighters.iter())
                {
                    if intents.get(fighter).is_some_and(|it| it.pressed(Button::Use))
                        && actions.get(fighter).is_some_and(Action::is_free)
                        && !carrying.contains(fighter)
                        && let Some(body) = bodies.get(fighter)
                        && let Some((item, distance)) = nearest(items.as_lookup(), body, &data)
                    {
                        *slot = Some(Claim { fighter, seat, item, distance });
                    }
                }
                for claim in claims.iter().flatten() {
                    let (Some(intent), Some(item)) =
                        (intents.get_mut(claim.fighter), items.get_mut(claim.item))
                    else {
                        continue;
                    };
                    intent.consume(Button::Use);
                    let rivals = claims.iter().flatten();
                    let rivals =
                        rivals.filter(|it| it.item == claim.item && it.fighter != claim.fighter);
                    match rivals.map(|rival| rival.distance).min() {
                        Some(best) if best < claim.distance => {}
                        Some(best) if best == claim.distance => {
                            item.velocity.y = HOP_SPEED;
                            events.emit(Event::Fumbled(claim.seat));
                        }
                        _ => {
                            item.state = ItemState::Held { by: claim.seat };
                            commands.insert(
                                claim.fighter,
                                Carrying { item: claim.item, kind: item.kind },
                            );
                            events.emit(Event::PickedUp(claim.seat, item.kind));
                        }
                    }
                }
            }
        }
    }
}

/// The nearest lying item within reach, and its distance.
fn nearest(items: Lookup<'_, Item>, body: &Body, data: &Data) -> Option<(Entity, Fixed)> {
    let lying = items.iter().filter(|(_, item)| matches!(item.state, ItemState::Lying { .. }));
    let (entity, item) = lying.min_by_key(|(_, item)| nearness(body.position, item.position))?;
    let distance = body.position.distance(item.position);
    (distance <= data.rules.items.reach).then_some((entity, distance))
}
