use retick::prelude::*;

use super::backend::{self, AXES};
use super::{Shared, Vector, rapier};
use crate::common::fault::{Problem, Quantity};

/// A hull must be at least this thick, as a share of its length.
const MIN_HULL_THICKNESS: f32 = 1e-4;

/// The form of a [`Collider`](super::Collider). Build one with the function of its name.
///
/// Polylines, meshes and heightfields are for levels: they have no mass, and no inside.
#[derive(State, Clone, Debug, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the functions that build the variants explain their fields")]
pub enum Shape {
    /// See [`Shape::ball`].
    #[non_exhaustive]
    Ball { radius: f32 },
    /// See [`Shape::cuboid`].
    #[non_exhaustive]
    Cuboid { half_size: Vector },
    /// See [`Shape::capsule`].
    #[non_exhaustive]
    Capsule { half_height: f32, radius: f32 },
    /// See [`Shape::cylinder`].
    #[non_exhaustive]
    Cylinder { half_height: f32, radius: f32 },
    /// See [`Shape::hull`].
    #[non_exhaustive]
    Hull { points: Shared<Vector> },
    /// See [`Shape::polyline`].
    #[non_exhaustive]
    Polyline { points: Shared<Vector> },
    /// See [`Shape::mesh`].
    #[non_exhaustive]
    Mesh { vertices: Shared<Vector>, triangles: Shared<[u32; 3]> },
    /// See [`Shape::heightfield`].
    #[non_exhaustive]
    Heightfield { heights: Shared<f32>, columns: u32, scale: Vector },
}

impl Shape {
    /// A disc or a sphere.
    pub const fn ball(radius: f32) -> Self {
        Self::Ball { radius }
    }

    /// A rectangle or a box, which reaches this far from its middle along each axis.
    pub const fn cuboid(half_size: Vector) -> Self {
        Self::Cuboid { half_size }
    }

    /// All within `radius` of the line from `half_height` below its middle to as far above.
    pub const fn capsule(half_height: f32, radius: f32) -> Self {
        Self::Capsule { half_height, radius }
    }

    /// An upright cylinder. In 2D that is a rectangle.
    pub const fn cylinder(half_height: f32, radius: f32) -> Self {
        Self::Cylinder { half_height, radius }
    }

    /// The smallest convex shape that holds these points.
    pub fn hull(points: impl IntoIterator<Item = Vector>) -> Self {
        Self::Hull { points: points.into_iter().collect() }
    }

    /// A line through these points in turn. To close it, end with the first.
    pub fn polyline(points: impl IntoIterator<Item = Vector>) -> Self {
        Self::Polyline { points: points.into_iter().collect() }
    }

    /// Triangles, each of which names three vertices by position. Those with no area are ignored.
    pub fn mesh(
        vertices: impl IntoIterator<Item = Vector>,
        triangles: impl IntoIterator<Item = [u32; 3]>,
    ) -> Self {
        Self::Mesh {
            vertices: vertices.into_iter().collect(),
            triangles: triangles.into_iter().collect(),
        }
    }

    pub(super) fn has_mass(&self) -> bool {
        !matches!(self, Self::Polyline { .. } | Self::Mesh { .. } | Self::Heightfield { .. })
    }

    /// It depends on nothing but the shape, so a snapshot need not hold the result.
    pub(super) fn build(&self) -> Result<rapier::SharedShape, Problem> {
        match *self {
            Self::Ball { radius } => {
                Quantity::Size.check([radius]).map(|()| rapier::SharedShape::ball(radius))
            }
            Self::Cuboid { half_size } => {
                Quantity::Size.check(half_size.to_array())?;
                Ok(rapier::SharedShape::new(rapier::Cuboid::new(half_size.raw())))
            }
            Self::Capsule { half_height, radius } => {
                Quantity::Size.check([half_height, radius])?;
                Ok(rapier::SharedShape::capsule_y(half_height, radius))
            }
            Self::Cylinder { half_height, radius } => {
                Quantity::Size.check([half_height, radius])?;
                Ok(backend::cylinder(half_height, radius))
            }
            Self::Hull { ref points } => hull(points),
            Self::Polyline { ref points } => polyline(points),
            Self::Mesh { ref vertices, ref triangles } => mesh(vertices, triangles),
            Self::Heightfield { ref heights, columns, scale } => {
                Quantity::Size.check(scale.to_array())?;
                Quantity::Point.check(heights.iter().map(|height| height * scale.y))?;
                backend::heightfield(heights, columns as usize, scale)
            }
        }
    }
}

fn checked(points: &[Vector]) -> Result<Vec<rapier::Vector>, Problem> {
    Quantity::Point.check(points.iter().flat_map(|point| point.to_array()))?;
    Ok(points.iter().map(|point| point.raw()).collect())
}

fn hull(points: &[Vector]) -> Result<rapier::SharedShape, Problem> {
    let raw = checked(points)?;
    spans_every_axis(points)
        .and_then(|()| rapier::SharedShape::convex_hull(&raw))
        .ok_or(Problem::FlatHull)
}

/// Takes out the longest offset's direction once for each axis, and something must be left each time.
fn spans_every_axis(points: &[Vector]) -> Option<()> {
    let first = *points.first()?;
    let mut offsets: Vec<Vector> = points.iter().map(|point| *point - first).collect();
    let mut least = 0.0;
    for axis in 0..AXES {
        let longer = |one: Vector, other: Vector| match other.dot(other) > one.dot(one) {
            true => other,
            false => one,
        };
        let longest = offsets.iter().copied().reduce(longer)?;
        if axis == 0 {
            least = longest.length() * MIN_HULL_THICKNESS;
        }
        Quantity::Size
            .check([longest.length() / 4.0])
            .ok()
            .filter(|()| longest.length() >= least)?;
        let direction = longest.normalized()?;
        offsets.iter_mut().for_each(|offset| *offset -= direction * offset.dot(direction));
    }
    Some(())
}

fn polyline(points: &[Vector]) -> Result<rapier::SharedShape, Problem> {
    let mut raw = checked(points)?;
    raw.dedup();
    if raw.len() < 2 {
        return Err(Problem::ShortPolyline);
    }
    Ok(rapier::SharedShape::polyline(raw, None))
}

fn mesh(vertices: &[Vector], triangles: &[[u32; 3]]) -> Result<rapier::SharedShape, Problem> {
    let raw = checked(vertices)?;
    if triangles.as_flattened().iter().any(|index| *index as usize >= raw.len()) {
        return Err(Problem::MeshIndex);
    }
    let has_area = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|index| vertices[index as usize]);
        (b - a).cross(c - a) != backend::NO_SPIN
    };
    let triangles = triangles.iter().copied().filter(has_area).collect();
    rapier::SharedShape::trimesh_with_flags(raw, triangles, backend::MESH_FLAGS)
        .map_err(|_| Problem::EmptyMesh)
}
