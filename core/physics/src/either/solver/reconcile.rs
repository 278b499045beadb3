//! Brings the game's edits into the solver. Whatever is refused is taken out of it.
//!
//! The solver is cloned at the first real difference, so writing the same value again costs no history.

use std::borrow::Cow;

use retick::prelude::*;

use super::super::backend::{raw_spin, spin_parts};
use super::super::{Body, BodyKind, Collider, Fault, Force, Impulse, Joint, rapier};
use super::{
    BodyLink, ColliderLink, Holder, JointLink, Scene, Solver, body_handle, collider_handle,
    joint_handle, user_data,
};
use crate::common::fault::Problem;

pub(super) struct Draft<'a> {
    scene: &'a Scene<'a>,
    pub(super) solver: Cow<'a, Solver>,
    pub(super) faults: Vec<Fault>,
    pub(super) struck: Vec<Entity>,
}

impl<'a> Draft<'a> {
    /// Bodies come first, since the rest hangs on them. Impulses come last, when masses are known.
    pub(super) fn reconcile(before: &'a Solver, scene: &'a Scene<'a>) -> Self {
        let solver = Cow::Borrowed(before);
        let mut draft = Self { scene, solver, faults: Vec::new(), struck: Vec::new() };
        let record = &before.record;
        draft.each(record.bodies.keys(), scene.bodies, Self::body, Solver::remove_body);
        draft.each(
            record.colliders.keys(),
            scene.colliders,
            Self::collider,
            Solver::remove_collider,
        );
        draft.each(record.joints.keys(), scene.joints, Self::joint, Solver::remove_joint);
        for (entity, impulse) in scene.impulses.iter().filter(|(_, held)| **held != Impulse::ZERO) {
            let applied = draft.impulse(entity, *impulse);
            draft.accept(entity, applied);
        }
        if record.settings.is_some_and(|old| old.gravity != scene.settings.gravity) {
            draft.solver.to_mut().sets.bodies.iter_mut().for_each(|(_, raw)| raw.wake_up(true));
        }
        draft
    }

    fn each<T: Component>(
        &mut self,
        known: impl Iterator<Item = &'a Entity> + Clone,
        wanted: Lookup<'_, T>,
        apply: fn(&mut Self, Entity, &T) -> Result<(), Problem>,
        remove: fn(&mut Solver, Entity),
    ) {
        for gone in known.clone().filter(|entity| !wanted.contains(**entity)) {
            remove(self.solver.to_mut(), *gone);
        }
        // Both are in order of index.
        let mut known = known.peekable();
        for (entity, component) in wanted.iter() {
            while known.next_if(|other| **other < entity).is_some() {}
            let applied = apply(self, entity, component);
            if !self.accept(entity, applied) && known.peek() == Some(&&entity) {
                remove(self.solver.to_mut(), entity);
            }
        }
    }

    fn accept(&mut self, entity: Entity, result: Result<(), Problem>) -> bool {
        self.faults.extend(result.err().map(|problem| Fault { entity: Some(entity), problem }));
        result.is_ok()
    }

    fn body(&mut self, entity: Entity, body: &Body) -> Result<(), Problem> {
        let scene = self.scene;
        let pose = scene.poses.get(entity).copied().unwrap_or_default();
        let velocity = scene.velocities.get(entity).copied().unwrap_or_default();
        let force = scene.forces.get(entity).copied().unwrap_or_default();
        let force = if self.accept(entity, force.check()) { force } else { Force::ZERO };
        // Rapier disables a body whose numbers overflow. It starts again from its last good pose.
        let old = self.solver.record.bodies.get(&entity).copied().filter(|old| {
            old.body.kind == body.kind
                && self.solver.sets.bodies[body_handle(old.slot)].is_enabled()
        });
        let is_woken = old.is_some_and(|old| old.is_asleep && !scene.asleep.contains(entity));
        let wanted = (*body, pose, velocity, force);
        if !is_woken
            && old.is_some_and(|old| (old.body, old.pose, old.velocity, old.force) == wanted)
        {
            return Ok(());
        }
        body.check()?;
        velocity.check()?;
        let raw_pose = pose.checked()?;

        let solver = self.solver.to_mut();
        let slot = old.map(|old| old.slot).unwrap_or_else(|| {
            solver.remove_body(entity);
            let raw = body.builder().pose(raw_pose).user_data(user_data(entity));
            solver.sets.bodies.insert(raw).into_raw_parts()
        });
        let raw = &mut solver.sets.bodies[body_handle(slot)];
        if old.is_none_or(|old| old.body != *body) {
            body.configure(raw);
        }
        if old.is_some_and(|old| old.pose != pose) {
            match body.kind {
                BodyKind::Animated => raw.set_next_kinematic_position(raw_pose),
                _ => raw.set_position(raw_pose, true),
            }
        }
        body.set_velocity(raw, velocity);
        raw.reset_forces(false);
        raw.reset_torques(false);
        raw.add_force(force.linear.raw(), false);
        raw.add_torque(raw_spin(spin_parts(force.angular)), false);
        raw.wake_up(true);
        let link = BodyLink { slot, body: *body, pose, velocity, force, is_asleep: false };
        solver.record.bodies.insert(entity, link);
        Ok(())
    }

