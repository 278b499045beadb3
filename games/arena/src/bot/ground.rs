//! Where there is something to stand on.

use retick::prelude::*;

use super::sight::Sight;
use crate::{Footprint, Platform};

/// How near to an edge a bot cares to be.
const EDGE_MARGIN: Fixed = Fixed::ratio(2, 5);

/// The metres of level flight that one of climbing is worth.
const CLIMB_COST: i32 = 3;

impl Sight<'_> {
    /// Whether a bot that went to `point` would stand there, if need be after a jump.
    pub(super) fn is_firm(&self, point: Vec2) -> bool {
        let jump_speed = self.character.jump_speed;
        let highest =
            self.body.position.y + jump_speed * jump_speed / self.data.rules.motion.gravity / 2;
        self.has_ground(point, highest)
    }

    /// Whether a bot that fell at `point` would land, and not on the very edge.
    pub(super) fn is_above_ground(&self, point: Vec2) -> bool {
        self.has_ground(point, self.knees())
    }

    pub(super) fn is_wall(&self, point: Vec2) -> bool {
        let is_in_the_way = |it: &Platform| !it.floating && it.top.y > self.knees();
        self.stage.platforms.iter().any(|it| is_in_the_way(it) && it.covers(point, Fixed::ZERO))
    }

    /// The place near `point`, and well inside a platform, that is easiest to reach.
    pub(super) fn refuge(&self, point: Vec2) -> Option<Vec3> {
        let places = self.stage.platforms.iter().map(|platform| inside(platform, point));
        let climb = |place: &Vec3| (place.y - self.body.position.y).max(Fixed::ZERO);
        places.min_by_key(|place| place.xz().distance(point) + climb(place) * CLIMB_COST)
    }

    /// Whether one platform is under both the bot and `point`. `None` over the void.
    pub(super) fn shares_platform_with(&self, point: Vec2) -> Option<bool> {
        let under = self.stage.platforms.iter().filter(|it| it.covers(self.here(), Fixed::ZERO));
        under.map(|it| it.covers(point, Fixed::ZERO)).max()
    }

    fn has_ground(&self, point: Vec2, highest: Fixed) -> bool {
        self.stage.platforms.iter().any(|it| it.top.y <= highest && it.covers(point, -EDGE_MARGIN))
    }

    pub(super) fn knees(&self) -> Fixed {
        self.body.position.y + self.data.rules.motion.step
    }
}

fn inside(platform: &Platform, point: Vec2) -> Vec3 {
    let shrunk = |size: Fixed| (size - EDGE_MARGIN * 4).max(Fixed::ZERO);
    let offset = point - platform.top.xz();
    let offset = match platform.shape {
        Footprint::Disc { radius } => offset.clamp_length(shrunk(radius)),
        Footprint::Box { width, depth } => {
            let half = Vec2::new(shrunk(width / 2), shrunk(depth / 2));
            offset.max(-half).min(half)
        }
    };
    platform.top + offset.at_height(Fixed::ZERO)
}
