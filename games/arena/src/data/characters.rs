use retick::prelude::*;
use serde::Deserialize;

use super::MoveId;

/// Someone to play: an entry of `characters.toml`.
#[derive(State, Deserialize, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Character {
    /// What flags and other files call it.
    pub id: String,
    /// What players read.
    pub name: String,
    /// A line for a menu.
    pub description: String,
    /// Names the model.
    pub look: String,
    /// Full health.
    pub health: u16,
    /// Full stamina.
    pub stamina: Fixed,
    /// Divides knockback, and decides who gives way in a crowd.
    pub weight: Fixed,
    /// Half the width of the body.
    pub radius: Fixed,
    /// From the feet to the top of the head.
    pub height: Fixed,
    /// Top speed on foot.
    pub run_speed: Fixed,
    /// Acceleration on the ground.
    pub grip: Fixed,
    /// The speed of a dash.
    pub dash_speed: Fixed,
    /// Upward speed at the start of a jump.
    pub jump_speed: Fixed,
    /// How many more jumps it has in the air.
    pub air_jumps: u8,
    /// The steps of the light combo.
    pub light: Vec<MoveId>,
    /// What a charge is released into.
    pub heavy: MoveId,
    /// The grab.
    pub grab: MoveId,
    /// The special.
    pub special: MoveId,
    /// From the start of one special to the next.
    pub cooldown_ticks: u16,
    /// What a full meter buys.
    pub ultimate: MoveId,
}

/// An entry of `styles.toml` or `equipment.toml`.
#[derive(State, Deserialize, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Perk {
    /// What flags call it.
    pub id: String,
    /// What players read.
    pub name: String,
    /// A line for a menu.
    pub description: String,
    /// What it changes.
    #[serde(default)]
    pub factors: Factors,
}

/// What a perk multiplies a character's numbers by. Each is 1 unless given.
#[derive(State, Deserialize, Clone, Copy, Debug, PartialEq)]
#[serde(default)]
#[non_exhaustive]
pub struct Factors {
    /// Full health.
    pub health: Fixed,
    /// Full stamina.
    pub stamina: Fixed,
    /// Weight.
    pub weight: Fixed,
    /// The speed of running and dashing.
    pub speed: Fixed,
    /// Damage dealt.
    pub damage: Fixed,
    /// The special's cooldown.
    pub cooldown: Fixed,
    /// How fast the meter fills.
    pub meter: Fixed,
}

impl Default for Factors {
    fn default() -> Self {
        let one = Fixed::ONE;
        Self {
            health: one,
            stamina: one,
            weight: one,
            speed: one,
            damage: one,
            cooldown: one,
            meter: one,
        }
    }
}
