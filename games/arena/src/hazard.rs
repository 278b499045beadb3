//! The stage's own dangers. Each rests, warns and acts by the clock.

use retick::math::Capsule;
use retick::prelude::*;

use crate::blow::{Attack, Blows, Push};
use crate::game::{STEP, progress};
use crate::hitbox::{Targets, ball};
use crate::{
    Body, Cause, Config, Danger, Data, Event, Fighter, HazardKind, Invulnerable, Phase, Seats,
    Stage, StageId,
};

/// One of the stage's hazards. Its entity lasts for the round.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hazard {
    /// The stage.
    pub stage: StageId,
    /// Its place in [`Stage::hazards`].
    pub index: u8,
    /// What it is doing.
    pub state: HazardState,
    /// Since when.
    pub since: Tick,
    /// The first tick of the next state.
    pub until: Tick,
    /// Its place on the ground: where a meteor comes down, or a roller is.
    pub position: Vec3,
    /// Whom this turn has hit.
    struck: Seats,
}

/// What a hazard is doing.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub enum HazardState {
    /// Nothing.
    Idle,
    /// Showing where it will act.
    Warning,
    /// Acting.
    Active,
}

impl Hazard {
    /// Its look and numbers.
    pub fn kind<'a>(&self, data: &'a Data) -> Option<&'a HazardKind> {
        data.get(self.stage)?.hazards.get(usize::from(self.index))
    }

    /// How much of its state is over, from 0 to 1.
    pub fn progress(&self, now: Tick) -> Fixed {
        progress(self.since, self.until, now)
    }

    /// Where it hits, while it does. Wind hits nobody.
    pub fn hitbox(&self, data: &Data) -> Option<Capsule> {
        let kind = self.kind(data).filter(|_| self.state == HazardState::Active)?;
        let above = |height| self.position + Vec3::Y * height;
        match kind.danger {
            Danger::Geyser { height, .. } => {
                let top = (height - kind.radius).max(Fixed::ZERO);
                Some(Capsule::new(self.position, above(top), kind.radius))
            }
            Danger::Roller { .. } => Some(ball(above(kind.radius), kind.radius)),
            Danger::Meteor { .. } => Some(ball(self.position, kind.radius)),
            Danger::Gust { .. } => None,
        }
    }

    fn enter(&mut self, state: HazardState, ticks: u16, now: Tick) {
        *self = Self { state, since: now, until: now + ticks.into(), struck: Seats::NONE, ..*self };
    }
}

pub(crate) fn place(world: &mut World, stage: StageId, data: &Data, play_starts: Tick) {
    let since = world.tick();
    for (index, kind) in (0..=u8::MAX).zip(data.get(stage).iter().flat_map(|it| &it.hazards)) {
        let (state, until) = (HazardState::Idle, play_starts + kind.first_ticks.into());
        let (position, struck) = (kind.position, Seats::NONE);
        let entity = world.spawn();
        world.set(entity, &SpawnKey::new(&(*b"hazard", index), since));
        world.set(entity, &Hazard { stage, index, state, since, until, position, struck });
    }
}

system! {
    pub(crate) Menace {
        query! {
            fn cycle(
                now: Tick,
                hazard: &mut ViewMut<Hazard>,
                phase: Res<Phase>,
                config: Res<Config>,
                data: Res<Data>,
                rng: &mut ResMut<Rng>,
                events: &mut Emit<Event>,
            ) {
                let (Some(kind), Some(stage)) = (hazard.kind(&data), data.get(config.stage)) else {
                    return;
                };
                let index = hazard.index;
                match hazard.state {
                    _ if now < hazard.until => {}
                    HazardState::Idle if !phase.is_play() => {}
                    HazardState::Idle => {
                        hazard.enter(HazardState::Warning, kind.warning_ticks, now);
                        hazard.position = next_position(kind, stage, rng);
                        events.emit(Event::HazardWarned { index, position: hazard.position });
                    }
                    HazardState::Warning => {
                        hazard.enter(HazardState::Active, kind.active_ticks, now);
                        events.emit(Event::HazardStruck { index, position: hazard.position });
                    }
                    HazardState::Active => hazard.enter(HazardState::Idle, kind.idle_ticks, now),
                }
                if let (HazardState::Active, Danger::Roller { to, .. }) =
                    (hazard.state, &kind.danger)
                {
                    hazard.position = kind.position.lerp(*to, hazard.progress(now));
                }
            }
        }
        query! {
            fn blow(body: &mut ViewMut<Body>, hazards: Lookup<Hazard>, data: Res<Data>) {
                for (_, hazard) in hazards.iter().filter(|(_, it)| it.state == HazardState::Active)
                {
                    if let Some(kind) = hazard.kind(&data)
                        && let Danger::Gust { wind } = kind.danger
                        && (body.position - hazard.position).xz().is_within(kind.radius)
                    {
                        body.position += (wind * STEP).at_height(Fixed::ZERO);
                    }
                }
            }
        }
    }

    pub(crate) Harm {
        query! {
            fn harm(
                hazard: &mut ViewMut<Hazard>,
                fighters: Lookup<Fighter>,
                bodies: Lookup<Body>,
                invulnerable: Lookup<Invulnerable>,
                blows: &mut ResMut<Blows>,
                data: Res<Data>,
            ) {
                let (Some(hitbox), Some(kind)) = (hazard.hitbox(&data), hazard.kind(&data)) else {
                    return;
                };
                let (Danger::Geyser { hit, .. }
                | Danger::Roller { hit, .. }
                | Danger::Meteor { hit, .. }) = kind.danger
                else {
                    return;
                };
                let targets = Targets { fighters, bodies, invulnerable };
                let struck = targets.within(hitbox).without(hazard.struck);
                if !struck.is_empty() {
                    hazard.struck = hazard.struck.and(struck);
                    let cause = Cause::Hazard(hazard.index);
                    let push = Push::From(hazard.position.xz());
                    blows.deal(struck, Attack { attacker: None, cause, hit, push });
                }
            }
        }
    }
}

fn next_position(kind: &HazardKind, stage: &Stage, rng: &mut Rng) -> Vec3 {
    let Danger::Meteor { scatter, .. } = kind.danger else { return kind.position };
    // The square root spreads the places evenly over the disc.
    let offset = Vec2::from_angle(rng.angle()) * (scatter * rng.fraction().sqrt());
    let place = kind.position.xz() + offset;
    place.at_height(stage.ground_under(place.at_height(Fixed::MAX)).unwrap_or(kind.position.y))
}
