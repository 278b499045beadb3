#[allow(clippy::duplicate_mod, reason = "one source serves both dimensions")]
#[path = "either/mod.rs"]
mod either;

use retick_physics::dim3 as physics;
use retick_physics::dim3::{Shape, Spin, Vector};

const SAMPLE: &str = "physics-3d-v1.snapshot";
/// The sample's CRC as it is, and a second later.
const SAMPLE_CRCS: [u32; 2] = [1990846913, 4161614773];

fn at(x: f32, y: f32, z: f32) -> Vector {
    Vector::new(x, y, z)
}

fn about_z(angle: f32) -> Spin {
    Vector::Z * angle
}

fn z_of(spin: Spin) -> f32 {
    spin.z
}

/// The same across its depth.
fn terrain(profile: &[f32], size: Vector) -> Shape {
    Shape::heightfield(profile.repeat(2), profile.len() as u32, size)
}

/// Its top is level, at a height of 0.
fn slab(half: f32) -> Shape {
    let corners = [(-half, -half), (half, -half), (half, half), (-half, half)];
    Shape::mesh(corners.map(|(x, z)| Vector::new(x, 0.0, z)), [[0, 2, 1], [0, 3, 2]])
}
