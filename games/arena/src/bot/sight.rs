//! What a bot knows: its own fighter, and the rival that it has its eye on.

use retick::prelude::*;

use super::mood::Mood;
use crate::intent::Intent;
use crate::{Action, Body, Character, Config, Data, Fighter, Invulnerable, Stage, Stamina};

/// How long something must have gone on before a bot answers it. Light attacks are quicker.
pub(super) const REACTION_TICKS: u64 = 14;

pub(super) struct Sight<'a> {
    pub(super) world: &'a World,
    pub(super) data: &'a Data,
    pub(super) stage: &'a Stage,
    pub(super) now: Tick,
    pub(super) seat: Seat,
    pub(super) character: &'a Character,
    pub(super) body: &'a Body,
    pub(super) action: &'a Action,
    /// From the latest of its controls to take effect.
    pub(super) stick: Vec2,
    pub(super) aim: Option<Fixed>,
    pub(super) mood: Mood,
    pub(super) rival: Option<Rival<'a>>,
    entity: Entity,
}

#[derive(Clone, Copy)]
pub(super) struct Rival<'a> {
    pub(super) body: &'a Body,
    pub(super) action: &'a Action,
    /// The way to it, on the ground.
    pub(super) gap: Vec2,
    /// Whether it cannot be hit for a while.
    pub(super) protected: bool,
}

impl<'a> Sight<'a> {
    /// `None` while the seat has no fighter on the stage.
    pub(super) fn of(world: &'a World, seat: Seat) -> Option<Self> {
        let (data, now) = (world.resource::<Data>()?, world.tick());
        let (entity, fighter) =
            world.storage::<Fighter>().iter().find(|(_, it)| it.seat == seat)?;
        let body = world.get::<Body>(entity)?;
        // Unlike the inputs, this is also in a streamed client's world.
        let intent = world.get::<Intent>(entity)?;
        Some(Self {
            world,
            data,
            stage: data.get(world.resource::<Config>()?.stage)?,
            now,
            seat,
            character: data.get(fighter.loadout.character)?,
            body,
            action: world.get(entity)?,
            stick: intent.stick,
            aim: intent.aim,
            mood: Mood::of(seat, now, world.get(entity)?),
            rival: nearest_rival(world, entity, body),
            entity,
        })
    }

    /// A component of its own fighter.
    pub(super) fn own<T: Component>(&self) -> Option<&'a T> {
        self.world.get(self.entity)
    }

    pub(super) fn here(&self) -> Vec2 {
        self.body.position.xz()
    }

    pub(super) fn has_noticed(&self, since: Tick) -> bool {
        self.now.saturating_since(since) >= REACTION_TICKS
    }

    pub(super) fn has_stamina(&self, points: Fixed) -> bool {
        self.own::<Stamina>().is_some_and(|stamina| stamina.points >= points)
    }

    /// From the ground. It keeps its jumps in the air for coming back.
    pub(super) fn can_jump(&self) -> bool {
        self.body.grounded && self.action.is_free()
    }

    pub(super) fn can_dash(&self) -> bool {
        self.has_stamina(self.data.rules.dash.stamina)
    }
}

/// Prefers those who can be hit.
fn nearest_rival<'a>(world: &'a World, own: Entity, from: &Body) -> Option<Rival<'a>> {
    let soon = world.tick() + REACTION_TICKS;
    let others = world.storage::<Body>().iter().filter(|(entity, _)| *entity != own);
    let rivals = others.filter_map(|(entity, body)| {
        Some(Rival {
            body,
            action: world.get(entity)?,
            gap: (body.position - from.position).xz(),
            protected: world.get::<Invulnerable>(entity).is_some_and(|it| it.until > soon),
        })
    });
    rivals.min_by_key(|rival| (rival.protected, rival.gap.length_squared()))
}
