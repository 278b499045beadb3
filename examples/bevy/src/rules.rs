//! The snowball fight's systems. Distances are in metres, and speeds in metres per tick.

use retick::prelude::*;

use crate::game::{
    Controls, Event, FIELD, Player, Position, Scores, Snowball, Velocity, WINNING_SCORE,
};

const WALKING_SPEED: Fixed = Fixed::ratio(1, 12);
const FLYING_SPEED: Fixed = Fixed::ratio(1, 8);
const CURVE: Fixed = Fixed::ratio(1, 1000);
const REACH: Fixed = Fixed::ratio(3, 5);
const FLIGHT_TICKS: u64 = 70;

system! {
    pub(crate) Walk {
        query! {
            fn walk(
                player: View<Player>,
                position: &mut ViewMut<Position>,
                inputs: Res<Inputs<Controls>>,
            ) {
                let Controls { x, y, .. } = inputs.get(player.0);
                if let Some(direction) = Vec2::from_ints(x.into(), y.into()).try_normalize() {
                    position.0 = (position.0 + direction * WALKING_SPEED).max(-FIELD).min(FIELD);
                }
            }
        }
    }

    pub(crate) Throw {
        query! {
            fn throw(
                entity: Entity,
                now: Tick,
                player: View<Player>,
                position: View<Position>,
                players: Lookup<Player>,
                positions: Lookup<Position>,
                inputs: Res<Inputs<Controls>>,
                commands: &mut Commands,
            ) {
                let (thrower, from) = (player.0, position.0);
                if !inputs.get(thrower).throw {
                    return;
                }
                let nearest = positions
                    .iter()
                    .filter(|(other, _)| *other != entity && players.contains(*other))
                    .min_by_key(|(_, there)| there.0.distance(from));
                let Some((target, there)) = nearest else { return };

                let snowball = commands.spawn();
                commands.insert(snowball, SpawnKey::new(&thrower, now));
                commands.insert(snowball, Snowball { thrower, target, melts: now + FLIGHT_TICKS });
                commands.insert(snowball, Position(from));
                commands.insert(snowball, Velocity((there.0 - from).with_length(FLYING_SPEED)));
            }
        }
    }

    pub(crate) Fly {
        query! {
            fn fly(
                entity: Entity,
                now: Tick,
                snowball: View<Snowball>,
                velocity: &mut ViewMut<Velocity>,
                positions: &mut LookupMut<Position>,
                scores: &mut ResMut<Scores>,
                commands: &mut Commands,
                events: &mut Emit<Event>,
            ) {
                let Snowball { thrower, target, melts } = *snowball;
                let Some(&Position(goal)) = positions.get(target) else { return };
                let Some(Position(at)) = positions.get_mut(entity) else { return };
                velocity.0 = velocity.0.move_towards((goal - *at).with_length(FLYING_SPEED), CURVE);
                *at += velocity.0;

                let hits = at.distance(goal) < REACH;
                if hits {
                    events.emit(Event::Hit { thrower, target, at: *at });
                }
                if hits && !scores.0.contains(&WINNING_SCORE) {
                    scores.0[thrower.index()] += 1;
                    if scores.0[thrower.index()] == WINNING_SCORE {
                        events.emit(Event::Won(thrower));
                    }
                }
                if hits || now >= melts {
                    commands.destroy(entity);
                }
            }
        }
    }
}
