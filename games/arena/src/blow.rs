//! What being hit does.
//!
//! Moves, projectiles, items and hazards only note their blows. All are then settled together, from
//! the state before any of them. So both blows of a trade land, and their order never matters.

use retick::prelude::*;

use crate::fighter::in_seat;
use crate::loadout::{Stats, scale};
use crate::{
    Action, Activity, Body, Data, Event, Fighter, Health, Hit, ItemId, Phase, Seats, Slot, Stamina,
};

/// What dealt a blow.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cause {
    /// A move, or a projectile that it fired.
    Move(Slot),
    /// The throw after a grab.
    Throw,
    /// A thrown item.
    Item(ItemId),
    /// A bomb.
    Blast,
    /// The hazard with this place among the stage's hazards.
    Hazard(u8),
}

/// Which way a blow sends its target.
#[derive(State, Clone, Copy, Debug, PartialEq)]
pub(crate) enum Push {
    Along(Vec2),
    From(Vec2),
}

/// What a mechanic deals to the fighters that it touches.
#[derive(Clone, Copy)]
pub(crate) struct Attack {
    pub(crate) attacker: Option<Seat>,
    pub(crate) cause: Cause,
    pub(crate) hit: Hit,
    pub(crate) push: Push,
}

/// An attack on one fighter.
#[derive(State, Clone, Copy, Debug, PartialEq)]
pub(crate) struct Blow {
    attacker: Option<Seat>,
    target: Seat,
    pub(crate) cause: Cause,
    pub(crate) hit: Hit,
    push: Push,
    blocked: bool,
}

impl Blow {
    /// The attacker, unless it hurt itself.
    pub(crate) fn rival(&self) -> Option<Seat> {
        self.attacker.filter(|attacker| *attacker != self.target)
    }

    fn direction(&self, target: &Body) -> Vec2 {
        let way = match self.push {
            Push::Along(way) => way,
            Push::From(origin) => target.position.xz() - origin,
        };
        way.try_normalize().unwrap_or_else(|| -target.facing())
    }
}

/// The blows of this tick: at most one for each hitbox and fighter. It is empty between ticks.
#[derive(Resource, Clone, Debug, Default, PartialEq)]
pub(crate) struct Blows(Vec<Blow>);

impl Blows {
    pub(crate) fn deal(&mut self, targets: Seats, attack: Attack) {
        let Attack { attacker, cause, hit, push } = attack;
        let blow = |target| Blow { attacker, target, cause, hit, push, blocked: false };
        self.0.extend(targets.iter().map(blow));
    }

    /// The blows that got through to `seat`.
    pub(crate) fn taken_by(&self, seat: Seat) -> impl Iterator<Item = &Blow> + Clone {
        self.aimed_at(seat).filter(|blow| !blow.blocked)
    }

    /// The blows of `seat` that got through to a rival.
    pub(crate) fn dealt_by(&self, seat: Seat) -> impl Iterator<Item = &Blow> {
        self.0.iter().filter(move |blow| blow.rival() == Some(seat) && !blow.blocked)
    }

    /// The blows at `seat`, blocked or not.
    pub(crate) fn aimed_at(&self, seat: Seat) -> impl Iterator<Item = &Blow> + Clone {
        self.0.iter().filter(move |blow| blow.target == seat)
    }
}

impl Hit {
    pub(crate) fn times(self, power: Fixed) -> Self {
        let (knockback, growth) = (self.knockback * power, self.growth * power);
        Self { damage: scale(self.damage, power), knockback, growth, ..self }
    }
}

