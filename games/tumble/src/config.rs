use retick::prelude::*;

const MAX_STACK_CRATES: u8 = 8;

/// What the creator of a match chooses.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Config {
    pub(crate) columns: u8,
    pub(crate) rows: u8,
    pub(crate) seconds: u8,
}

impl Config {
    /// How many crates long and high the stack is, each from 1 to 8. The default is 3 by 4.
    #[must_use]
    pub fn with_stack(self, columns: u8, rows: u8) -> Self {
        Self { columns, rows, ..self }
    }

    /// How long the players have. The default is 60.
    #[must_use]
    pub fn with_seconds(self, seconds: u8) -> Self {
        Self { seconds, ..self }
    }

    pub(crate) fn sanitize(self) -> Self {
        let [columns, rows] = [self.columns, self.rows].map(|n| n.clamp(1, MAX_STACK_CRATES));
        Self { columns, rows, seconds: self.seconds.max(1) }
    }
}

impl Default for Config {
    fn default() -> Self {
        Self { columns: 3, rows: 4, seconds: 60 }
    }
}
