//! How items appear, fall, fly and vanish.

use retick::math::Capsule;
use retick::prelude::*;

use crate::blow::{Attack, Blows, Push};
use crate::game::STEP;
use crate::hitbox::{Targets, ball};
use crate::{
    Body, Cause, Config, Data, Event, Fighter, Fuse, Invulnerable, ItemId, Phase, Purpose, Seats,
};

/// With this many in the round, no more appear.
pub const MAX_ITEMS: usize = 6;

/// Something to pick up. A lit bomb also has a [`Fuse`].
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Item {
    /// What it is.
    pub kind: ItemId,
    /// What is happening to it.
    pub state: ItemState,
    /// Where its underside is. It follows a fighter who holds it.
    pub position: Vec3,
    /// In metres a second.
    pub velocity: Vec3,
    /// The swings that a weapon has left.
    pub uses: u8,
}

/// What is happening to an item.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemState {
    /// On the ground or dropping to it, harmless and free to take.
    Lying {
        /// When it vanishes.
        until: Tick,
    },
    /// In a fighter's hand.
    Held {
        /// Whose.
        by: Seat,
    },
    /// Thrown, and a danger until it lands.
    Flying {
        /// Who threw it, and cannot be hit by it.
        by: Seat,
    },
}

/// On a fighter who holds an item.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Carrying {
    /// The entity with the [`Item`].
    pub item: Entity,
    /// What it is.
    pub kind: ItemId,
}

impl Item {
    /// Where it hits, while it flies.
    pub fn hitbox(&self, data: &Data) -> Option<Capsule> {
        let radius = data.rules.items.radius;
        let flying = matches!(self.state, ItemState::Flying { .. });
        flying.then(|| ball(self.position + Vec3::Y * radius, radius))
    }

    /// Lets it drop straight down.
    pub(crate) fn let_lie(&mut self, now: Tick, data: &Data) {
        self.state = ItemState::Lying { until: now + data.rules.items.lifetime_ticks.into() };
        self.velocity = Vec3::ZERO;
    }
}

system! {
    pub(crate) Supply {
        query! {
            fn supply(
                now: Tick,
                items: Lookup<Item>,
                phase: Res<Phase>,
                config: Res<Config>,
                data: Res<Data>,
                rng: &mut ResMut<Rng>,
                commands: &mut Commands,
                events: &mut Emit<Event>,
            ) {
                let Phase::Play { since, .. } = *phase else { return };
                // The first comes after half an interval.
                let interval = u64::from(data.rules.items.interval_ticks);
                let due = now.saturating_since(since).checked_rem(interval) == Some(interval / 2);
                if due
                    && config.items
                    && items.len() < MAX_ITEMS
                    && let Some(item) = draw(now, items, &config, &data, rng)
                {
                    let entity = commands.spawn();
                    commands.insert(entity, SpawnKey::new(&(*b"item", item.kind), now));
                    commands.insert(entity, item);
                    events.emit(Event::ItemAppeared { kind: item.kind, position: item.position });
                }
            }
        }
    }

    pub(crate) Tumble {
        query! {
            fn fall(
                entity: Entity,
                now: Tick,
                item: &mut ViewMut<Item>,
                fuse: Option<View<Fuse>>,
                config: Res<Config>,
                data: Res<Data>,
                commands: &mut Commands,
            ) {
                let Some(stage) = data.get(config.stage) else { return };
                let expired = match item.state {
                    ItemState::Held { .. } => return,
                    ItemState::Lying { until } => now >= until && fuse.is_none(),
                    ItemState::Flying { .. } => false,
                };
                let motion = &data.rules.motion;
                if expired || item.position.y < -motion.ring_out_depth {
                    return commands.destroy(entity);
                }
                let mut next = **item;
                next.velocity.y -= motion.gravity * STEP;
                let moved = stage.travel(item.position, next.velocity * STEP, Fixed::ZERO, motion);
                next.position = moved.position;
                if moved.grounded {
                    next.velocity = Vec3::ZERO;
                    if let ItemState::Flying { .. } = next.state {
                        next.let_lie(now, &data);
                    }
                }
                if next != **item {
                    **item = next;
                }
            }
        }
        query! {
            fn hit(
                now: Tick,
                item: &mut ViewMut<Item>,
                fuse: Option<&mut ViewMut<Fuse>>,
                fighters: Lookup<Fighter>,
                bodies: Lookup<Body>,
                invulnerable: Lookup<Invulnerable>,
                blows: &mut ResMut<Blows>,
                data: Res<Data>,
            ) {
                let (ItemState::Flying { by }, Some(hitbox), Some(kind)) =
                    (item.state, item.hitbox(&data), data.get(item.kind))
                else {
                    return;
                };
                let targets = Targets { fighters, bodies, invulnerable };
                let struck = targets.within(hitbox).without(Seats::only(by));
                if struck.is_empty() {
                    return;
                }
                blows.deal(
                    struck,
                    Attack {
                        attacker: Some(by),
                        cause: Cause::Item(item.kind),
                        hit: kind.thrown,
                        push: Push::Along(item.velocity.xz()),
                    },
                );
                item.let_lie(now, &data);
                if let Some(fuse) = fuse {
                    fuse.until = now;
                }
            }
        }
    }
}

/// An item of a random kind, at a random point where none lies.
fn draw(
    now: Tick,
    items: Lookup<'_, Item>,
    config: &Config,
    data: &Data,
    rng: &mut Rng,
) -> Option<Item> {
    let is_clear = |point: &&Vec3| items.iter().all(|(_, item)| item.position != **point);
    let mut points = data.get(config.stage)?.item_points.iter().filter(is_clear);
    let position = *points.nth(rng.below(points.clone().count() as u32) as usize)?;

    let tickets = || {
        data.all::<ItemId>().flat_map(|entry| std::iter::repeat_n(entry, entry.1.frequency.into()))
    };
    let (kind, entry) = tickets().nth(rng.below(tickets().count() as u32) as usize)?;
    let uses = if let Purpose::Weapon { uses, .. } = entry.purpose { uses } else { 1 };
    let state = ItemState::Lying { until: now + data.rules.items.lifetime_ticks.into() };
    Some(Item { kind, state, position, velocity: Vec3::ZERO, uses })
}
