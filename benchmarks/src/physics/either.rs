//! Builds a scene for both contenders, in the dimension that includes this.

use rollback_ecs::World;

use super::super::{Contenders, Crate};
use super::physics::{Asleep, Body, Collider, Physics, Pose, Shape, Velocity, register};
use super::{SPIN, bare, flatten};

const FLOOR_MIDDLE: [f32; 3] = [0.0, -1.0, 0.0];
const FLOOR_HALF_SIZE: [f32; 3] = [500.0, 1.0, 500.0];
const CRATE_HALF_SIZE: [f32; 3] = [0.5; 3];

pub(in super::super) fn build(crates: &[Crate]) -> Contenders {
    let mut guest = World::new();
    register(&mut guest);
    let awake = |world: &World| world.storage::<Body>().len() - world.storage::<Asleep>().len();
    Contenders { ours: ours(crates), guest, bare: Box::new(rapier(crates)), awake }
}

fn ours(crates: &[Crate]) -> World {
    let mut world = World::new();
    register(&mut world);
    world.set_resource(Physics::new(60));
    let place = |world: &mut World, middle, half_size| {
        let entity = world.spawn();
        world.set(entity, &Pose::at(flatten(middle).into()));
        world.set(entity, &Collider::new(Shape::cuboid(flatten(half_size).into())));
        entity
    };
    place(&mut world, FLOOR_MIDDLE, FLOOR_HALF_SIZE);
    for it in crates {
        let entity = place(&mut world, it.position, CRATE_HALF_SIZE);
        world.set(entity, &Body::dynamic());
        if it.is_spinning {
            world.set(entity, &Body::kinematic());
            world.set(entity, &Velocity::angular(SPIN.0));
        }
    }
    world
}

fn rapier(crates: &[Crate]) -> impl FnMut() -> usize + use<> {
    let block = |half_size| {
        let shape = bare::Cuboid::new(flatten(half_size).into());
        bare::ColliderBuilder::new(bare::SharedShape::new(shape))
    };
    let mut world = bare::PhysicsWorld::default();
    world.colliders.insert(block(FLOOR_HALF_SIZE).translation(flatten(FLOOR_MIDDLE).into()));
    for it in crates {
        let body = match it.is_spinning {
            true => bare::RigidBodyBuilder::kinematic_velocity_based().angvel(SPIN.1),
            false => bare::RigidBodyBuilder::dynamic(),
        };
        let body = world.bodies.insert(body.translation(flatten(it.position).into()));
        world.colliders.insert_with_parent(block(CRATE_HALF_SIZE), body, &mut world.bodies);
    }
    move || {
        world.step();
        world.islands.num_active_bodies()
    }
}
