use std::ops::RangeInclusive;

use retick::prelude::*;

use crate::map;

/// What the creator of a match chooses. Every client knows it.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Config {
    /// Which map: the same number gives the same scenery.
    pub map: u32,
    /// How many trees, rocks, bushes and crates there are.
    pub scenery: u32,
    /// The side of the square map. It is raised if the scenery needs more room.
    pub metres: u16,
    /// How many points win at once.
    pub goal: u16,
    /// The longest that a round lasts.
    pub seconds: u16,
}

impl Default for Config {
    fn default() -> Self {
        Self { map: 0, scenery: 10_000, metres: 400, goal: 10, seconds: 180 }
    }
}

impl Config {
    /// What [`scenery`](Self::scenery) can be.
    #[doc(hidden)]
    pub const SCENERY: RangeInclusive<u32> = 0..=100_000;
    /// What [`metres`](Self::metres) can be.
    #[doc(hidden)]
    pub const METRES: RangeInclusive<u16> = 16..=4000;
    /// What [`goal`](Self::goal) can be.
    #[doc(hidden)]
    pub const GOAL: RangeInclusive<u16> = 1..=1000;
    /// What [`seconds`](Self::seconds) can be.
    #[doc(hidden)]
    pub const SECONDS: RangeInclusive<u16> = 5..=3600;

    /// On the map with this number.
    #[must_use]
    pub fn with_map(self, map: u32) -> Self {
        Self { map, ..self }
    }

    /// With this much scenery.
    #[must_use]
    pub fn with_scenery(self, scenery: u32) -> Self {
        Self { scenery, ..self }
    }

    /// On a map with this side.
    #[must_use]
    pub fn with_metres(self, metres: u16) -> Self {
        Self { metres, ..self }
    }

    /// To this many points.
    #[must_use]
    pub fn with_goal(self, goal: u16) -> Self {
        Self { goal, ..self }
    }

    /// With this time limit.
    #[must_use]
    pub fn with_seconds(self, seconds: u16) -> Self {
        Self { seconds, ..self }
    }

    pub(crate) fn sanitize(self) -> Self {
        let scenery = within(self.scenery, Self::SCENERY);
        Self {
            map: self.map,
            scenery,
            metres: within(self.metres, Self::METRES).max(map::least_metres(scenery)),
            goal: within(self.goal, Self::GOAL),
            seconds: within(self.seconds, Self::SECONDS),
        }
    }
}

fn within<T: Ord + Copy>(value: T, range: RangeInclusive<T>) -> T {
    value.clamp(*range.start(), *range.end())
}