system! {
    pub(crate) Settle {
        query! {
            fn weigh(
                fighters: Lookup<Fighter>,
                stats: Lookup<Stats>,
                actions: Lookup<Action>,
                blows: &mut ResMut<Blows>,
                phase: Res<Phase>,
            ) {
                // Looking first keeps a tick without blows from counting as a write.
                if blows.0.is_empty() {
                    return;
                }
                blows.0.retain(|_| phase.is_play());
                for blow in &mut blows.0 {
                    let attacker =
                        blow.attacker.and_then(|seat| stats.get(in_seat(fighters, seat)?));
                    let factor = attacker.map_or(Fixed::ONE, |stats| stats.damage_factor);
                    blow.hit.damage = scale(blow.hit.damage, factor);
                    let target = in_seat(fighters, blow.target).and_then(|it| actions.get(it));
                    blow.blocked = target.is_some_and(Action::is_guarding)
                        && !matches!(blow.cause, Cause::Hazard(_));
                }
            }
        }
        query! {
            fn hurt(
                fighter: View<Fighter>,
                body: View<Body>,
                health: &mut ViewMut<Health>,
                stamina: &mut ViewMut<Stamina>,
                blows: Res<Blows>,
                data: Res<Data>,
                events: &mut Emit<Event>,
            ) {
                for blow in blows.aimed_at(fighter.seat) {
                    let Blow { attacker, target, cause, hit: Hit { damage, .. }, .. } = *blow;
                    let side = blow.direction(&body) * body.radius;
                    let position = body.middle() - side.at_height(Fixed::ZERO);
                    if blow.blocked {
                        stamina.spend(Fixed::from(damage) * data.rules.guard.cost_per_damage);
                        events.emit(Event::Blocked { attacker, target, position });
                    } else {
                        health.points = health.points.saturating_sub(damage);
                        events.emit(Event::Hit { attacker, target, cause, damage, position });
                    }
                }
            }
        }
        query! {
            fn knock_back(
                now: Tick,
                fighter: View<Fighter>,
                stats: View<Stats>,
                health: View<Health>,
                body: &mut ViewMut<Body>,
                action: &mut ViewMut<Action>,
                blows: Res<Blows>,
                data: Res<Data>,
            ) {
                let force = |blows| Force::of(blows, body, &health, &stats);
                let aimed = || blows.aimed_at(fighter.seat);
                let Some(blocked) = aimed().map(|blow| blow.blocked).min() else { return };
                let Force { velocity, stun_ticks } =
                    force(aimed().filter(|it| it.blocked == blocked));
                if blocked {
                    let leak = data.rules.guard.leak;
                    body.set_ground_velocity(velocity.xz() * leak);
                    let until = now.next() + scale(stun_ticks, leak).into();
                    action.activity = Activity::Guarding { until };
                } else if !action.is_armored(now, &data) {
                    body.velocity = velocity;
                    // Whoever is knocked off the stage has its jumps to come back with.
                    body.air_jumps = 0;
                    action.start(Activity::Stunned { until: now.next() + stun_ticks.into() }, now);
                }
            }
        }
    }

    pub(crate) Forget {
        query! {
            fn forget(blows: &mut ResMut<Blows>) {
                if !blows.0.is_empty() {
                    blows.0.clear();
                }
            }
        }
    }
}

/// What several blows do together.
struct Force {
    velocity: Vec3,
    stun_ticks: u16,
}

impl Force {
    /// Their pushes add up, but to no more than the strongest. The highest lift and stun count.
    fn of<'a>(
        blows: impl Iterator<Item = &'a Blow>,
        body: &Body,
        health: &Health,
        stats: &Stats,
    ) -> Self {
        let lacking = Fixed::ONE - health.fraction();
        let (mut push, mut strongest, mut lift) = (Vec2::ZERO, Fixed::ZERO, Fixed::ZERO);
        let mut stun_ticks = 0;
        for blow in blows {
            let speed = (blow.hit.knockback + blow.hit.growth * lacking) / stats.weight;
            push += blow.direction(body) * speed;
            strongest = strongest.max(speed.abs());
            lift = lift.max(blow.hit.lift);
            stun_ticks = stun_ticks.max(blow.hit.stun_ticks);
        }
        Self { velocity: push.clamp_length(strongest).at_height(lift), stun_ticks }
    }
}
