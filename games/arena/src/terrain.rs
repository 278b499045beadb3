//! Standing on platforms, and bumping into them.

use retick::prelude::*;

use crate::{Footprint, MotionRules, Platform, Stage};

/// Where a step through the air ends.
pub(crate) struct Moved {
    pub(crate) position: Vec3,
    pub(crate) grounded: bool,
}

impl Stage {
    /// The height of the highest platform at or below `point`. `None` is the void.
    pub fn ground_under(&self, point: Vec3) -> Option<Fixed> {
        self.highest_top(point, Fixed::ZERO)
    }

    pub(crate) fn is_solid_at(&self, point: Vec3) -> bool {
        self.platforms.iter().any(|it| it.blocks(point, Fixed::ZERO, Fixed::ZERO))
    }

    /// Moves the feet of something `height` tall by `step`, onto a top, or along a wall or ceiling.
    pub(crate) fn travel(
        &self,
        from: Vec3,
        step: Vec3,
        height: Fixed,
        rules: &MotionRules,
    ) -> Moved {
        let mut position = from + step;
        let knees = from.y.max(position.y) + rules.step;
        for wall in self.platforms.iter().filter(|it| it.top.y > knees) {
            if !wall.blocks(position, height, rules.ledge) {
                continue;
            }
            let under_ceiling = wall.top.y - wall.thickness - height;
            if from.y <= under_ceiling {
                position.y = under_ceiling;
            } else {
                position = wall.nearest_outside(position.xz(), rules.ledge).at_height(position.y);
            }
        }
        let floor = self.highest_top(position.xz().at_height(knees), rules.ledge);
        match floor.filter(|top| position.y <= *top && step.y <= Fixed::ZERO) {
            Some(top) => Moved { position: position.xz().at_height(top), grounded: true },
            None => Moved { position, grounded: false },
        }
    }

    fn highest_top(&self, point: Vec3, margin: Fixed) -> Option<Fixed> {
        let below = |it: &&Platform| it.top.y <= point.y && it.covers(point.xz(), margin);
        self.platforms.iter().filter(below).map(|it| it.top.y).max()
    }
}

impl Platform {
    /// Whether `point` is within its outline, grown by `margin`. A negative margin shrinks it.
    pub fn covers(&self, point: Vec2, margin: Fixed) -> bool {
        let offset = point - self.top.xz();
        match self.shape {
            Footprint::Disc { radius } => offset.is_within(radius + margin),
            Footprint::Box { width, depth } => {
                let half = half_size(width, depth, margin);
                offset.x.abs() <= half.x && offset.y.abs() <= half.y
            }
        }
    }

    fn blocks(&self, feet: Vec3, height: Fixed, margin: Fixed) -> bool {
        !self.floating
            && feet.y < self.top.y
            && feet.y + height > self.top.y - self.thickness
            && self.covers(feet.xz(), margin)
    }

    fn nearest_outside(&self, point: Vec2, margin: Fixed) -> Vec2 {
        let offset = point - self.top.xz();
        let edge = match self.shape {
            Footprint::Disc { radius } => {
                offset.try_normalize().unwrap_or(Vec2::X) * (radius + margin)
            }
            Footprint::Box { width, depth } => {
                let half = half_size(width, depth, margin);
                let side = |at: Fixed, half: Fixed| if at < Fixed::ZERO { -half } else { half };
                if half.x - offset.x.abs() < half.y - offset.y.abs() {
                    Vec2::new(side(offset.x, half.x), offset.y)
                } else {
                    Vec2::new(offset.x, side(offset.y, half.y))
                }
            }
        };
        self.top.xz() + edge
    }
}

fn half_size(width: Fixed, depth: Fixed, margin: Fixed) -> Vec2 {
    Vec2::new(width, depth) * Fixed::HALF + Vec2::splat(margin)
}
