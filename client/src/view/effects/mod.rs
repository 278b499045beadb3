//! Sparks and shaking for the game's events. An event arrives once, as soon as it is predicted, and
//! its effect goes if a correction cancels it.

mod particle;
mod recipe;

use std::collections::VecDeque;

use bevy::prelude::*;
pub(super) use particle::Shape;
use retick::{Seat, Tick};
use retick_arena::{Arena, Event, Fighter};
use retick_bridge::{EventCancelled, EventId, GameEvent, Sim, Vanished};

use self::recipe::Recipe;
use super::canvas::Canvas;
use super::{Draw, Fight};

/// With more than these, the oldest are left out.
const MAX_HAPPENINGS: usize = 48;
const MAX_PARTICLES: usize = 160;
/// No effect lasts longer.
const LIFETIME_SECONDS: f32 = 1.0;
/// A rival's event is learnt late. Its effect then skips no more than this, so that it is seen.
const MAX_SKIPPED_TICKS: u64 = 5;
const SHAKE_SECONDS: f32 = 0.3;
const MAX_SHAKE_METRES: f32 = 0.3;

/// The events whose effects are showing, the oldest first.
#[derive(Resource, Default)]
pub(super) struct Happenings(VecDeque<Happening>);

struct Happening {
    id: EventId,
    event: Event,
    born: Tick,
    recipe: Recipe,
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Happenings>()
        .add_systems(Update, (listen.in_set(Draw::Listen), draw.in_set(Draw::Match)));
}

impl Happenings {
    pub(super) fn shake_metres(&self, fight: &Fight) -> f32 {
        let left = |it: &Happening| 1.0 - fight.seconds_since(it.born) / SHAKE_SECONDS;
        let shakes = self.0.iter().map(|it| it.recipe.shake_metres * left(it).clamp(0.0, 1.0));
        shakes.sum::<f32>().min(MAX_SHAKE_METRES)
    }

    /// Where fighters have just been knocked out.
    pub(super) fn knockouts(&self) -> impl Iterator<Item = Vec3> {
        let knockouts = self.0.iter().filter(|it| matches!(it.event, Event::KnockedOut { .. }));
        knockouts.map(|it| it.recipe.at)
    }

    /// When this fighter ran out of health, if it just has.
    pub(super) fn felled(&self, fighter: Seat) -> Option<Tick> {
        self.latest(|event| {
            matches!(event, Event::KnockedOut { seat, ring_out: false, .. } if seat == fighter)
        })
    }

    /// When this fighter was hit, if it just was.
    pub(super) fn hit(&self, fighter: Seat) -> Option<Tick> {
        self.latest(|event| matches!(event, Event::Hit { target, .. } if target == fighter))
    }

    fn latest(&self, matches: impl Fn(Event) -> bool) -> Option<Tick> {
        self.0.iter().rfind(|it| matches(it.event)).map(|it| it.born)
    }
}

fn listen(
    fight: Option<Fight>,
    mut events: MessageReader<GameEvent<Arena>>,
    mut cancelled: MessageReader<EventCancelled<Arena>>,
    fighters: Query<(&Sim<Fighter>, &Transform), Without<Vanished>>,
    mut happenings: ResMut<Happenings>,
) {
    let Some(fight) = fight else {
        events.clear();
        cancelled.clear();
        return happenings.0.clear();
    };
    let is_recent = |tick| fight.seconds_since(tick).abs() < LIFETIME_SECONDS;
    let feet = |seat| fighters.iter().find(|(it, _)| it.seat == seat).map(|(_, at)| at.translation);
    let earliest = Tick(fight.timeline.tick.0.saturating_sub(MAX_SKIPPED_TICKS));
    for &GameEvent { id, tick, event, .. } in events.read().filter(|it| is_recent(it.tick)) {
        if let Some(recipe) = Recipe::of(event, &fight, feet) {
            if happenings.0.len() == MAX_HAPPENINGS {
                happenings.0.pop_front();
            }
            happenings.0.push_back(Happening { id, event, born: tick.max(earliest), recipe });
        }
    }
    for wrong in cancelled.read() {
        happenings.0.retain(|it| it.id != wrong.id);
    }
    happenings.0.retain(|it| is_recent(it.born));
}

fn draw(fight: Fight, happenings: Res<Happenings>, mut canvas: ResMut<Canvas>) {
    let mut room = MAX_PARTICLES;
    for Happening { born, recipe, .. } in happenings.0.iter().rev() {
        let age = fight.seconds_since(*born);
        for spray in recipe.sprays.iter().filter(|it| (0.0..it.seconds).contains(&age)) {
            let share = age / spray.seconds;
            for particle in spray.particles(recipe.at, born.0 as u32).take(room) {
                spray.shape.stamp(&mut canvas).tinted(particle.place(share), spray.tint(share));
                room -= 1;
            }
        }
    }
}
