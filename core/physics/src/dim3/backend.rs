//! Where rapier's 3D interface differs from its 2D one.

pub(super) use rapier3d::parry::query::ShapeCastOptions;
pub(super) use rapier3d::prelude as rapier;

use super::{Shape, Spin, Vector};
use crate::common::fault::Problem;

pub(super) const AXES: usize = 3;
pub(super) const SPIN_AXES: usize = 3;
pub(super) const NO_SPIN: Spin = Vector::ZERO;
pub(super) const JOINT_SPIN_AXES: [rapier::JointAxis; SPIN_AXES] =
    [rapier::JointAxis::AngX, rapier::JointAxis::AngY, rapier::JointAxis::AngZ];
/// So that a hinge turns as it would in 2D.
pub(super) const HINGE_AXIS: Vector = Vector::Z;
/// Bodies slide over the seams between triangles without catching on them.
pub(super) const MESH_FLAGS: rapier::TriMeshFlags =
    rapier::TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED;

pub(super) fn spin_parts(spin: Spin) -> [f32; SPIN_AXES] {
    spin.to_array()
}

pub(super) fn raw_spin(parts: [f32; SPIN_AXES]) -> rapier::AngVector {
    parts.into()
}

pub(super) fn spin_from_raw(raw: rapier::AngVector) -> Spin {
    Vector::from_raw(raw)
}

pub(super) fn cylinder(half_height: f32, radius: f32) -> rapier::SharedShape {
    rapier::SharedShape::cylinder(half_height, radius)
}

pub(super) fn heightfield(
    heights: &[f32],
    columns: usize,
    scale: Vector,
) -> Result<rapier::SharedShape, Problem> {
    if columns < 2 || !heights.len().is_multiple_of(columns) || heights.len() / columns < 2 {
        return Err(Problem::HeightfieldGrid);
    }
    let by_column = (0..columns).flat_map(|x| heights[x..].iter().step_by(columns).copied());
    let grid = rapier::Array2::new(heights.len() / columns, columns, by_column.collect());
    let flags = rapier::HeightFieldFlags::FIX_INTERNAL_EDGES;
    Ok(rapier::SharedShape::heightfield_with_flags(grid, scale.raw(), flags))
}

impl Shape {
    /// Ground through a grid of heights: rows of `columns` along X, one after another along Z. It is
    /// `scale.x` by `scale.z` and centred on its origin, and `scale.y` multiplies the heights.
    pub fn heightfield(
        heights: impl IntoIterator<Item = f32>,
        columns: u32,
        scale: Vector,
    ) -> Self {
        Self::Heightfield { heights: heights.into_iter().collect(), columns, scale }
    }
}
