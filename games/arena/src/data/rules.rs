use retick::prelude::*;
use serde::Deserialize;

/// What holds for every fighter and stage: `rules.toml`.
#[derive(State, Deserialize, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rules {
    /// How long a press waits for its fighter to be free.
    pub buffer_ticks: u16,
    /// The pauses in a round.
    pub round: RoundRules,
    /// Falling and sliding.
    pub motion: MotionRules,
    /// Turning.
    pub aim: AimRules,
    /// The dash.
    pub dash: DashRules,
    /// Guarding and stamina.
    pub guard: GuardRules,
    /// Holding another fighter.
    pub grab: GrabRules,
    /// Charging the heavy attack.
    pub heavy: HeavyRules,
    /// What earns an ultimate.
    pub meter: MeterRules,
    /// Items of every kind.
    pub items: ItemRules,
}

/// The pauses in a round.
#[derive(State, Deserialize, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RoundRules {
    /// From the start of a round until fighters can act.
    pub countdown_ticks: u16,
    /// From a knockout to coming back.
    pub respawn_ticks: u16,
    /// How long a fighter cannot be hit after entering.
    pub invulnerable_ticks: u16,
    /// How long after a hit its attacker is credited with a knockout.
    pub credit_ticks: u16,
    /// How long the fighter of an empty seat stays in the round.
    pub grace_ticks: u16,
    /// From the verdict to the end of the round.
    pub results_ticks: u16,
}

/// Falling and sliding.
#[derive(State, Deserialize, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MotionRules {
    /// Downward acceleration.
    pub gravity: Fixed,
    /// Acceleration in the air.
    pub drift: Fixed,
    /// Braking on the ground while stunned.
    pub skid: Fixed,
    /// How far past its edge a platform still carries.
    pub ledge: Fixed,
    /// The highest step that needs no jump.
    pub step: Fixed,
    /// How far below height 0 a fall becomes a ring-out.
    pub ring_out_depth: Fixed,
}

/// Turning.
#[derive(State, Deserialize, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AimRules {
    /// Degrees a second.
    pub turn_speed: Fixed,
    /// A move that is not aimed turns to the nearest rival within this distance.
    pub assist_range: Fixed,
    /// The most that it turns for that.
    pub assist_angle: Fixed,
}

/// The dash.
#[derive(State, Deserialize, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DashRules {
    /// How long it lasts.
    pub ticks: u16,
    /// How much of that it dodges everything.
    pub invulnerable_ticks: u16,
    /// What it costs.
    pub stamina: Fixed,
}

/// Guarding and stamina.
#[derive(State, Deserialize, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GuardRules {
    /// Stamina lost in a second of guarding.
    pub drain: Fixed,
    /// Stamina gained in a second on the ground, unless guarding or dashing.
    pub recovery: Fixed,
    /// Stamina lost for each point of damage blocked.
    pub cost_per_damage: Fixed,
    /// The share of a blocked hit's knockback and stun that gets through.
    pub leak: Fixed,
    /// How long a broken guard leaves a fighter helpless.
    pub break_ticks: u16,
}

/// Holding another fighter.
#[derive(State, Deserialize, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GrabRules {
    /// The longest hold. The throw then comes by itself.
    pub hold_ticks: u16,
    /// From the throw until the thrower can act.
    pub throw_ticks: u16,
    /// How long grabs that cancel each other stun.
    pub clash_ticks: u16,
    /// How fast they push the grabbers back.
    pub clash_speed: Fixed,
}

/// Charging the heavy attack.
#[derive(State, Deserialize, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HeavyRules {
    /// The time to a full charge.
    pub charge_ticks: u16,
    /// The longest hold. The blow then comes by itself.
    pub hold_ticks: u16,
    /// What a full charge multiplies damage and knockback by.
    pub full_power: Fixed,
    /// The share of the run speed that is left while charging.
    pub mobility: Fixed,
}

/// What earns an ultimate.
#[derive(State, Deserialize, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MeterRules {
    /// The points that an ultimate costs.
    pub full: u16,
    /// Points for each point of damage dealt, other than by an ultimate.
    pub per_damage_dealt: Fixed,
    /// Points for each point of damage taken.
    pub per_damage_taken: Fixed,
}

/// Items of every kind.
#[derive(State, Deserialize, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ItemRules {
    /// The time between two. Zero turns them off.
    pub interval_ticks: u16,
    /// How long one lies before it vanishes.
    pub lifetime_ticks: u16,
    /// The size of one.
    pub radius: Fixed,
    /// How near a fighter's feet must be to pick one up.
    pub reach: Fixed,
    /// The forward speed of a throw.
    pub throw_speed: Fixed,
    /// The upward speed of a throw.
    pub throw_lift: Fixed,
    /// How long using or throwing one keeps a fighter busy.
    pub handling_ticks: u16,
}
