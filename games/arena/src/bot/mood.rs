//! What a bot feels like doing. For want of a memory, the clock and its health seed that, so it
//! keeps to one idea until its time is up or it is hit.

use retick::prelude::*;

use crate::Health;

const MOOD_TICKS: u64 = 54;
/// Keeps the seats from changing their minds together.
const STAGGER_TICKS: u64 = 19;

#[derive(Clone, Copy)]
pub(super) struct Mood {
    pub(super) tactic: Tactic,
    /// How it answers an attack that it sees coming.
    pub(super) defence: Option<Defence>,
    /// Whether it circles to the left.
    pub(super) leftwards: bool,
    /// How far it charges a heavy attack, from 0 to 1.
    pub(super) patience: Fixed,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tactic {
    Rush,
    DashIn,
    JumpIn,
    Smash,
    Grapple,
    Shield,
    Circle,
    /// Gives a person an opening.
    Hesitate,
}

#[derive(Clone, Copy)]
pub(super) enum Defence {
    Guard,
    Dodge,
}

impl Mood {
    pub(super) fn of(seat: Seat, now: Tick, health: &Health) -> Self {
        let seat = u64::from(seat.number());
        let period = now.0.wrapping_add(seat * STAGGER_TICKS) / MOOD_TICKS;
        let mut rng = Rng::with_stream(period, u64::from(health.points) << 8 | seat).fork();
        let tactic = match rng.below(100) {
            0..18 => Tactic::Rush,
            18..26 => Tactic::DashIn,
            26..33 => Tactic::JumpIn,
            33..47 => Tactic::Smash,
            47..55 => Tactic::Grapple,
            55..69 => Tactic::Shield,
            69..89 => Tactic::Circle,
            _ => Tactic::Hesitate,
        };
        let defence = match rng.below(100) {
            0..35 => Some(Defence::Guard),
            35..55 => Some(Defence::Dodge),
            _ => None,
        };
        Self { tactic, defence, leftwards: rng.chance(Fixed::HALF), patience: rng.fraction() }
    }
}
