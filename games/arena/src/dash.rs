//! The dash: a level burst of speed that costs stamina, and dodges everything at first.

use retick::prelude::*;

use crate::intent::Intent;
use crate::loadout::Stats;
use crate::{Action, Activity, Body, Button, Data, Event, Fighter, Invulnerable, Stamina};

system! {
    pub(crate) Dash {
        query! {
            fn start(
                entity: Entity,
                now: Tick,
                fighter: View<Fighter>,
                invulnerable: Option<View<Invulnerable>>,
                intent: &mut ViewMut<Intent>,
                action: &mut ViewMut<Action>,
                body: &mut ViewMut<Body>,
                stamina: &mut ViewMut<Stamina>,
                data: Res<Data>,
                commands: &mut Commands,
                events: &mut Emit<Event>,
            ) {
                let rules = &data.rules.dash;
                let able = action.can_react(now) && stamina.points >= rules.stamina;
                if !intent.pressed(Button::Dash) || !able {
                    return;
                }
                intent.consume(Button::Dash);
                stamina.spend(rules.stamina);
                if intent.stick != Vec2::ZERO {
                    body.heading = intent.stick.angle();
                }
                action.start(Activity::Dashing { until: now + rules.ticks.into() }, now);
                let until = now + rules.invulnerable_ticks.into();
                if until > invulnerable.map_or(now, |it| it.until) {
                    commands.insert(entity, Invulnerable { until });
                }
                events.emit(Event::Dashed(fighter.seat));
            }
        }
    }

    pub(crate) Brake {
        query! {
            // Momentum would carry a dash much further than it looks, and over the edge.
            fn brake(
                now: Tick,
                stats: View<Stats>,
                action: View<Action>,
                body: &mut ViewMut<Body>,
            ) {
                if matches!(action.activity, Activity::Dashing { until } if now.next() >= until) {
                    let velocity = body.velocity.xz().clamp_length(stats.run_speed);
                    body.set_ground_velocity(velocity);
                }
            }
        }
    }
}
