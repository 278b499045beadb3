use retick::prelude::*;
use serde::Deserialize;

/// The most parts that a move can have.
pub const MAX_PARTS: usize = 8;

/// An attack, from a jab to an ultimate: an entry of `moves.toml`.
#[derive(State, Deserialize, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Move {
    /// What other files call it.
    pub id: String,
    /// What players read.
    pub name: String,
    /// Names the animation.
    pub pose: String,
    /// From the press until the first active tick.
    pub startup_ticks: u16,
    /// The time in which its parts happen.
    pub active_ticks: u16,
    /// From then until the fighter can act again.
    pub recovery_ticks: u16,
    /// The share of the run speed that the fighter keeps.
    #[serde(default)]
    pub mobility: Fixed,
    /// Whether hits only hurt, and do not interrupt, until the recovery.
    #[serde(default)]
    pub armored: bool,
    /// What it does: at most [`MAX_PARTS`] things.
    pub parts: Vec<Part>,
}

/// One thing that a move does.
#[derive(State, Deserialize, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Part {
    /// The active tick in which it begins, counted from 0.
    #[serde(default)]
    pub at: u16,
    /// How long a strike, grab or lunge lasts, if not to the end of the active ticks.
    pub ticks: Option<u16>,
    /// What happens.
    pub effect: Effect,
}

/// What a part of a move does.
#[derive(State, Deserialize, Clone, Debug, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// Hits each fighter that it touches, once.
    Strike(Strike),
    /// Seizes the nearest fighter that it touches, guarding or not. The hit is that of the throw.
    Grab(Strike),
    /// Fires projectiles.
    Projectile(Shot),
    /// Covers the ground.
    Surface(Patch),
    /// Carries the fighter forward.
    Lunge {
        /// The forward speed.
        speed: Fixed,
        /// The upward speed in its first tick. Zero leaves that alone.
        #[serde(default)]
        lift: Fixed,
    },
}

/// A ball in front of a fighter, and what it does to those in it.
#[derive(State, Deserialize, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Strike {
    /// Where the ball is.
    pub hitbox: Reach,
    /// What it does.
    pub hit: Hit,
}

/// A ball at half a fighter's height.
#[derive(State, Deserialize, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reach {
    /// From the fighter's middle to the ball's.
    pub ahead: Fixed,
    /// The ball's radius.
    pub radius: Fixed,
}

/// What being hit does.
#[derive(State, Deserialize, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// Health taken.
    pub damage: u16,
    /// The speed at which a target of weight 1 with full health flies away.
    pub knockback: Fixed,
    /// Added to that in proportion to the health that the target lacks.
    #[serde(default)]
    pub growth: Fixed,
    /// The target's upward speed.
    #[serde(default)]
    pub lift: Fixed,
    /// How long the target cannot act.
    pub stun_ticks: u16,
}

/// A fan of projectiles, which fly level until they hit a fighter or a wall. It hits each
/// fighter once.
#[derive(State, Deserialize, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shot {
    /// Names the model.
    pub look: String,
    /// How many there are.
    pub count: u8,
    /// The angle between neighbours.
    #[serde(default)]
    pub spread: Fixed,
    /// How fast they fly.
    pub speed: Fixed,
    /// The size of each.
    pub radius: Fixed,
    /// How long they fly.
    pub lifetime_ticks: u16,
    /// What it does.
    pub hit: Hit,
}

/// A round patch of ground that hinders everyone but its maker.
#[derive(State, Deserialize, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Patch {
    /// Names the material.
    pub look: String,
    /// From its maker to its middle.
    #[serde(default)]
    pub ahead: Fixed,
    /// Its size.
    pub radius: Fixed,
    /// How long it lasts.
    pub lifetime_ticks: u16,
    /// Multiplies the speed of running and dashing on it.
    pub speed: Fixed,
    /// Multiplies acceleration and braking on it.
    pub grip: Fixed,
}
