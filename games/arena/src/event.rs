use retick::prelude::*;

use crate::Outcome;

/// What the presentation may want to show. Events name seats and no positions, so that one stays
/// equal to itself when a correction moves the fighters a little.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// A fighter came onto the stage.
    Entered(Seat),
    /// A fighter jumped.
    Jumped(Seat),
    /// A fighter began an attack.
    Swung(Seat),
    /// An attack landed.
    Hit {
        /// Who struck.
        attacker: Seat,
        /// Who was struck.
        target: Seat,
    },
    /// A fighter lost a stock by running out of health.
    KnockedOut(Seat),
    /// A fighter lost a stock by falling.
    RingOut(Seat),
    /// A fighter took a pickup.
    Healed(Seat),
    /// The round was decided.
    Decided(Outcome),
}
