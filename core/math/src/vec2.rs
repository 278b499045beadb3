use serde::{Deserialize, Serialize};

use crate::vector::{determinant, vector};
use crate::{Fixed, Vec3};

/// A point or direction in a plane. Angles run from +x toward +y.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "state", derive(rollback_ecs::State))]
pub struct Vec2 {
    /// The first part.
    pub x: Fixed,
    /// The second part.
    pub y: Fixed,
}

vector!(Vec2, 2, x, y);

impl Vec2 {
    /// One along +x.
    pub const X: Self = Self::from_ints(1, 0);
    /// One along +y.
    pub const Y: Self = Self::from_ints(0, 1);

    /// The direction of `angle`, with length 1.
    pub fn from_angle(angle: Fixed) -> Self {
        Self::new(angle.cos(), angle.sin())
    }

    /// The angle from +x, from −π to π. Zero gives 0.
    pub fn angle(self) -> Fixed {
        self.y.atan2(self.x)
    }

    /// The shorter turn from this direction to `other`, from −π to π.
    pub fn angle_to(self, other: Self) -> Fixed {
        let (from, to) = (self.normalize(), other.normalize());
        from.cross(to).atan2(from.dot(to))
    }

    /// The cross product: positive if the shorter turn to `other` is a positive one.
    pub fn cross(self, other: Self) -> Fixed {
        determinant(self.x, other.y, self.y, other.x)
    }

    /// Turned by a quarter turn.
    #[must_use]
    pub fn perp(self) -> Self {
        Self::new(-self.y, self.x)
    }

    /// Turned by `angle`.
    #[must_use]
    pub fn rotate(self, angle: Fixed) -> Self {
        let (sin, cos) = angle.sin_cos();
        Self::new(determinant(self.x, cos, self.y, sin), self.dot(Self::new(sin, cos)))
    }

    /// Takes this as a point (x, z) on the ground of a y-up world. Undoes [`Vec3::xz`].
    pub const fn at_height(self, height: Fixed) -> Vec3 {
        Vec3::new(self.x, height, self.y)
    }
}
