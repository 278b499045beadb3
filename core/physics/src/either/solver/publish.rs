//! Writes a step's results to the components. One that stays the same is not written.

use retick::prelude::*;

use super::super::backend::spin_from_raw;
use super::super::{Asleep, BodyKind, Pose, Vector, Velocity};
use super::{Solver, body_handle, collider_handle};

impl Solver {
    pub(in super::super) fn write_motion(
        &mut self,
        poses: &mut LookupMut<'_, Pose>,
        velocities: &mut LookupMut<'_, Velocity>,
    ) {
        for (entity, link) in &mut self.record.bodies {
            let raw = &self.sets.bodies[body_handle(link.slot)];
            // The game alone says where the others are.
            if matches!(link.body.kind, BodyKind::Dynamic | BodyKind::Kinematic) {
                link.pose = Pose::from_raw(raw.position());
                write(poses, *entity, link.pose);
            }
            let linear = Vector::from_raw(raw.linvel());
            link.velocity = Velocity { linear, angular: spin_from_raw(raw.angvel()) };
            write(velocities, *entity, link.velocity);
        }
        for (entity, link) in &self.record.colliders {
            if link.collider.body.is_some_and(|body| body != *entity) {
                let raw = &self.sets.colliders[collider_handle(link.slot)];
                write(poses, *entity, Pose::from_raw(raw.position()));
            }
        }
    }

    pub(in super::super) fn write_sleep(
        &mut self,
        held: Lookup<'_, Asleep>,
        edit: &mut Edit<'_, Asleep>,
    ) {
        self.record.census.asleep = 0;
        for (entity, link) in &mut self.record.bodies {
            let raw = &self.sets.bodies[body_handle(link.slot)];
            link.is_asleep = raw.is_sleeping() && !raw.is_fixed();
            self.record.census.asleep += usize::from(link.is_asleep);
            if link.is_asleep && !held.contains(*entity) {
                edit.insert(*entity, Asleep);
            }
        }
        for (entity, _) in held.iter() {
            if !self.record.bodies.get(&entity).is_some_and(|link| link.is_asleep) {
                edit.remove(entity);
            }
        }
    }
}

fn write<T: Component + PartialEq>(components: &mut LookupMut<'_, T>, entity: Entity, value: T) {
    if components.get(entity) != Some(&value)
        && let Some(component) = components.get_mut(entity)
    {
        *component = value;
    }
}
