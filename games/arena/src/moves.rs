//! How any move plays out: start-up, active ticks in which its parts happen, and recovery.

use retick::prelude::*;

use crate::{Action, Activity, Body, Data, Effect, Event, Fighter, MAX_PARTS, MoveId, Seats};

/// A move in progress.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Performance {
    /// Which move.
    pub id: MoveId,
    /// What it was started as.
    pub slot: Slot,
    /// Multiplies its damage and knockback. A charge raises it above 1.
    pub power: Fixed,
    /// Whom each part has hit.
    pub(crate) struck: [Seats; MAX_PARTS],
}

/// The place of a move among a fighter's options.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Slot {
    /// A step of the light combo, counted from 0.
    Light(u8),
    /// The heavy attack.
    Heavy,
    /// The grab.
    Grab,
    /// The special.
    Special,
    /// The ultimate.
    Ultimate,
    /// The swing of a weapon.
    Weapon,
}

/// How far a move has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MovePhase {
    /// Winding up.
    Startup,
    /// Its parts happen.
    Active,
    /// Open to punishment.
    Recovery,
}

/// One part of one move.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub struct PartId {
    of: MoveId,
    index: u8,
}

impl PartId {
    /// What the part does.
    #[doc(hidden)]
    pub fn effect(self, data: &Data) -> Option<&Effect> {
        Some(&data.get(self.of)?.parts.get(usize::from(self.index))?.effect)
    }

    pub(crate) fn index(self) -> usize {
        self.index.into()
    }
}

/// A part that is happening in this tick.
pub(crate) struct LivePart<'a> {
    pub(crate) id: PartId,
    pub(crate) effect: &'a Effect,
    /// Whether this is its first tick.
    pub(crate) begins: bool,
}

impl Performance {
    pub(crate) fn new(id: MoveId, slot: Slot) -> Self {
        Self { id, slot, power: Fixed::ONE, struck: [Seats::NONE; MAX_PARTS] }
    }

    pub(crate) fn has_connected(&self) -> bool {
        self.struck.iter().any(|seats| !seats.is_empty())
    }
}

impl Action {
    /// The phase of the move that the fighter is in, and how much of it is over, from 0 to 1.
    pub fn move_progress(&self, now: Tick, data: &Data) -> Option<(MovePhase, Fixed)> {
        let (phase, age, length) = self.place_in_move(now, data)?;
        Some((phase, Fixed::ratio(age.into(), length.into())))
    }

    /// The phase of the move that the fighter is in.
    pub fn move_phase(&self, now: Tick, data: &Data) -> Option<MovePhase> {
        self.place_in_move(now, data).map(|(phase, ..)| phase)
    }

    /// The phase, the ticks spent in it, and its length.
    fn place_in_move(&self, now: Tick, data: &Data) -> Option<(MovePhase, u16, u16)> {
        let timing = data.get(self.performance()?.id)?;
        let mut age = self.age(now);
        for (phase, length) in [
            (MovePhase::Startup, timing.startup_ticks),
            (MovePhase::Active, timing.active_ticks),
            (MovePhase::Recovery, timing.recovery_ticks),
        ] {
            match age.checked_sub(length.into()) {
                Some(rest) => age = rest,
                None => return Some((phase, age as u16, length)),
            }
        }
        None
    }

    pub(crate) fn live_parts<'a>(
        &self,
        now: Tick,
        data: &'a Data,
    ) -> impl Iterator<Item = LivePart<'a>> + use<'a> {
        let (of, age, parts) = match (self.performance(), self.place_in_move(now, data)) {
            (Some(&Performance { id, .. }), Some((MovePhase::Active, age, _))) => {
                (id, age, data.get(id).map_or(&[][..], |it| &it.parts))
            }
            _ => (MoveId::default(), 0, &[][..]),
        };
        (0..MAX_PARTS as u8).zip(parts).filter_map(move |(index, part)| {
            let age = age.checked_sub(part.at)?;
            let live =
                LivePart { id: PartId { of, index }, effect: &part.effect, begins: age == 0 };
            part.ticks.is_none_or(|ticks| age < ticks).then_some(live)
        })
    }

    pub(crate) fn is_armored(&self, now: Tick, data: &Data) -> bool {
        self.performance().and_then(|it| data.get(it.id)).is_some_and(|it| it.armored)
            && self.move_phase(now, data) != Some(MovePhase::Recovery)
    }

    pub(crate) fn perform(&mut self, id: MoveId, slot: Slot, now: Tick) {
        self.start(Activity::Performing(Performance::new(id, slot)), now);
    }
}

system! {
    pub(crate) Perform {
        query! {
            fn announce(
                now: Tick,
                fighter: View<Fighter>,
                action: View<Action>,
                events: &mut Emit<Event>,
            ) {
                if let Some(&Performance { id, slot, .. }) = action.performance()
                    && action.since == now
                {
                    events.emit(Event::MoveStarted { seat: fighter.seat, id, slot });
                }
            }
        }
        query! {
            fn lunge(now: Tick, action: View<Action>, body: &mut ViewMut<Body>, data: Res<Data>) {
                for part in action.live_parts(now, &data) {
                    if let Effect::Lunge { speed, lift } = *part.effect {
                        let velocity = body.facing() * speed;
                        body.set_ground_velocity(velocity);
                        if part.begins && lift != Fixed::ZERO {
                            body.velocity.y = lift;
                        }
                    }
                }
            }
        }
    }
}
