//! The two ways to lose a life: running out of health, and falling off the stage.

use retick::prelude::*;

use crate::fighter::{in_seat, take_off_stage};
use crate::score::LastAttackers;
use crate::{
    Body, Config, Data, Event, Fighter, Health, Phase, Respawn, Rule, Score, Seats, Stocks,
};

system! {
    pub(crate) KnockOut {
        query! {
            fn knock_out(
                entity: Entity,
                now: Tick,
                fighter: View<Fighter>,
                body: View<Body>,
                attackers: View<LastAttackers>,
                health: &mut ViewMut<Health>,
                stocks: &mut ViewMut<Stocks>,
                fighters: Lookup<Fighter>,
                scores: &mut LookupMut<Score>,
                phase: Res<Phase>,
                config: Res<Config>,
                data: Res<Data>,
                commands: &mut Commands,
                events: &mut Emit<Event>,
            ) {
                let ring_out = body.position.y < -data.rules.motion.ring_out_depth;
                if health.points > 0 && !ring_out {
                    return;
                }
                health.points = 0;
                // A winner who leaps off the stage for joy is still the winner.
                let by = if phase.is_play() { attackers.credited(now) } else { Seats::NONE };
                if phase.is_play() {
                    if let Some(score) = scores.get_mut(entity) {
                        score.count_fall(by);
                    }
                    for rival in by.iter().filter_map(|seat| in_seat(fighters, seat)) {
                        if let Some(score) = scores.get_mut(rival) {
                            score.count_knockout();
                        }
                    }
                    if config.rule == Rule::Stock {
                        stocks.left = stocks.left.saturating_sub(1);
                        stocks.out_at = (stocks.left == 0).then_some(now);
                    }
                }
                take_off_stage(entity, commands);
                commands.insert(entity, LastAttackers::default());
                if stocks.left > 0 {
                    let at = now + data.rules.round.respawn_ticks.into();
                    commands.insert(entity, Respawn { at });
                }
                let (seat, position) = (fighter.seat, body.position);
                events.emit(Event::KnockedOut { seat, by, ring_out, position });
            }
        }
    }
}
