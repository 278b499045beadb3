use retick::prelude::*;

use super::limit::*;
use super::moves::hit;
use crate::{Danger, Footprint, HazardKind, Platform, Rules, Stage};

const MAX_PLATFORMS: usize = 32;
const MAX_HAZARDS: usize = 16;
const MAX_POINTS: usize = 32;

pub(super) fn stage(stage: &Stage, rules: &Rules) -> Checked {
    name(&stage.name)?;
    description(&stage.description)?;
    id("look", &stage.look)?;
    list("platforms", &stage.platforms, 1, MAX_PLATFORMS, |slab| platform(slab, rules))?;
    let supported = |&place: &Vec3| {
        point("", place)?;
        let has_ground = stage.platforms.iter().any(|platform| is_over(platform, place));
        require("", has_ground, "there is no platform's top at or below this point")
    };
    list("spawn_points", &stage.spawn_points, 1, MAX_POINTS, supported)?;
    list("item_points", &stage.item_points, 1, MAX_POINTS, supported)?;
    list("hazards", &stage.hazards, 0, MAX_HAZARDS, hazard)
}

fn is_over(platform: &Platform, place: Vec3) -> bool {
    let Vec3 { x, y, z } = place - platform.top;
    y >= Fixed::ZERO
        && match platform.shape {
            Footprint::Disc { radius } => x * x + z * z <= radius * radius,
            Footprint::Box { width, depth } => (x + x).abs() <= width && (z + z).abs() <= depth,
        }
}

fn platform(platform: &Platform, rules: &Rules) -> Checked {
    point("top", platform.top)?;
    let depth = rules.motion.ring_out_depth;
    let problem = format_args!("it must be above the ring-out, which is {depth} below 0");
    require("top[1]", platform.top.y > -depth, problem)?;
    numbers!(platform; thickness: SIZE);
    match platform.shape {
        Footprint::Disc { radius } => number("shape.disc.radius", radius, SIZE),
        Footprint::Box { width, depth } => {
            number("shape.box.width", width, SIZE)?;
            number("shape.box.depth", depth, SIZE)
        }
    }
}

fn hazard(hazard: &HazardKind) -> Checked {
    name(&hazard.name)?;
    id("look", &hazard.look)?;
    point("position", hazard.position)?;
    numbers!(hazard;
        radius: SIZE,
        first_ticks: LONG_TICKS,
        warning_ticks: SOME_TICKS,
        active_ticks: SOME_LONG_TICKS,
        idle_ticks: SOME_LONG_TICKS,
    );
    match &hazard.danger {
        Danger::Geyser { height, hit: blow } => under("danger.geyser", || {
            number("height", *height, SIZE)?;
            hit("hit", blow)
        }),
        Danger::Roller { to, hit: blow } => under("danger.roller", || {
            point("to", *to)?;
            hit("hit", blow)
        }),
        Danger::Meteor { scatter, hit: blow } => under("danger.meteor", || {
            number("scatter", *scatter, DISTANCE)?;
            hit("hit", blow)
        }),
        Danger::Gust { wind } => under("danger.gust", || {
            list("wind", &[wind.x, wind.y], 2, 2, |&speed| number("", speed, VELOCITY))
        }),
    }
}
