use bevy::ecs::component::Mutable;
use bevy::prelude::*;

/// A Bevy component that can be drawn between two ticks. For a type of another crate, give the
/// same function to [`Interpolation::custom`](crate::Interpolation::custom).
pub trait Blend: Component<Mutability = Mutable> + Clone + PartialEq {
    /// The value at `fraction` of the way from `self` to `next`. Do not clamp `fraction`: beyond 1,
    /// the value carries on in the same direction. Take whatever cannot be blended from `next`.
    #[must_use]
    fn blend(&self, next: &Self, fraction: f32) -> Self;

    /// How far apart two values are, in the unit of the snap distance. Unless overridden, no change
    /// is large enough to snap.
    fn distance(&self, other: &Self) -> f32 {
        let _ = other;
        0.0
    }

    /// `self`, moved by the difference that leads from `from` to `to`. The default derives it from
    /// [`blend`](Self::blend), and is exact wherever that is linear.
    #[must_use]
    fn shifted(&self, from: &Self, to: &Self) -> Self {
        shift_by_blending(Self::blend, self, from, to)
    }
}

/// The fourth corner of a parallelogram, whose diagonals halve each other.
pub(super) fn shift_by_blending<B>(
    blend: impl Fn(&B, &B, f32) -> B,
    value: &B,
    from: &B,
    to: &B,
) -> B {
    blend(from, &blend(to, value, 0.5), 2.0)
}

impl Blend for Transform {
    fn blend(&self, next: &Self, fraction: f32) -> Self {
        // Unlike `Vec3::lerp`, this leaves an axis that does not move exact, such as a 2D layer.
        let along = |from: Vec3, to: Vec3| from + (to - from) * fraction;
        let rotation = if self.rotation == next.rotation {
            next.rotation
        } else {
            self.rotation.slerp(next.rotation, fraction).normalize()
        };
        Self {
            translation: along(self.translation, next.translation),
            rotation,
            scale: along(self.scale, next.scale),
        }
    }

    fn distance(&self, other: &Self) -> f32 {
        self.translation.distance(other.translation)
    }

    fn shifted(&self, from: &Self, to: &Self) -> Self {
        let rotation = if from.rotation == to.rotation {
            self.rotation
        } else {
            (to.rotation * from.rotation.inverse() * self.rotation).normalize()
        };
        Self {
            translation: self.translation + (to.translation - from.translation),
            rotation,
            scale: self.scale + (to.scale - from.scale),
        }
    }
}
