use retick::prelude::*;
use serde::Deserialize;

use super::{Hit, MoveId};

/// Something to pick up: an entry of `items.toml`.
#[derive(State, Deserialize, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ItemKind {
    /// What tests and tools call it.
    pub id: String,
    /// What players read.
    pub name: String,
    /// Names the model.
    pub look: String,
    /// How often it appears, compared with the others.
    pub frequency: u8,
    /// What it does to a fighter that it is thrown at.
    pub thrown: Hit,
    /// What using it does.
    pub purpose: Purpose,
}

/// What using an item does.
#[derive(State, Deserialize, Clone, Debug, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    /// Restores health, and is used up.
    Heal {
        /// How much.
        points: u16,
    },
    /// Takes the place of the light attack.
    Weapon {
        /// The move.
        swing: MoveId,
        /// How many swings it lasts.
        uses: u8,
    },
    /// Is lit by using or throwing it. The blast spares nobody.
    Bomb {
        /// From lighting to the blast, unless it is thrown at a fighter first.
        fuse_ticks: u16,
        /// The size of the blast.
        radius: Fixed,
        /// What the blast does.
        hit: Hit,
    },
}
