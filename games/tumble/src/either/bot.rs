//! A bot gets behind the ball, and drives it at the goal.

use retick::prelude::*;

use super::level::{BALL_RADIUS, GOAL_X};
use super::physics::{Physics, Pose, Vector};
use super::pusher::{RADIUS, SOLID};
use super::{at, parts};
use crate::{Controls, Part};

/// How far ahead it looks for something to kick or to jump over.
const SIGHT: f32 = RADIUS + 1.0;

pub(super) fn decide(world: &World, seat: Seat, rng: &mut Rng) -> Option<Controls> {
    let find = |wanted| {
        let (entity, _) = world.storage::<Part>().iter().find(|(_, part)| **part == wanted)?;
        Some((entity, world.get::<Pose>(entity)?.position))
    };
    let ((_, own), (ball, ball_at)) = (find(Part::Pusher(seat))?, find(Part::Ball)?);
    let level = |mut vector: Vector| {
        vector.y = 0.0;
        vector
    };
    let line = level(at(GOAL_X + 2.0, 0.0, 0.0) - ball_at).normalized()?;
    let to_ball = level(ball_at - own);
    let is_behind = to_ball.dot(line) > 0.8 * to_ball.length() && to_ball.length() > RADIUS;
    let stand_off = if is_behind { BALL_RADIUS / 2.0 } else { BALL_RADIUS + 2.0 * RADIUS };
    let heading = (to_ball - line * stand_off).normalized().unwrap_or(line);

    let ahead = world.resource::<Physics>()?.cast_ray(own, heading, SIGHT, SOLID);
    let faces_ball = is_behind && ahead.is_some_and(|hit| hit.collider == ball);
    let [along, _, across] = parts(heading);
    let controls = Controls::default().running(along, across);
    Some(
        controls
            .with_kick(faces_ball && rng.below(10) == 0)
            .with_jump(ahead.is_some() && !faces_ball),
    )
}
