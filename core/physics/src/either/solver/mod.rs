//! Rapier's world, and what ties it to the components.
//!
//! Nothing but a [`Solver`] outlives a step, and all that steers one is in its bytes. Rapier's
//! pipeline keeps memos that change its results, so each step makes a new one.

mod contacts;
mod publish;
mod reconcile;
mod saved;
mod step;

use std::collections::BTreeMap;

use retick::prelude::*;
use serde::{Deserialize, Serialize};

pub(super) use self::step::Settings;
use super::{
    Asleep, Body, Collider, Contact, ContactEvent, Fault, Force, Impulse, Joint, Pose, Velocity,
    rapier,
};

#[derive(Clone, Default)]
pub(super) struct Solver {
    pub(super) sets: Sets,
    pub(super) record: Record,
}

/// No multibodies and no soft bodies are ever made, so their sets are not kept.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Sets {
    islands: rapier::IslandManager,
    pub(super) broad_phase: rapier::BroadPhaseBvh,
    pub(super) narrow_phase: rapier::NarrowPhase,
    pub(super) bodies: rapier::RigidBodySet,
    pub(super) colliders: rapier::ColliderSet,
    joints: rapier::ImpulseJointSet,
}

/// The components as the last step left them, and what it found. A component that differs from its
/// copy here was changed by the game.
#[derive(State, Clone, Default)]
pub(super) struct Record {
    settings: Option<Settings>,
    census: Census,
    bodies: BTreeMap<Entity, BodyLink>,
    colliders: BTreeMap<Entity, ColliderLink>,
    joints: BTreeMap<Entity, JointLink>,
    pub(super) contacts: Vec<Contact>,
    pub(super) events: Vec<ContactEvent>,
    pub(super) faults: Vec<Fault>,
}

/// How many entities hold each component. A removal leaves no change mark, but shows here.
#[derive(State, Clone, Copy, Default, PartialEq)]
struct Census {
    bodies: usize,
    colliders: usize,
    joints: usize,
    forces: usize,
    asleep: usize,
}

/// An index and a generation in one of rapier's sets.
type Slot = (u32, u32);

#[derive(State, Clone, Copy)]
struct BodyLink {
    slot: Slot,
    body: Body,
    pose: Pose,
    velocity: Velocity,
    force: Force,
    is_asleep: bool,
}

#[derive(State, Clone)]
struct ColliderLink {
    slot: Slot,
    collider: Collider,
    holder: Holder,
}

#[derive(State, Clone, Copy, PartialEq)]
enum Holder {
    Body(Slot),
    World(Pose),
}

#[derive(State, Clone, Copy)]
struct JointLink {
    slot: Slot,
    joint: Joint,
}

fn body_handle((index, generation): Slot) -> rapier::RigidBodyHandle {
    rapier::RigidBodyHandle::from_raw_parts(index, generation)
}

fn collider_handle((index, generation): Slot) -> rapier::ColliderHandle {
    rapier::ColliderHandle::from_raw_parts(index, generation)
}

fn joint_handle((index, generation): Slot) -> rapier::ImpulseJointHandle {
    rapier::ImpulseJointHandle::from_raw_parts(index, generation)
}

fn user_data(entity: Entity) -> u128 {
    u128::from(entity.generation()) << 32 | u128::from(entity.index())
}

pub(super) fn entity_of(user_data: u128) -> Entity {
    Entity::new(user_data as u32, (user_data >> 32) as u32)
}

/// What the game wants simulated.
pub(super) struct Scene<'a> {
    /// Whether a component was inserted or written while the solver was at rest.
    pub(super) is_edited: bool,
    pub(super) settings: Settings,
    pub(super) bodies: Lookup<'a, Body>,
    pub(super) colliders: Lookup<'a, Collider>,
    pub(super) joints: Lookup<'a, Joint>,
    pub(super) forces: Lookup<'a, Force>,
    pub(super) asleep: Lookup<'a, Asleep>,
    pub(super) poses: Lookup<'a, Pose>,
    pub(super) velocities: Lookup<'a, Velocity>,
    pub(super) impulses: Lookup<'a, Impulse>,
}

impl Scene<'_> {
    fn census(&self) -> Census {
        Census {
            bodies: self.bodies.len(),
            colliders: self.colliders.len(),
            joints: self.joints.len(),
            forces: self.forces.len(),
            asleep: self.asleep.len(),
        }
    }
}

impl Solver {
    pub(super) fn is_at_rest(&self) -> bool {
        self.sets.islands.num_active_bodies() == 0
    }

    pub(super) fn body(&self, entity: Entity) -> Option<&rapier::RigidBody> {
        self.sets.bodies.get(body_handle(self.record.bodies.get(&entity)?.slot))
    }
}
