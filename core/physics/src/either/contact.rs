use retick::prelude::*;

use super::Vector;

/// Two colliders that touch, or a sensor and what overlaps it.
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// The entities that hold the colliders.
    pub colliders: [Entity; 2],
    /// Whether either is a sensor. Then the point, the normal and the impulse are zero.
    pub sensor: bool,
    /// Where they touch.
    pub point: Vector,
    /// The direction from the first to the second.
    pub normal: Vector,
    /// How hard they pushed on each other in the step.
    pub impulse: f32,
}

/// A change in what touches what.
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ContactEvent {
    /// They did not touch before.
    Began(Contact),
    /// They have parted, or one of them is gone. This is how they last touched.
    Ended(Contact),
}

impl Contact {
    /// The same contact with `collider` first, if it is one of the two.
    pub fn seen_from(self, collider: Entity) -> Option<Self> {
        match self.colliders {
            [first, _] if first == collider => Some(self),
            [first, second] if second == collider => {
                Some(Self { colliders: [second, first], normal: -self.normal, ..self })
            }
            _ => None,
        }
    }

    /// What `collider` touches, if it is one of the two.
    pub fn other(self, collider: Entity) -> Option<Entity> {
        self.seen_from(collider).map(|contact| contact.colliders[1])
    }
}

impl ContactEvent {
    /// The contact that began or ended.
    pub fn contact(self) -> Contact {
        let (Self::Began(contact) | Self::Ended(contact)) = self;
        contact
    }

    /// For [`Game::event_key`], so that a bump which a correction moves a little is still one bump.
    pub fn key(self) -> EventKey {
        EventKey::new(&(matches!(self, Self::Began(_)), self.contact().colliders))
    }
}
