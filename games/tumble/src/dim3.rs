//! The game with a lane that has a width.

#[allow(clippy::duplicate_mod, reason = "one source serves both dimensions")]
#[path = "either/mod.rs"]
mod either;

use retick_physics::dim3 as physics;
use retick_physics::dim3::{Shape, Spin, Vector};

/// The game in 3D.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tumble3d;

use Tumble3d as Tumble;

const NAME: &str = "tumble-3d";
const HAS_DEPTH: bool = true;

const fn at(x: f32, y: f32, z: f32) -> Vector {
    Vector::new(x, y, z)
}

fn parts(vector: Vector) -> [f32; 3] {
    vector.to_array()
}

fn about_z(angle: f32) -> Spin {
    Vector::Z * angle
}

fn terrain(profile: &[f32], size: Vector) -> Shape {
    Shape::heightfield(profile.repeat(2), profile.len() as u32, size)
}
