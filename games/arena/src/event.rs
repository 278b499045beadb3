use retick::prelude::*;

use crate::{Cause, ItemId, MoveId, PartId, Seats, Slot};

/// What the presentation may want to show. A correction can change an event's position, damage or
/// credit and leave it the same event.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// The countdown reached this many seconds.
    Countdown(u8),
    /// Play began.
    Started,
    /// A fighter came onto the stage.
    Entered(Seat),
    /// A fighter jumped.
    Jumped(Seat),
    /// A fighter came down on a platform.
    Landed(Seat),
    /// A fighter dashed.
    Dashed(Seat),
    /// A fighter began to charge its heavy attack.
    Charging(Seat),
    /// That charge became full.
    Charged(Seat),
    /// A fighter began a move.
    MoveStarted {
        /// Who.
        seat: Seat,
        /// Which move.
        id: MoveId,
        /// As what.
        slot: Slot,
    },
    /// A part of a move fired its projectiles.
    Fired {
        /// Whose.
        seat: Seat,
        /// Which part.
        part: PartId,
    },
    /// A part of a move covered the ground.
    Covered {
        /// Whose.
        seat: Seat,
        /// Which part.
        part: PartId,
    },
    /// A blow landed.
    Hit {
        /// Who dealt it, unless the stage did.
        attacker: Option<Seat>,
        /// Who took it.
        target: Seat,
        /// With what.
        cause: Cause,
        /// The health that it takes.
        damage: u16,
        /// Where.
        position: Vec3,
    },
    /// A guard stopped a blow.
    Blocked {
        /// Who dealt it.
        attacker: Option<Seat>,
        /// Who guarded.
        target: Seat,
        /// Where.
        position: Vec3,
    },
    /// A guard ran out of stamina.
    GuardBroken(Seat),
    /// One fighter seized another. The throw is a [`Hit`](Self::Hit) with [`Cause::Throw`].
    Grabbed {
        /// Who holds.
        attacker: Seat,
        /// Who is held.
        target: Seat,
    },
    /// This fighter's grab was cancelled by another.
    Clashed(Seat),
    /// A fighter's meter became full.
    MeterFilled(Seat),
    /// An item appeared.
    ItemAppeared {
        /// Which kind.
        kind: ItemId,
        /// Where.
        position: Vec3,
    },
    /// A fighter picked an item up.
    PickedUp(Seat, ItemId),
    /// This fighter and another reached for an item from equally far, and neither got it.
    Fumbled(Seat),
    /// A fighter ate, swung or lit an item.
    ItemUsed(Seat, ItemId),
    /// A fighter threw an item.
    ItemThrown(Seat, ItemId),
    /// A fighter let go of an item.
    ItemDropped(Seat, ItemId),
    /// A fighter regained health.
    Healed {
        /// Who.
        seat: Seat,
        /// How much.
        points: u16,
    },
    /// A bomb went off.
    Exploded {
        /// Who lit it or threw it last.
        by: Seat,
        /// Where.
        position: Vec3,
        /// The size of the blast.
        radius: Fixed,
    },
    /// A hazard began to warn.
    HazardWarned {
        /// Its place among the stage's hazards.
        index: u8,
        /// Where.
        position: Vec3,
    },
    /// A hazard began to act.
    HazardStruck {
        /// Its place among the stage's hazards.
        index: u8,
        /// Where.
        position: Vec3,
    },
    /// A fighter lost a life.
    KnockedOut {
        /// Who.
        seat: Seat,
        /// Who scores for it.
        by: Seats,
        /// Whether it fell, rather than ran out of health.
        ring_out: bool,
        /// Where.
        position: Vec3,
    },
    /// The round was decided. This is never shown on a prediction.
    Decided {
        /// Nobody in a tie.
        winner: Option<Seat>,
    },
}

impl Event {
    /// Events with no key hold nothing that a correction would change a little.
    pub(crate) fn key(&self) -> Option<EventKey> {
        Some(match *self {
            Self::Hit { attacker, target, cause, .. } => EventKey::new(&(attacker, target, cause)),
            Self::Blocked { attacker, target, .. } => EventKey::new(&(attacker, target)),
            Self::ItemAppeared { kind, .. } => EventKey::new(&kind),
            Self::Healed { seat, .. }
            | Self::Exploded { by: seat, .. }
            | Self::KnockedOut { seat, .. } => EventKey::new(&seat),
            Self::HazardWarned { index, .. } | Self::HazardStruck { index, .. } => {
                EventKey::new(&index)
            }
            _ => return None,
        })
    }
}
