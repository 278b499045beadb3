use std::sync::Arc;

use retick::prelude::*;

use super::solver::Scene;
use super::{Asleep, Body, Collider, Force, Impulse, Joint, Physics, Pose, Velocity};
use crate::common::Engine;

group! {
    /// The systems that step the bodies. Order your own by `Before=[PhysicsStep]` and
    /// `After=[PhysicsStep]`, or add them before and after calling [`register`].
    pub PhysicsStep;
}

/// Adds physics to a game. Call it in [`Game::register`], and set the [`Physics`] resource in
/// [`Game::setup`].
pub fn register(world: &mut World) {
    world.register::<Engine>().add_system::<NoticePhysicsEdits>().add_system::<StepPhysics>();
}

/// Tells a solver at rest to look at the components again. It does not outlast the step.
#[derive(Component, Clone)]
#[state(name = "physics.Edited")]
struct Edited;

/// A solver that is not at rest looks at everything anyway.
fn note(entity: Entity, physics: &Physics, edited: &mut Edit<'_, Edited>) {
    if physics.is_at_rest() {
        edited.insert(entity, Edited);
    }
}

system! {
    NoticePhysicsEdits Parent=PhysicsStep {
        query! {
            fn place_body(entity: Entity, poses: &mut Edit<Pose>, edited: &mut Edit<Edited>) All=[Body] None=[Pose] {
                poses.insert(entity, Pose::default());
                edited.insert(entity, Edited);
            }
            fn place_collider(entity: Entity, poses: &mut Edit<Pose>, edited: &mut Edit<Edited>) All=[Collider] None=[Pose, Body] {
                poses.insert(entity, Pose::default());
                edited.insert(entity, Edited);
            }
            fn halt_body(entity: Entity, velocities: &mut Edit<Velocity>, edited: &mut Edit<Edited>) All=[Body] None=[Velocity] {
                velocities.insert(entity, Velocity::ZERO);
                edited.insert(entity, Edited);
            }
            fn bodies(entity: Entity, physics: Res<Physics>, edited: &mut Edit<Edited>) Changed=[Body] {
                note(entity, &physics, edited);
            }
            fn colliders(entity: Entity, physics: Res<Physics>, edited: &mut Edit<Edited>) Changed=[Collider] {
                note(entity, &physics, edited);
            }
            fn joints(entity: Entity, physics: Res<Physics>, edited: &mut Edit<Edited>) Changed=[Joint] {
                note(entity, &physics, edited);
            }
            fn poses(entity: Entity, physics: Res<Physics>, edited: &mut Edit<Edited>) Changed=[Pose] {
                note(entity, &physics, edited);
            }
            fn velocities(entity: Entity, physics: Res<Physics>, edited: &mut Edit<Edited>) Changed=[Velocity] {
                note(entity, &physics, edited);
            }
            fn forces(entity: Entity, physics: Res<Physics>, edited: &mut Edit<Edited>) Changed=[Force] {
                note(entity, &physics, edited);
            }
            fn impulses(entity: Entity, physics: Res<Physics>, edited: &mut Edit<Edited>) Changed=[Impulse] {
                note(entity, &physics, edited);
            }
            fn sleepers(entity: Entity, physics: Res<Physics>, edited: &mut Edit<Edited>) Changed=[Asleep] {
                note(entity, &physics, edited);
            }
        }
    }

    StepPhysics Parent=PhysicsStep After=[NoticePhysicsEdits] {
        query! {
            fn step(
                physics: &mut ResMut<Physics>,
                edited: Lookup<Edited>,
                bodies: Lookup<Body>,
                colliders: Lookup<Collider>,
                joints: Lookup<Joint>,
                forces: Lookup<Force>,
                asleep: Lookup<Asleep>,
                poses: &mut LookupMut<Pose>,
                velocities: &mut LookupMut<Velocity>,
                impulses: &mut LookupMut<Impulse>,
                sleep: &mut Edit<Asleep>,
            ) {
                let scene = Scene {
                    is_edited: !edited.is_empty(),
                    settings: physics.settings(),
                    bodies,
                    colliders,
                    joints,
                    forces,
                    asleep,
                    poses: poses.as_lookup(),
                    velocities: velocities.as_lookup(),
                    impulses: impulses.as_lookup(),
                };
                let Some(mut next) = physics.solver.after(&scene) else { return };
                if next.has_stepped {
                    next.solver.write_motion(poses, velocities);
                    next.solver.write_sleep(asleep, sleep);
                }
                for entity in next.struck {
                    impulses.get_mut(entity).into_iter().for_each(|spent| *spent = Impulse::ZERO);
                }
                physics.solver = Arc::new(next.solver);
            }
            fn forget(_entity: Entity) Remove=[Edited] {}
        }
    }
}
