use serde::{Deserialize, Serialize};

use crate::vector::{determinant, vector};
use crate::{Fixed, Vec2};

/// A point or direction in right-handed space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "state", derive(rollback_ecs::State))]
pub struct Vec3 {
    /// The first part.
    pub x: Fixed,
    /// The second part.
    pub y: Fixed,
    /// The third part.
    pub z: Fixed,
}

vector!(Vec3, 3, x, y, z);

impl Vec3 {
    /// One along +x.
    pub const X: Self = Self::from_ints(1, 0, 0);
    /// One along +y.
    pub const Y: Self = Self::from_ints(0, 1, 0);
    /// One along +z.
    pub const Z: Self = Self::from_ints(0, 0, 1);

    /// The cross product.
    #[must_use]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            determinant(self.y, other.z, self.z, other.y),
            determinant(self.z, other.x, self.x, other.z),
            determinant(self.x, other.y, self.y, other.x),
        )
    }

    /// Turned by `angle` around `axis`, by the right-hand rule. A zero axis changes nothing.
    #[must_use]
    pub fn rotate(self, axis: Self, angle: Fixed) -> Self {
        let Some(axis) = axis.try_normalize() else { return self };
        let (sin, cos) = angle.sin_cos();
        let along = axis * self.dot(axis);
        along + (self - along) * cos + axis.cross(self) * sin
    }

    /// The point on the ground of a y-up world. Undoes [`Vec2::at_height`].
    pub const fn xz(self) -> Vec2 {
        Vec2::new(self.x, self.z)
    }
}
