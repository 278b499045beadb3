//! What a fighter does with the item in its hand: use it, throw it, drop it or lose it.

use retick::prelude::*;

use crate::intent::Intent;
use crate::{
    Action, Activity, Body, Button, Carrying, Data, Event, Fighter, Fuse, Health, Item, ItemState,
    Purpose, Slot,
};

system! {
    pub(crate) Handle {
        query! {
            fn use_item(
                now: Tick,
                fighter: View<Fighter>,
                carrying: View<Carrying>,
                intent: &mut ViewMut<Intent>,
                action: &mut ViewMut<Action>,
                health: &mut ViewMut<Health>,
                items: &mut LookupMut<Item>,
                fuses: Lookup<Fuse>,
                data: Res<Data>,
                commands: &mut Commands,
                events: &mut Emit<Event>,
            ) {
                let Some(kind) = data.get(carrying.kind) else { return };
                let is_weapon = matches!(kind.purpose, Purpose::Weapon { .. });
                let swings = is_weapon && intent.pressed(Button::Light);
                let button = if swings { Button::Light } else { Button::Use };
                let usable = items.get(carrying.item).is_some_and(|item| item.uses > 0)
                    && !fuses.contains(carrying.item);
                if !intent.pressed(button) || !action.is_free() || !usable {
                    return;
                }
                intent.consume(button);
                let seat = fighter.seat;
                events.emit(Event::ItemUsed(seat, carrying.kind));
                let using = Activity::Using { until: now + data.rules.items.handling_ticks.into() };
                match kind.purpose {
                    Purpose::Heal { points } => {
                        let points = points.min(health.max.saturating_sub(health.points));
                        health.points += points;
                        action.start(using, now);
                        commands.destroy(carrying.item);
                        events.emit(Event::Healed { seat, points });
                    }
                    Purpose::Weapon { swing, .. } => {
                        action.perform(swing, Slot::Weapon, now);
                        if let Some(item) = items.get_mut(carrying.item) {
                            item.uses -= 1;
                        }
                    }
                    Purpose::Bomb { fuse_ticks, .. } => {
                        action.start(using, now);
                        commands.insert(carrying.item, Fuse::lit(seat, fuse_ticks, now));
                    }
                }
            }
        }
        query! {
            fn throw_or_drop(
                now: Tick,
                fighter: View<Fighter>,
                carrying: View<Carrying>,
                intent: &mut ViewMut<Intent>,
                action: &mut ViewMut<Action>,
                items: &mut LookupMut<Item>,
                fuses: Lookup<Fuse>,
                data: Res<Data>,
                commands: &mut Commands,
                events: &mut Emit<Event>,
            ) {
                let button =
                    if intent.pressed(Button::Throw) { Button::Throw } else { Button::Drop };
                if intent.pressed(button)
                    && action.is_free()
                    && let Some(item) = items.get_mut(carrying.item).filter(|item| item.uses > 0)
                {
                    intent.consume(button);
                    let (by, rules) = (fighter.seat, &data.rules.items);
                    if button == Button::Drop {
                        item.let_lie(now, &data);
                        return events.emit(Event::ItemDropped(by, item.kind));
                    }
                    item.state = ItemState::Flying { by };
                    let until = now + rules.handling_ticks.into();
                    action.start(Activity::Throwing { until }, now);
                    if let Some(kind) = data.get(item.kind)
                        && let Purpose::Bomb { fuse_ticks, .. } = kind.purpose
                    {
                        let burning = fuses.get(carrying.item).copied();
                        let fuse = burning.unwrap_or(Fuse::lit(by, fuse_ticks, now));
                        commands.insert(carrying.item, Fuse { by, ..fuse });
                    }
                    events.emit(Event::ItemThrown(by, item.kind));
                }
            }
        }
    }

    pub(crate) Launch {
        query! {
            // A thrown item leaves the hand once its thrower has turned.
            fn launch(
                carrying: View<Carrying>,
                body: View<Body>,
                items: &mut LookupMut<Item>,
                data: Res<Data>,
            ) {
                let is_thrown = |item: &Item| matches!(item.state, ItemState::Flying { .. });
                if items.get(carrying.item).is_some_and(is_thrown)
                    && let Some(item) = items.get_mut(carrying.item)
                {
                    let rules = &data.rules.items;
                    item.position = body.middle();
                    item.velocity = (body.facing() * rules.throw_speed).at_height(rules.throw_lift);
                }
            }
        }
    }

    pub(crate) Carry {
        query! {
            // The one place that empties a hand, whatever became of the item.
            fn carry(
                entity: Entity,
                now: Tick,
                fighter: View<Fighter>,
                carrying: View<Carrying>,
                body: Option<View<Body>>,
                action: Option<View<Action>>,
                items: &mut LookupMut<Item>,
                data: Res<Data>,
                commands: &mut Commands,
                events: &mut Emit<Event>,
            ) {
                let held = ItemState::Held { by: fighter.seat };
                let Some(&before) = items.get(carrying.item).filter(|item| item.state == held)
                else {
                    return commands.remove::<Carrying>(entity);
                };
                let mut item = before;
                // A weapon breaks once its last swing is over.
                let slot = action.and_then(|action| action.performance().map(|it| it.slot));
                if item.uses == 0 && slot != Some(Slot::Weapon) {
                    commands.destroy(carrying.item);
                    commands.remove::<Carrying>(entity);
                } else if let Some(body) = body
                    && action.is_some_and(|action| keeps_grip(&action))
                {
                    item.position = body.middle();
                } else {
                    item.let_lie(now, &data);
                    commands.remove::<Carrying>(entity);
                    events.emit(Event::ItemDropped(fighter.seat, item.kind));
                }
                if item != before
                    && let Some(stored) = items.get_mut(carrying.item)
                {
                    *stored = item;
                }
            }
        }
    }
}

fn keeps_grip(action: &Action) -> bool {
    !matches!(action.activity, Activity::Held { .. } | Activity::Dazed { .. })
}
