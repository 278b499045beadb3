use crate::{Aabb, Capsule, Fixed, Sphere, Vec3};

/// Half of a line.
///
/// Each cast gives the distance to the first point of a shape, which is 0 from inside it, or `None`
/// for a miss.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "state", derive(rollback_ecs::State))]
pub struct Ray {
    origin: Vec3,
    direction: Vec3,
}

impl Ray {
    /// `direction` may have any length. With zero, the ray hits only the shapes that it starts in.
    pub fn new(origin: Vec3, direction: Vec3) -> Self {
        Self { origin, direction: direction.normalize() }
    }

    /// Where it starts.
    pub const fn origin(self) -> Vec3 {
        self.origin
    }

    /// Where it points, with length 1.
    pub const fn direction(self) -> Vec3 {
        self.direction
    }

    /// The point at this distance along it.
    pub fn at(self, distance: Fixed) -> Vec3 {
        self.origin + self.direction * distance
    }

    /// The distance to `sphere`.
    pub fn cast_sphere(self, sphere: Sphere) -> Option<Fixed> {
        if sphere.contains(self.origin) {
            return Some(Fixed::ZERO);
        }
        let nearest = (sphere.center - self.origin).dot(self.direction);
        let miss = self.at(nearest).distance(sphere.center);
        (nearest > Fixed::ZERO && miss <= sphere.radius).then(|| {
            let half_chord = (sphere.radius.wide().pow(2) - miss.wide().pow(2)).isqrt();
            (nearest - Fixed::narrow(half_chord)).max(Fixed::ZERO)
        })
    }

    /// The distance to `capsule`.
    pub fn cast_capsule(self, capsule: Capsule) -> Option<Fixed> {
        if capsule.contains(self.origin) {
            return Some(Fixed::ZERO);
        }
        let cap = |center| self.cast_sphere(Sphere::new(center, capsule.radius));
        [cap(capsule.start), cap(capsule.end), self.cast_side(capsule)].into_iter().flatten().min()
    }

    /// Seen along its axis, the side of a capsule is a circle.
    fn cast_side(self, capsule: Capsule) -> Option<Fixed> {
        let axis = (capsule.end - capsule.start).try_normalize()?;
        let flatten = |vector: Vec3| vector - axis * vector.dot(axis);
        let across = flatten(self.direction);
        let flat_ray = Self::new(flatten(self.origin - capsule.start), across);
        let distance =
            flat_ray.cast_sphere(Sphere::new(Vec3::ZERO, capsule.radius))? / across.length();
        let along = (self.at(distance) - capsule.start).dot(axis);
        (Fixed::ZERO..=capsule.start.distance(capsule.end)).contains(&along).then_some(distance)
    }

    /// The distance to `aabb`.
    pub fn cast_aabb(self, aabb: Aabb) -> Option<Fixed> {
        let (mut enter, mut leave) = (Fixed::ZERO, Fixed::MAX);
        let lows = (aabb.min - self.origin).to_array();
        let highs = (aabb.max - self.origin).to_array();
        for ((low, high), speed) in lows.into_iter().zip(highs).zip(self.direction.to_array()) {
            if speed != Fixed::ZERO {
                let (first, second) = (low / speed, high / speed);
                enter = enter.max(first.min(second));
                leave = leave.min(first.max(second));
            } else if low > Fixed::ZERO || high < Fixed::ZERO {
                return None;
            }
        }
        (enter <= leave).then_some(enter)
    }
}
