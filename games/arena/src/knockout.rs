//! The two ways to lose a stock.

use retick::prelude::*;

use crate::fighter::take_off_stage;
use crate::{Body, Event, Fighter, Health, Respawn, Stocks, Tuning, Verdict, phase};

system! {
    pub(crate) KnockOut Parent=phase::Combat {
        query! {
            fn ring_out(body: View<Body>, health: &mut ViewMut<Health>, tuning: Res<Tuning>) {
                if has_fallen(&body, &tuning) {
                    health.points = 0;
                }
            }
        }
        query! {
            fn lose_stock(
                entity: Entity,
                now: Tick,
                fighter: View<Fighter>,
                body: View<Body>,
                health: View<Health>,
                stocks: &mut ViewMut<Stocks>,
                tuning: Res<Tuning>,
                verdict: Res<Verdict>,
                commands: &mut Commands,
                events: &mut Emit<Event>,
            ) Changed=[Health] {
                if health.points > 0 {
                    return;
                }
                // A winner who leaps off the stage for joy is still the winner.
                if *verdict == Verdict::Open {
                    stocks.left = stocks.left.saturating_sub(1);
                }
                take_off_stage(entity, commands);
                if stocks.left > 0 {
                    let at = now + tuning.round.respawn_ticks.into();
                    commands.insert(entity, Respawn { at });
                }
                let fell = has_fallen(&body, &tuning);
                let event = if fell { Event::RingOut } else { Event::KnockedOut };
                events.emit(event(fighter.seat));
            }
        }
    }
}

fn has_fallen(body: &Body, tuning: &Tuning) -> bool {
    body.position.y < -tuning.stage.ring_out_depth
}
