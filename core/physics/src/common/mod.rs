//! What has no dimension.

pub(crate) mod encoder;
pub(crate) mod fault;
pub(crate) mod shared;

use retick::prelude::*;

/// Puts the solver's version in a game's schema, so that a peer or a file with another is refused by
/// name. Rename the variant whenever the same components would move differently, or the solver's
/// bytes change.
#[derive(Resource, Clone, Copy, Debug)]
#[state(name = "physics.Engine")]
pub(crate) enum Engine {
    Rapier0_36_1Revision1,
}
