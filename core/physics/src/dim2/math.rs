use retick::prelude::*;

use super::backend::rapier;

/// A point or a direction. Its arithmetic gives the same bits on every platform.
#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
pub struct Vector {
    /// To the right.
    pub x: f32,
    /// Upwards.
    pub y: f32,
}

/// An angle, an angular velocity or a torque, anticlockwise.
pub type Spin = f32;

impl Vector {
    /// No length.
    pub const ZERO: Self = Self::new(0.0, 0.0);
    /// One unit to the right.
    pub const X: Self = Self::new(1.0, 0.0);
    /// One unit up.
    pub const Y: Self = Self::new(0.0, 1.0);

    /// The vector with these parts.
    pub const fn new(x: f32, y: f32) -> Self {
        Self { x, y }
    }

    /// Its parts.
    pub const fn to_array(self) -> [f32; 2] {
        [self.x, self.y]
    }

    /// The torque of the force `other`, when it acts at this offset.
    pub fn cross(self, other: Self) -> Spin {
        self.x * other.y - self.y * other.x
    }

    /// The nearest fixed-point vector.
    pub fn to_fixed(self) -> Vec2 {
        Vec2::new(Fixed::from_f32(self.x), Fixed::from_f32(self.y))
    }
}

impl From<[f32; 2]> for Vector {
    fn from([x, y]: [f32; 2]) -> Self {
        Self { x, y }
    }
}

impl From<Vec2> for Vector {
    fn from(fixed: Vec2) -> Self {
        fixed.to_f32().into()
    }
}

/// An orientation.
#[derive(State, Clone, Copy, Debug, PartialEq)]
pub struct Rotation {
    cos: f32,
    sin: f32,
}

impl Rotation {
    /// Not turned.
    pub const IDENTITY: Self = Self { cos: 1.0, sin: 0.0 };

    /// Turned by this angle.
    pub fn new(angle: Spin) -> Self {
        Self::from_raw(rapier::Rotation::new(angle))
    }

    /// Its angle, from −π to π.
    pub fn angle(self) -> Spin {
        self.raw().angle()
    }

    /// Its cosine and sine.
    pub const fn to_array(self) -> [f32; 2] {
        [self.cos, self.sin]
    }

    /// From a cosine and a sine, or any direction.
    pub const fn from_array([cos, sin]: [f32; 2]) -> Self {
        Self { cos, sin }
    }

    pub(super) fn raw(self) -> rapier::Rotation {
        rapier::Rotation::from_cos_sin_unchecked(self.cos, self.sin)
    }

    pub(super) fn from_raw(raw: rapier::Rotation) -> Self {
        Self { cos: raw.re, sin: raw.im }
    }
}
