//! Every number that balances the game. Lengths are in metres and speeds in metres a second.

use retick::prelude::*;

/// The numbers of the rules. Systems and the client read them as a resource.
#[derive(Resource, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tuning {
    /// The stage.
    pub stage: StageTuning,
    /// Bodies and how they move.
    pub fighter: FighterTuning,
    /// The light attack.
    pub attack: AttackTuning,
    /// Health pickups.
    pub pickup: PickupTuning,
    /// The pauses in a round.
    pub round: RoundTuning,
}

/// The stage.
#[derive(State, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StageTuning {
    /// A fighter whose middle is further out than this falls.
    pub radius: Fixed,
    /// How far from the middle fighters enter.
    pub entry_radius: Fixed,
    /// How far below the stage a fall becomes a ring-out.
    pub ring_out_depth: Fixed,
    /// Downward acceleration.
    pub gravity: Fixed,
}

/// Bodies and how they move.
#[derive(State, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FighterTuning {
    /// Full health.
    pub health: u16,
    /// Half the width of a body.
    pub radius: Fixed,
    /// From the feet to the top of the head.
    pub height: Fixed,
    /// Top speed under a fighter's own power.
    pub run_speed: Fixed,
    /// Acceleration on the ground.
    pub grip: Fixed,
    /// Acceleration in the air, and braking while stunned.
    pub drift: Fixed,
    /// Radians a second.
    pub turn_speed: Fixed,
    /// Upward speed at the start of a jump.
    pub jump_speed: Fixed,
}

/// The light attack.
#[derive(State, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AttackTuning {
    /// From the press until it can hit.
    pub startup_ticks: u16,
    /// How long it can hit.
    pub active_ticks: u16,
    /// From then until the attacker can act again.
    pub recovery_ticks: u16,
    /// From the attacker's middle to the hitbox's.
    pub reach: Fixed,
    /// The hitbox's radius.
    pub radius: Fixed,
    /// The share of the run speed that an attacker keeps.
    pub mobility: Fixed,
    /// Health taken by a hit.
    pub damage: u16,
    /// The speed at which a target with full health would fly.
    pub knockback: Fixed,
    /// Added to that in proportion to the health that the target lacks.
    pub knockback_growth: Fixed,
    /// The target's upward speed.
    pub lift: Fixed,
    /// How long the target cannot act.
    pub stun_ticks: u16,
}

/// Health pickups.
#[derive(State, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PickupTuning {
    /// The time between two. Zero turns them off.
    pub interval_ticks: u16,
    /// How long one lies on the stage.
    pub lifetime_ticks: u16,
    /// How near a fighter's feet must come.
    pub reach: Fixed,
    /// Health given.
    pub healing: u16,
}

/// The pauses in a round.
#[derive(State, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RoundTuning {
    /// From losing a stock to coming back.
    pub respawn_ticks: u16,
    /// How long a fighter cannot be hit after entering.
    pub invulnerable_ticks: u16,
    /// How long the fighter of an empty seat stays in the round.
    pub grace_ticks: u16,
    /// From the verdict to the end of the round.
    pub celebration_ticks: u16,
}

impl Default for Tuning {
    fn default() -> Self {
        let (whole, ratio) = (Fixed::from_int, Fixed::ratio);
        Self {
            stage: StageTuning {
                radius: whole(8),
                entry_radius: ratio(9, 2),
                ring_out_depth: whole(7),
                gravity: whole(30),
            },
            fighter: FighterTuning {
                health: 100,
                radius: ratio(1, 2),
                height: ratio(17, 10),
                run_speed: whole(6),
                grip: whole(55),
                drift: whole(14),
                turn_speed: whole(18),
                jump_speed: whole(11),
            },
            attack: AttackTuning {
                startup_ticks: 6,
                active_ticks: 4,
                recovery_ticks: 12,
                reach: whole(1),
                radius: ratio(3, 5),
                mobility: ratio(3, 10),
                damage: 12,
                knockback: whole(6),
                knockback_growth: whole(8),
                lift: whole(5),
                stun_ticks: 20,
            },
            pickup: PickupTuning {
                interval_ticks: 420,
                lifetime_ticks: 600,
                reach: whole(1),
                healing: 25,
            },
            round: RoundTuning {
                respawn_ticks: 75,
                invulnerable_ticks: 90,
                grace_ticks: 600,
                celebration_ticks: 180,
            },
        }
    }
}
