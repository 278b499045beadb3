//! A stage's mood.

use bevy::prelude::*;

use super::backdrop::Site;
use super::{garden, glacier, volcano};
use crate::view::paint::Lighting;
use crate::view::sculpt::Sculpt;

pub(super) struct Theme {
    pub(super) name: &'static str,
    pub(super) lighting: Lighting,
    /// From the horizon up.
    pub(super) sky: [Color; 3],
    /// Near and far.
    pub(super) sea: [Color; 2],
    /// Where the sea meets land.
    pub(super) surf: Color,
    pub(super) paving: Paving,
    pub(super) tiles: [Color; 2],
    /// Those of a floating platform, which must stand out from the floor under it.
    pub(super) raised_tiles: [Color; 2],
    /// A platform's edge, from above and from the side.
    pub(super) rim: [Color; 2],
    /// From the top down.
    pub(super) cliff: [Color; 3],
    /// The colours of what drifts through the air, and its upward speed.
    pub(super) motes: ([Color; 2], f32),
    /// Something small and low at the origin, to scatter over the floor. The number varies it.
    pub(super) litter: fn(&mut Sculpt, u32),
    /// The same, to hang from a platform's edge.
    pub(super) fringe: fn(&mut Sculpt, u32),
    /// What stands in the sea.
    pub(super) scenery: fn(&mut Sculpt, &Site),
    /// What is painted on the sky, whose horizon is the X axis.
    pub(super) skyline: fn(&mut Sculpt),
}

#[derive(Clone, Copy)]
pub(super) enum Paving {
    Chequered,
    /// Uneven slabs, with this colour between them.
    Cracked(Color),
}

impl Theme {
    /// A look that this client does not know is drawn as a garden.
    pub(super) fn of(look: &str) -> &'static Self {
        [&glacier::GLACIER, &volcano::VOLCANO]
            .into_iter()
            .find(|theme| theme.name == look)
            .unwrap_or(&garden::GARDEN)
    }
}
