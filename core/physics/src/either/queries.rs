//! Ray casts and their kin. One with a bad argument, such as a NaN or no direction, finds nothing.

use std::fmt;

use retick::prelude::*;

use super::backend::ShapeCastOptions;
use super::solver::entity_of;
use super::{Physics, Pose, Shape, Vector, rapier};

/// Which colliders a query can find. The default is all that are not sensors.
#[derive(Clone, Copy)]
#[must_use]
pub struct Filter<'a> {
    layers: u32,
    sensors: bool,
    except: Option<Entity>,
    only: Option<&'a dyn Fn(Entity) -> bool>,
}

impl<'a> Filter<'a> {
    /// The default.
    pub const fn new() -> Self {
        Self { layers: u32::MAX, sensors: false, except: None, only: None }
    }

    /// Only members of one of these [`Layers`](super::Layers).
    pub const fn layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    /// Whether sensors count.
    pub const fn sensors(self, sensors: bool) -> Self {
        Self { sensors, ..self }
    }

    /// Not this entity's collider, nor any that is attached to it.
    pub const fn except(self, entity: Entity) -> Self {
        Self { except: Some(entity), ..self }
    }

    /// Only colliders whose entity passes this test.
    pub const fn only(self, test: &'a dyn Fn(Entity) -> bool) -> Self {
        Self { only: Some(test), ..self }
    }
}

impl Default for Filter<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Filter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Filter")
            .field("layers", &self.layers)
            .field("sensors", &self.sensors)
            .field("except", &self.except)
            .finish_non_exhaustive()
    }
}

/// What a cast ran into.
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The entity that holds the collider.
    pub collider: Entity,
    /// The body of which that is a part, if any.
    pub body: Option<Entity>,
    /// How far the cast went. It is 0 if it began inside the collider.
    pub distance: f32,
    /// Where it touches the collider.
    pub point: Vector,
    /// The direction out of the collider there. It may be zero if the distance is.
    pub normal: Vector,
}

impl Physics {
    /// The first collider on a ray, up to `reach` away.
    pub fn cast_ray(
        &self,
        origin: Vector,
        direction: Vector,
        reach: f32,
        filter: Filter<'_>,
    ) -> Option<Hit> {
        let ray = rapier::Ray::new(checked(origin)?, direction.normalized()?.raw());
        let reach = checked_reach(reach)?;
        let (handle, hit) =
            self.search(filter, |space| space.cast_ray_and_get_normal(&ray, reach, true))?;
        Some(self.hit(handle, hit.time_of_impact, ray.point_at(hit.time_of_impact), hit.normal))
    }

    /// The first collider that `shape` would touch, if it slid from `start` for up to `reach`.
    pub fn cast_shape(
        &self,
        shape: &Shape,
        start: Pose,
        direction: Vector,
        reach: f32,
        filter: Filter<'_>,
    ) -> Option<Hit> {
        let (shape, start) = (shape.build().ok()?, start.checked().ok()?);
        let direction = direction.normalized()?.raw();
        let options = ShapeCastOptions::with_max_time_of_impact(checked_reach(reach)?);
        let (handle, hit) =
            self.search(filter, |space| space.cast_shape(&start, direction, &*shape.0, options))?;
        Some(self.hit(handle, hit.time_of_impact, hit.witness1, hit.normal1))
    }

    /// The closest point of any collider, up to `reach` away.
    pub fn nearest(&self, point: Vector, reach: f32, filter: Filter<'_>) -> Option<Hit> {
        let (from, reach) = (checked(point)?, checked_reach(reach)?);
        let (handle, found) =
            self.search(filter, |space| space.project_point(from, reach, true))?;
        let away = point - Vector::from_raw(found.point);
        let normal = away.normalized().unwrap_or_default().raw();
        Some(self.hit(handle, away.length(), found.point, normal))
            .filter(|hit| hit.distance <= reach)
    }

    /// The entities whose colliders hold `point`, in order.
    pub fn containing(&self, point: Vector, filter: Filter<'_>) -> Vec<Entity> {
        let Some(point) = checked(point) else { return Vec::new() };
        self.search(filter, |space| in_order(space.intersect_point(point)))
    }

    /// The entities whose colliders overlap `shape`, in order.
    pub fn overlapping(&self, shape: &Shape, pose: Pose, filter: Filter<'_>) -> Vec<Entity> {
        let (Ok(shape), Ok(pose)) = (shape.build(), pose.checked()) else { return Vec::new() };
        self.search(filter, |space| in_order(space.intersect_shape(pose, &*shape.0)))
    }

    fn search<T>(&self, filter: Filter<'_>, ask: impl FnOnce(rapier::QueryPipeline<'_>) -> T) -> T {
        let admits = |_, collider: &rapier::Collider| {
            let entity = entity_of(collider.user_data);
            let is_excepted = |except| except == entity || self.body_of(collider) == Some(except);
            collider.collision_groups().memberships.bits() & filter.layers != 0
                && (filter.sensors || !collider.is_sensor())
                && !filter.except.is_some_and(is_excepted)
                && filter.only.is_none_or(|test| test(entity))
        };
        let sets = &self.solver.sets;
        ask(sets.broad_phase.as_query_pipeline(
            sets.narrow_phase.query_dispatcher(),
            &sets.bodies,
            &sets.colliders,
            rapier::QueryFilter::new().predicate(&admits),
        ))
    }

    fn body_of(&self, collider: &rapier::Collider) -> Option<Entity> {
        collider.parent().map(|body| entity_of(self.solver.sets.bodies[body].user_data))
    }

    fn hit(
        &self,
        handle: rapier::ColliderHandle,
        distance: f32,
        point: rapier::Vector,
        normal: rapier::Vector,
    ) -> Hit {
        let raw = &self.solver.sets.colliders[handle];
        let [point, normal] = [point, normal].map(Vector::from_raw);
        Hit { collider: entity_of(raw.user_data), body: self.body_of(raw), distance, point, normal }
    }
}

fn checked(point: Vector) -> Option<rapier::Vector> {
    Pose::at(point).checked().ok().map(|pose| pose.translation)
}

/// Parry takes the greatest number to mean a miss, so an endless reach must stay below it.
fn checked_reach(reach: f32) -> Option<f32> {
    const BEYOND_ANY_POSITION: f32 = 1e8;
    (reach >= 0.0).then(|| reach.clamp(0.0, BEYOND_ANY_POSITION))
}

fn in_order<'a>(
    found: impl Iterator<Item = (rapier::ColliderHandle, &'a rapier::Collider)>,
) -> Vec<Entity> {
    let mut entities: Vec<Entity> = found.map(|(_, raw)| entity_of(raw.user_data)).collect();
    entities.sort_unstable();
    entities
}
