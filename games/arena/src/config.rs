use std::ops::RangeInclusive;

use retick::prelude::*;

use crate::{Data, StageId};

/// What the creator of a match chooses. It is a resource too.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Config {
    /// Where to fight.
    pub stage: StageId,
    /// How to win.
    pub rule: Rule,
    /// How many lives each fighter has under [`Rule::Stock`].
    pub stocks: u8,
    /// The longest that play lasts, under either rule.
    pub seconds: u16,
    /// Whether items appear.
    pub items: bool,
}

/// How to win.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rule {
    /// Be the last with a stock. When time runs out, stocks decide, and then points.
    #[default]
    Stock,
    /// Have the most points when time runs out. Knockouts cost no stocks.
    Timed,
}

impl Default for Config {
    fn default() -> Self {
        Self { stage: StageId(0), rule: Rule::Stock, stocks: 3, seconds: 180, items: true }
    }
}

impl Config {
    /// What [`stocks`](Self::stocks) can be.
    #[doc(hidden)]
    pub const STOCKS: RangeInclusive<u8> = 1..=9;
    /// What [`seconds`](Self::seconds) can be.
    #[doc(hidden)]
    pub const SECONDS: RangeInclusive<u16> = 5..=900;

    /// On this stage.
    #[must_use]
    pub fn with_stage(self, stage: StageId) -> Self {
        Self { stage, ..self }
    }

    /// Under this rule.
    #[must_use]
    pub fn with_rule(self, rule: Rule) -> Self {
        Self { rule, ..self }
    }

    /// With this many lives.
    #[must_use]
    pub fn with_stocks(self, stocks: u8) -> Self {
        Self { stocks, ..self }
    }

    /// With this time limit.
    #[must_use]
    pub fn with_seconds(self, seconds: u16) -> Self {
        Self { seconds, ..self }
    }

    /// With items or without.
    #[must_use]
    pub fn with_items(self, items: bool) -> Self {
        Self { items, ..self }
    }

    pub(crate) fn sanitize(self, data: &Data) -> Self {
        Self {
            stage: data.or_first(self.stage),
            stocks: self.stocks.clamp(*Self::STOCKS.start(), *Self::STOCKS.end()),
            seconds: self.seconds.clamp(*Self::SECONDS.start(), *Self::SECONDS.end()),
            ..self
        }
    }
}
