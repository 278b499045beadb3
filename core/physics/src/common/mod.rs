//! What has no dimension.

pub(crate) mod encoder;
pub(crate) mod fault;
pub(crate) mod shared;

use retick::prelude::*;

/// Puts the solver's version in a game's schema, so that a peer or a file with another is refused by
/// name. Users' files hold it, so the solver, its bytes and the components' fields are frozen: a new
/// option is a new component, and another solver is a new crate beside this one.
#[derive(Resource, Clone, Copy, Debug)]
#[state(name = "physics.Engine")]
pub(crate) enum Engine {
    Rapier0_36_1Revision1,
}
