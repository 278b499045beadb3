use retick::prelude::*;
use serde::Deserialize;

use super::Hit;

/// A place to fight: a file in `stages/`. Points are `[x, y, z]`, and the main floor is at y = 0.
#[derive(State, Deserialize, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stage {
    /// What flags call it.
    pub id: String,
    /// What players read.
    pub name: String,
    /// A line for a menu.
    pub description: String,
    /// Names the theme.
    pub look: String,
    /// Where each seat's fighter enters. With too few, seats share them.
    pub spawn_points: Vec<Vec3>,
    /// Where items appear.
    pub item_points: Vec<Vec3>,
    /// What there is to stand on.
    pub platforms: Vec<Platform>,
    /// What there is to avoid.
    #[serde(default)]
    pub hazards: Vec<HazardKind>,
}

/// A slab with a level top.
#[derive(State, Deserialize, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Platform {
    /// The middle of its top.
    pub top: Vec3,
    /// Its outline from above.
    pub shape: Footprint,
    /// How far down it goes.
    pub thickness: Fixed,
    /// Whether fighters pass through it from below and from the side.
    #[serde(default)]
    pub floating: bool,
}

/// A platform's outline from above.
#[derive(State, Deserialize, Clone, Debug, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Footprint {
    /// A circle.
    Disc {
        /// Its radius.
        radius: Fixed,
    },
    /// A rectangle.
    Box {
        /// Its whole size along X.
        width: Fixed,
        /// Its whole size along Z.
        depth: Fixed,
    },
}

/// A danger that rests, warns and acts, over and over.
#[derive(State, Deserialize, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HazardKind {
    /// What players read.
    pub name: String,
    /// Names the model.
    pub look: String,
    /// Its place on the ground.
    pub position: Vec3,
    /// How far it reaches from there.
    pub radius: Fixed,
    /// From the start of play to the first warning.
    pub first_ticks: u16,
    /// How long it warns.
    pub warning_ticks: u16,
    /// How long it acts.
    pub active_ticks: u16,
    /// From then to the next warning.
    pub idle_ticks: u16,
    /// What it does.
    pub danger: Danger,
}

/// What a hazard does while active. No guard helps, and each turn hits a fighter once at most.
#[derive(State, Deserialize, Clone, Debug, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Danger {
    /// A column shoots out of the ground.
    Geyser {
        /// How high.
        height: Fixed,
        /// What it does.
        hit: Hit,
    },
    /// A ball rolls across the stage.
    Roller {
        /// Where on the ground it ends.
        to: Vec3,
        /// What it does.
        hit: Hit,
    },
    /// Something falls during the warning, and bursts on the ground at a place drawn each time.
    Meteor {
        /// How far from the hazard's position that can be.
        scatter: Fixed,
        /// What it does.
        hit: Hit,
    },
    /// Wind moves everyone within the radius, at any height.
    Gust {
        /// Its speed along X and Z.
        wind: Vec2,
    },
}
