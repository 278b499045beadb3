//! Everything that the files in `assets/` say.
//!
//! Lengths are in metres, speeds in metres a second, and angles in degrees.

mod characters;
mod items;
mod moves;
mod rules;
mod stages;

use retick::prelude::*;
use serde::Deserialize;

pub use characters::{Character, Factors, Perk};
pub use items::{ItemKind, Purpose};
pub use moves::{Effect, Hit, MAX_PARTS, Move, Part, Patch, Reach, Shot, Strike};
pub use rules::{
    AimRules, DashRules, GrabRules, GuardRules, HeavyRules, ItemRules, MeterRules, MotionRules,
    RoundRules, Rules,
};
pub use stages::{Danger, Footprint, HazardKind, Platform, Stage};

/// The game's content and numbers. Systems and the client read it as a resource. Each list is
/// sorted by id, and its first entry is the default.
#[derive(Resource, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Data {
    /// What holds for every fighter and stage.
    #[doc(hidden)]
    pub rules: Rules,
    /// What characters and weapons can do.
    #[doc(hidden)]
    pub moves: Vec<Move>,
    /// Who can be played.
    #[doc(hidden)]
    pub characters: Vec<Character>,
    /// The ways of fighting that a loadout chooses from.
    #[doc(hidden)]
    pub styles: Vec<Perk>,
    /// The gear that a loadout chooses from.
    #[doc(hidden)]
    pub equipment: Vec<Perk>,
    /// What can appear on a stage.
    #[doc(hidden)]
    pub items: Vec<ItemKind>,
    /// Where to fight.
    #[doc(hidden)]
    pub stages: Vec<Stage>,
}

impl Data {
    /// The entry that `id` stands for, if its list is that long.
    #[doc(hidden)]
    pub fn get<I: Id>(&self, id: I) -> Option<&I::Entry> {
        I::list(self).get(id.index())
    }

    /// Every entry of one list, with its id: `data.all::<StageId>()`.
    #[doc(hidden)]
    pub fn all<I: Id>(&self) -> impl Iterator<Item = (I, &I::Entry)> {
        (0..=u8::MAX).map(I::from).zip(I::list(self))
    }

    /// The entry that has this `id` in the files: `data.find::<CharacterId>("bee")`.
    pub fn find<I: Id>(&self, id: &str) -> Option<I> {
        self.all::<I>().find(|(_, entry)| I::text(entry) == id).map(|(id, _)| id)
    }

    /// `id`, or the first of its list if there is no such entry.
    pub(crate) fn or_first<I: Id>(&self, id: I) -> I {
        if self.get(id).is_some() { id } else { I::from(0) }
    }

    pub(crate) fn pick<I: Id>(&self, rng: &mut Rng) -> I {
        I::from(rng.below(self.all::<I>().count() as u32) as u8)
    }
}

/// A place in one of the lists of [`Data`]. Only this crate implements it.
pub trait Id: Copy + From<u8> {
    /// What the list holds.
    #[doc(hidden)]
    type Entry: 'static;

    /// The place, counted from 0.
    fn index(self) -> usize;

    /// The list.
    #[doc(hidden)]
    fn list(data: &Data) -> &[Self::Entry];

    /// What the files call an entry.
    #[doc(hidden)]
    fn text(entry: &Self::Entry) -> &str;
}

macro_rules! ids {
    ($($Id:ident: $Entry:ident in $list:ident;)+) => {$(
        #[doc = concat!("A place among the ", stringify!($list), " of [`Data`]. See [`Data::find`].")]
        #[derive(State, Deserialize, Clone, Copy, Debug, Default)]
        #[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $Id(pub u8);

        impl From<u8> for $Id {
            fn from(index: u8) -> Self {
                Self(index)
            }
        }

        impl Id for $Id {
            type Entry = $Entry;

            fn index(self) -> usize {
                self.0.into()
            }

            fn list(data: &Data) -> &[$Entry] {
                &data.$list
            }

            fn text(entry: &$Entry) -> &str {
                &entry.id
            }
        }
    )+};
}

ids! {
    MoveId: Move in moves;
    CharacterId: Character in characters;
    StyleId: Perk in styles;
    EquipmentId: Perk in equipment;
    ItemId: ItemKind in items;
    StageId: Stage in stages;
}
