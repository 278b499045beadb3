use retick::prelude::*;

use super::backend::rapier;

/// A point or a direction. Its arithmetic gives the same bits on every platform.
#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
pub struct Vector {
    /// To the right.
    pub x: f32,
    /// Upwards.
    pub y: f32,
    /// Towards the viewer.
    pub z: f32,
}

/// An angle, an angular velocity or a torque: the axis, times the amount.
pub type Spin = Vector;

impl Vector {
    /// No length.
    pub const ZERO: Self = Self::new(0.0, 0.0, 0.0);
    /// One unit to the right.
    pub const X: Self = Self::new(1.0, 0.0, 0.0);
    /// One unit up.
    pub const Y: Self = Self::new(0.0, 1.0, 0.0);
    /// One unit towards the viewer.
    pub const Z: Self = Self::new(0.0, 0.0, 1.0);

    /// The vector with these parts.
    pub const fn new(x: f32, y: f32, z: f32) -> Self {
        Self { x, y, z }
    }

    /// Its parts.
    pub const fn to_array(self) -> [f32; 3] {
        [self.x, self.y, self.z]
    }

    /// The cross product: the torque of the force `other`, when it acts at this offset.
    #[must_use]
    pub fn cross(self, other: Self) -> Spin {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    /// The nearest fixed-point vector.
    pub fn to_fixed(self) -> Vec3 {
        let [x, y, z] = self.to_array().map(Fixed::from_f32);
        Vec3::new(x, y, z)
    }
}

impl From<[f32; 3]> for Vector {
    fn from([x, y, z]: [f32; 3]) -> Self {
        Self { x, y, z }
    }
}

impl From<Vec3> for Vector {
    fn from(fixed: Vec3) -> Self {
        fixed.to_f32().into()
    }
}

/// An orientation, held as a quaternion.
#[derive(State, Clone, Copy, Debug, PartialEq)]
pub struct Rotation {
    x: f32,
    y: f32,
    z: f32,
    w: f32,
}

impl Rotation {
    /// Not turned.
    pub const IDENTITY: Self = Self::from_array([0.0, 0.0, 0.0, 1.0]);

    /// Turned about this axis, by its length.
    pub fn new(angle: Spin) -> Self {
        Self::from_raw(rapier::Rotation::from_scaled_axis(angle.raw()))
    }

    /// Its axis, times its angle.
    pub fn angle(self) -> Spin {
        Vector::from_raw(self.raw().to_scaled_axis())
    }

    /// The quaternion's x, y, z and w.
    pub const fn to_array(self) -> [f32; 4] {
        [self.x, self.y, self.z, self.w]
    }

    /// From a quaternion's x, y, z and w.
    pub const fn from_array([x, y, z, w]: [f32; 4]) -> Self {
        Self { x, y, z, w }
    }

    pub(super) fn raw(self) -> rapier::Rotation {
        rapier::Rotation::from_array(self.to_array())
    }

    pub(super) fn from_raw(raw: rapier::Rotation) -> Self {
        Self::from_array(raw.to_array())
    }
}