    fn holder(&self, entity: Entity, collider: &Collider) -> Result<Holder, Problem> {
        let has_body = self.scene.bodies.contains(entity);
        let body = match collider.body {
            Some(other) if other != entity && has_body => return Err(Problem::TwoBodies),
            Some(other) => other,
            None if has_body => entity,
            None => {
                return Ok(Holder::World(
                    self.scene.poses.get(entity).copied().unwrap_or_default(),
                ));
            }
        };
        let link = self.solver.record.bodies.get(&body).ok_or(Problem::NoBodyForCollider(body))?;
        Ok(Holder::Body(link.slot))
    }

    fn collider(&mut self, entity: Entity, collider: &Collider) -> Result<(), Problem> {
        let holder = self.holder(entity, collider)?;
        let old = self.solver.record.colliders.get(&entity);
        let old = old.and_then(|old| {
            Some((old, self.solver.sets.colliders.get(collider_handle(old.slot))?))
        });
        if old.is_some_and(|(old, raw)| {
            old.holder == holder && old.collider == *collider && raw.is_enabled()
        }) {
            return Ok(());
        }
        let same_shape = old.filter(|(old, _)| old.collider.shape == collider.shape);
        let built = same_shape.map(|(_, raw)| raw.shared_shape().clone());
        let mut raw = collider.builder(built)?.user_data(user_data(entity));
        if let Holder::World(pose) = holder {
            raw.position = pose.checked()? * raw.position;
        }

        let solver = self.solver.to_mut();
        solver.remove_collider(entity);
        let sets = &mut solver.sets;
        let handle = match holder {
            Holder::World(_) => sets.colliders.insert(raw),
            Holder::Body(slot) => {
                sets.bodies[body_handle(slot)].wake_up(true);
                sets.colliders.insert_with_parent(raw, body_handle(slot), &mut sets.bodies)
            }
        };
        let link =
            ColliderLink { slot: handle.into_raw_parts(), collider: collider.clone(), holder };
        solver.record.colliders.insert(entity, link);
        Ok(())
    }

    fn joint(&mut self, entity: Entity, joint: &Joint) -> Result<(), Problem> {
        let record = &self.solver.record;
        let [first, second] = joint.bodies.map(|body| {
            let link = record.bodies.get(&body).ok_or(Problem::NoBodyForJoint(body));
            link.map(|link| body_handle(link.slot))
        });
        let (first, second) = (first?, second?);
        // Rapier drops a joint with either of its bodies.
        let old = record.joints.get(&entity).copied().filter(|old| {
            old.joint.bodies == joint.bodies
                && self.solver.sets.joints.contains(joint_handle(old.slot))
        });
        if old.is_some_and(|old| old.joint == *joint) {
            return Ok(());
        }
        let data = joint.build()?;

        let solver = self.solver.to_mut();
        let kept = old.and_then(|old| solver.sets.joints.get_mut(joint_handle(old.slot), true));
        let slot = if let (Some(raw), Some(old)) = (kept, old) {
            raw.data = data;
            old.slot
        } else {
            solver.remove_joint(entity);
            solver.sets.joints.insert(first, second, data, true).into_raw_parts()
        };
        solver.record.joints.insert(entity, JointLink { slot, joint: *joint });
        Ok(())
    }

    fn impulse(&mut self, entity: Entity, impulse: Impulse) -> Result<(), Problem> {
        impulse.check()?;
        let Some(&BodyLink { slot, .. }) = self.solver.record.bodies.get(&entity) else {
            return Ok(());
        };
        let sets = &mut self.solver.to_mut().sets;
        let raw = &mut sets.bodies[body_handle(slot)];
        raw.recompute_mass_properties_from_colliders(&sets.colliders);
        raw.apply_impulse(impulse.linear.raw(), true);
        raw.apply_torque_impulse(raw_spin(spin_parts(impulse.angular)), true);
        self.struck.push(entity);
        Ok(())
    }
}

impl Solver {
    /// Rapier drops the body's colliders and joints too. Their links go when their turn comes.
    fn remove_body(&mut self, entity: Entity) {
        let Some(link) = self.record.bodies.remove(&entity) else { return };
        let sets = &mut self.sets;
        sets.bodies.remove(
            body_handle(link.slot),
            &mut sets.islands,
            &mut sets.colliders,
            &mut sets.joints,
            &mut rapier::MultibodyJointSet::new(),
            &mut rapier::SoftBodySet::new(),
            true,
        );
    }

    fn remove_collider(&mut self, entity: Entity) {
        let Some(link) = self.record.colliders.remove(&entity) else { return };
        let (sets, soft_bodies) = (&mut self.sets, &mut rapier::SoftBodySet::new());
        let handle = collider_handle(link.slot);
        sets.colliders.remove(handle, &mut sets.islands, &mut sets.bodies, soft_bodies, true);
    }

    fn remove_joint(&mut self, entity: Entity) {
        if let Some(link) = self.record.joints.remove(&entity) {
            self.sets.joints.remove(joint_handle(link.slot), true);
        }
    }
}
