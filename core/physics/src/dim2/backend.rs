//! Where rapier's 2D interface differs from its 3D one.

pub(super) use rapier2d::parry::query::ShapeCastOptions;
pub(super) use rapier2d::prelude as rapier;

use super::{Shape, Spin, Vector};
use crate::common::fault::Problem;

pub(super) const AXES: usize = 2;
pub(super) const SPIN_AXES: usize = 1;
pub(super) const NO_SPIN: Spin = 0.0;
pub(super) const JOINT_SPIN_AXES: [rapier::JointAxis; SPIN_AXES] = [rapier::JointAxis::AngX];
/// A hinge turns in the plane, whatever its axis.
pub(super) const HINGE_AXIS: Vector = Vector::X;
pub(super) const MESH_FLAGS: rapier::TriMeshFlags = rapier::TriMeshFlags::empty();

pub(super) fn spin_parts(spin: Spin) -> [f32; SPIN_AXES] {
    [spin]
}

pub(super) fn raw_spin([spin]: [f32; SPIN_AXES]) -> rapier::AngVector {
    spin
}

pub(super) fn spin_from_raw(raw: rapier::AngVector) -> Spin {
    raw
}

pub(super) fn cylinder(half_height: f32, radius: f32) -> rapier::SharedShape {
    rapier::SharedShape::cuboid(radius, half_height)
}

pub(super) fn heightfield(
    heights: &[f32],
    columns: usize,
    scale: Vector,
) -> Result<rapier::SharedShape, Problem> {
    if columns < 2 || heights.len() != columns {
        return Err(Problem::HeightfieldGrid);
    }
    Ok(rapier::SharedShape::heightfield(heights.to_vec(), scale.raw()))
}

impl Shape {
    /// Ground through evenly spaced heights. It is `scale.x` wide and centred on its origin, and
    /// `scale.y` multiplies the heights.
    pub fn heightfield(heights: impl IntoIterator<Item = f32>, scale: Vector) -> Self {
        let heights: super::Shared<f32> = heights.into_iter().collect();
        Self::Heightfield { columns: heights.len() as u32, heights, scale }
    }
}
