use retick::prelude::*;

/// What happened in a tick. Each is either about one hunter, and goes to those who see that hunter,
/// or tells no more than the scores do. So none names both a shooter's place and a victim's.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// A hunter loosed an arrow.
    Loosed {
        /// Who did.
        hunter: Entity,
    },
    /// A hunter fired the rifle.
    Fired {
        /// Who did.
        hunter: Entity,
        /// Where from.
        from: Vec2,
        /// Where scenery or its range would stop the bullet. A hit does not shorten this, since
        /// that would show where someone stands in the fog.
        to: Vec2,
    },
    /// A hunter was hit.
    Hurt {
        /// Who was.
        hunter: Entity,
        /// The health that it cost.
        damage: u8,
    },
    /// A hunter fell. Everyone hears of it.
    Felled {
        /// Whose hunter.
        seat: Seat,
        /// Who gets the point.
        by: Seat,
    },
}

impl Event {
    pub(crate) fn key(&self) -> Option<EventKey> {
        match self {
            Self::Loosed { hunter } | Self::Fired { hunter, .. } => Some(EventKey::new(hunter)),
            Self::Hurt { .. } | Self::Felled { .. } => None,
        }
    }
}
