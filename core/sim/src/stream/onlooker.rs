//! A client, as the rules of visibility know it.

use std::ops::Deref;

use retick_math::{Fixed, Vec2};
use rollback_ecs::{Entity, World};

use super::Plan;
use crate::Seat;

/// Who a view is for: the seats of one client.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Viewer {
    pub(super) seats: u64,
}

impl Viewer {
    /// The client that plays these seats. With none, it is a spectator.
    pub fn of(seats: impl IntoIterator<Item = Seat>) -> Self {
        Self { seats: seats.into_iter().fold(0, |mask, seat| mask | seat_bit(seat)) }
    }

    pub(super) fn owns(self, owner: Option<Seat>) -> bool {
        self.seats & owner.map_or(0, seat_bit) != 0
    }

    pub(super) fn sees_all(self, plan: &Plan) -> bool {
        self.seats == 0 && plan.rules.spectators_see_all
    }
}

pub(super) fn seat_bit(seat: Seat) -> u64 {
    1_u64.checked_shl(seat.number().into()).unwrap_or(0)
}

/// An entity through which its owner sees.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Eye {
    pub(super) entity: Entity,
    pub(super) position: Vec2,
    pub(super) radius: Fixed,
}

impl Eye {
    #[inline]
    pub(super) fn sees(&self, point: Vec2) -> bool {
        (point - self.position).is_within(self.radius)
    }
}

/// The client that a [`visible_if`](super::Streaming::visible_if) rule is asked about.
#[derive(Clone, Copy)]
pub struct Onlooker<'a> {
    pub(super) plan: &'a Plan,
    pub(super) world: &'a World,
    pub(super) viewer: Viewer,
    pub(super) eyes: &'a [Eye],
}

impl<'a> Onlooker<'a> {
    /// The relay's whole world.
    pub fn world(&self) -> &'a World {
        self.world
    }

    /// Whether it plays this seat.
    pub fn has_seat(&self, seat: Seat) -> bool {
        self.viewer.owns(Some(seat))
    }

    /// Whether it plays no seat.
    pub fn is_spectator(&self) -> bool {
        self.viewer.seats == 0
    }

    /// Its entities that have a [`sight`](super::Streaming::sight), with their positions.
    pub fn eyes(&self) -> impl Iterator<Item = (Entity, Vec2)> + 'a {
        self.eyes.iter().map(|eye| (eye.entity, eye.position))
    }

    /// Whether the distance rule would show it a thing at this point.
    pub fn is_in_sight(&self, point: Vec2) -> bool {
        self.eyes.iter().any(|eye| eye.sees(point))
            || self.viewer.sees_all(self.plan)
            || !self.plan.rules.position.is_given()
    }

    pub(super) fn passes_conditions(&self, entity: Entity) -> bool {
        self.viewer.sees_all(self.plan)
            || self.plan.rules.conditions.iter().all(|is_visible| is_visible(entity, self))
    }
}

/// The client that an [`events`](super::Streaming::events) rule is asked about.
pub struct Audience<'a> {
    pub(super) onlooker: Onlooker<'a>,
    pub(super) sees: &'a dyn Fn(Entity) -> bool,
}

impl Audience<'_> {
    /// Whether the entity is visible to it, or was until it was despawned in this tick.
    pub fn sees(&self, entity: Entity) -> bool {
        (self.sees)(entity)
    }
}

impl<'a> Deref for Audience<'a> {
    type Target = Onlooker<'a>;

    fn deref(&self) -> &Onlooker<'a> {
        &self.onlooker
    }
}
