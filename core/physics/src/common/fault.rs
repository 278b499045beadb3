//! The values that the solver is never given, and what the game is told of them.

use std::fmt;

use retick::prelude::*;

/// A component that the solver refuses, and leaves out until it is put right. It prints as a
/// sentence that names the cause.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fault {
    pub(crate) entity: Option<Entity>,
    pub(crate) problem: Problem,
}

impl Fault {
    /// Who holds the component. `None` if the fault is in the `Physics` resource.
    pub fn entity(&self) -> Option<Entity> {
        self.entity
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.entity.iter().try_for_each(|entity| write!(f, "entity {entity}: "))?;
        self.problem.fmt(f)
    }
}

impl std::error::Error for Fault {}

/// Snapshots hold these by their place, as they do each [`Quantity`]: add only at the end.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Problem {
    #[error("{0}")]
    OutOfRange(Quantity),
    #[error("a rotation must be finite and not all zeros")]
    Rotation,
    #[error("the points of a hull must span an area in 2D, and a volume in 3D")]
    FlatHull,
    #[error("a polyline needs two different points")]
    ShortPolyline,
    #[error("a triangle of the mesh names a vertex that it does not have")]
    MeshIndex,
    #[error("the mesh has no triangle with an area")]
    EmptyMesh,
    #[error("a heightfield needs 2 columns or more, and in 3D 2 full rows or more")]
    HeightfieldGrid,
    #[error("the Collider is attached to {0}, which is gone or has no valid Body")]
    NoBodyForCollider(Entity),
    #[error("the Collider is attached to another entity, but its own has a Body")]
    TwoBodies,
    #[error("the Joint names {0}, which is gone or has no valid Body")]
    NoBodyForJoint(Entity),
    #[error("the Joint joins a body to itself")]
    JointToItself,
    #[error("Joint.axis must be finite and not zero")]
    JointAxis,
    #[error("the lower of Joint.limits is above the upper")]
    LimitsOrder,
    #[error("only a revolute, prismatic or spherical Joint can have limits or a motor")]
    NoFreeAxis,
}

/// The ranges keep masses, inertias and their inverses finite.
macro_rules! quantities {
    ($($variant:ident $name:literal $low:literal ..= $high:literal,)*) => {
        #[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Quantity {
            $($variant),*
        }

        impl Quantity {
            const fn rule(self) -> (&'static str, f32, f32) {
                match self {
                    $(Self::$variant => ($name, $low, $high)),*
                }
            }
        }
    };
}

quantities! {
    Gravity "Physics.gravity" -1e6..=1e6,
    TickRate "Physics.tick_rate" 1.0..=1e3,
    TimeScale "Physics.time_scale, unless it is 0," 1e-3..=1e1,
    Substeps "Physics.substeps" 1.0..=64.0,
    UnitsPerMetre "Physics.units_per_metre" 1e-3..=1e3,
    MaxSpeed "Physics.max_speed" 1e-3..=1e4,
    Position "a position" -1e6..=1e6,
    Velocity "a Velocity" -1e6..=1e6,
    Force "a Force" -1e15..=1e15,
    Impulse "an Impulse" -1e15..=1e15,
    Damping "a Body's damping" 0.0..=1e6,
    GravityScale "Body.gravity_scale" -1e3..=1e3,
    ExtraMass "Body.extra_mass, unless it is 0," 1e-6..=1e12,
    Size "each size of a Shape" 1e-4..=1e5,
    Point "each point and height of a Shape" -1e5..=1e5,
    Density "Collider.density, unless it is 0," 1e-6..=1e6,
    Friction "Collider.friction" 0.0..=1e3,
    Restitution "Collider.restitution" 0.0..=1e1,
    Length "a Joint's length" 0.0..=1e6,
    Target "a Joint's limits and its motor's targets" -1e6..=1e6,
    Strength "a Joint's stiffness, damping and force" 0.0..=1e15,
}

impl Quantity {
    /// No range holds a NaN.
    pub(crate) fn check(self, values: impl IntoIterator<Item = f32>) -> Result<(), Problem> {
        let (_, low, high) = self.rule();
        let fits = values.into_iter().all(|value| (low..=high).contains(&value));
        fits.then_some(()).ok_or(Problem::OutOfRange(self))
    }

    pub(crate) fn check_unless_zero(self, value: f32) -> Result<(), Problem> {
        self.check((value != 0.0).then_some(value))
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, low, high) = self.rule();
        write!(f, "{name} must be from {low} to {high}")
    }
}
