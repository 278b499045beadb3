//! The game seen from the side: whatever lies across the lane is left out.

#[path = "either/mod.rs"]
mod either;

use retick_physics::dim2 as physics;
use retick_physics::dim2::{Shape, Spin, Vector};

/// The game in 2D.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tumble2d;

use Tumble2d as Tumble;

const NAME: &str = "tumble-2d";
const HAS_DEPTH: bool = false;

const fn at(x: f32, y: f32, _: f32) -> Vector {
    Vector::new(x, y)
}

fn parts(vector: Vector) -> [f32; 3] {
    [vector.x, vector.y, 0.0]
}

fn about_z(angle: f32) -> Spin {
    angle
}

fn terrain(profile: &[f32], size: Vector) -> Shape {
    Shape::heightfield(profile.iter().copied(), size)
}
