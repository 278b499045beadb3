#[path = "either/mod.rs"]
mod either;

use retick_physics::dim2 as physics;
use retick_physics::dim2::{Shape, Spin, Vector};

const SAMPLE: &str = "physics-2d-v1.snapshot";
/// The sample's CRC as it is, and a second later.
const SAMPLE_CRCS: [u32; 2] = [2309512255, 2288060453];

/// Leaves out the depth.
fn at(x: f32, y: f32, _: f32) -> Vector {
    Vector::new(x, y)
}

fn about_z(angle: f32) -> Spin {
    angle
}

fn z_of(spin: Spin) -> f32 {
    spin
}

/// The same across its depth.
fn terrain(profile: &[f32], size: Vector) -> Shape {
    Shape::heightfield(profile.iter().copied(), size)
}

/// Its top is level, at a height of 0.
fn slab(half: f32) -> Shape {
    let corners = [(-half, 0.0), (half, 0.0), (half, -1.0), (-half, -1.0)];
    Shape::mesh(corners.map(|(x, y)| Vector::new(x, y)), [[0, 2, 1], [0, 3, 2]])
}
