//! Solid shapes. Each includes its surface, so shapes that touch overlap.

use serde::{Deserialize, Serialize};

use crate::number::FRACTION_BITS;
use crate::{Fixed, Vec3};

/// The points within `radius` of `center`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "state", derive(rollback_ecs::State))]
pub struct Sphere {
    /// The middle.
    pub center: Vec3,
    /// The distance from the middle to the surface.
    pub radius: Fixed,
}

impl Sphere {
    /// From its parts.
    pub const fn new(center: Vec3, radius: Fixed) -> Self {
        Self { center, radius }
    }

    /// Whether `point` is inside.
    pub fn contains(self, point: Vec3) -> bool {
        (point - self.center).is_within(self.radius)
    }

    /// Whether the two share a point.
    pub fn overlaps_sphere(self, other: Self) -> bool {
        (other.center - self.center).is_within(self.radius + other.radius)
    }

    /// Whether the two share a point.
    pub fn overlaps_capsule(self, capsule: Capsule) -> bool {
        self.overlaps_sphere(Self::new(capsule.closest_on_axis(self.center), capsule.radius))
    }

    /// Whether the two share a point.
    pub fn overlaps_aabb(self, aabb: Aabb) -> bool {
        self.contains(aabb.closest_point(self.center))
    }
}

/// The points within `radius` of a line segment: a body, or the path of a fast sphere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "state", derive(rollback_ecs::State))]
pub struct Capsule {
    /// One end of the axis.
    pub start: Vec3,
    /// The other end.
    pub end: Vec3,
    /// The distance from the axis to the surface.
    pub radius: Fixed,
}

impl Capsule {
    /// From its parts.
    pub const fn new(start: Vec3, end: Vec3, radius: Fixed) -> Self {
        Self { start, end, radius }
    }

    /// The point of the axis that is nearest to `point`.
    pub fn closest_on_axis(self, point: Vec3) -> Vec3 {
        let axis = self.end - self.start;
        let along = (point - self.start).dot(axis.normalize()) / axis.length();
        self.start.lerp(self.end, along.clamp(Fixed::ZERO, Fixed::ONE))
    }

    /// Whether `point` is inside.
    pub fn contains(self, point: Vec3) -> bool {
        (point - self.closest_on_axis(point)).is_within(self.radius)
    }

    /// Whether the two share a point.
    pub fn overlaps_sphere(self, sphere: Sphere) -> bool {
        sphere.overlaps_capsule(self)
    }

    /// Whether the two share a point.
    pub fn overlaps_capsule(self, other: Self) -> bool {
        self.sphere_nearest(|point| other.closest_on_axis(point)).overlaps_capsule(other)
    }

    /// Whether the two share a point.
    pub fn overlaps_aabb(self, aabb: Aabb) -> bool {
        self.sphere_nearest(|point| aabb.closest_point(point)).overlaps_aabb(aabb)
    }

    /// Of the spheres along the axis, the one nearest to a convex shape. The distance has one
    /// minimum, so bisection finds it, with no special case for parallel or empty axes.
    fn sphere_nearest(self, closest_point: impl Fn(Vec3) -> Vec3) -> Sphere {
        let direction = (self.end - self.start).normalize();
        let at = |bits| self.start.lerp(self.end, Fixed::from_bits(bits));
        let approaching = |point| (closest_point(point) - point).dot(direction) >= Fixed::ZERO;
        let along = (0..=FRACTION_BITS).rev().fold(0, |along, bit| {
            let further = (along + (1 << bit)).min(Fixed::ONE.to_bits());
            if approaching(at(further)) { further } else { along }
        });
        Sphere::new(at(along), self.radius)
    }
}

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "state", derive(rollback_ecs::State))]
pub struct Aabb {
    /// The corner with the lowest coordinates.
    pub min: Vec3,
    /// The corner with the highest.
    pub max: Vec3,
}

impl Aabb {
    /// The box between any two opposite corners.
    pub fn new(corner: Vec3, opposite: Vec3) -> Self {
        Self { min: corner.min(opposite), max: corner.max(opposite) }
    }

    /// The box that reaches `half_size` to each side of `center`.
    pub fn from_center(center: Vec3, half_size: Vec3) -> Self {
        Self::new(center - half_size, center + half_size)
    }

    /// The point of the box that is nearest to `point`.
    pub fn closest_point(self, point: Vec3) -> Vec3 {
        point.max(self.min).min(self.max)
    }

    /// Whether `point` is inside.
    pub fn contains(self, point: Vec3) -> bool {
        self.closest_point(point) == point
    }

    /// Whether the two share a point.
    pub fn overlaps_sphere(self, sphere: Sphere) -> bool {
        sphere.overlaps_aabb(self)
    }

    /// Whether the two share a point.
    pub fn overlaps_capsule(self, capsule: Capsule) -> bool {
        capsule.overlaps_aabb(self)
    }

    /// Whether the two share a point.
    pub fn overlaps_aabb(self, other: Self) -> bool {
        let (low, high) = (self.min.max(other.min), self.max.min(other.max));
        low.min(high) == low
    }
}
