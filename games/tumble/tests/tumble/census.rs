use retick::prelude::*;
use retick_physics::{dim2, dim3};
use retick_tumble::Part;

/// What a world holds at one tick.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Census {
    pub(crate) crates: usize,
    pub(crate) sleeping_crates: usize,
    pub(crate) joints: usize,
    pub(crate) contacts: usize,
}

impl Census {
    pub(crate) fn of_2d(world: &World) -> Self {
        let contacts = world.resource::<dim2::Physics>().unwrap().contacts().len();
        Self::of::<dim2::Asleep, dim2::Joint>(world, contacts)
    }

    pub(crate) fn of_3d(world: &World) -> Self {
        let contacts = world.resource::<dim3::Physics>().unwrap().contacts().len();
        Self::of::<dim3::Asleep, dim3::Joint>(world, contacts)
    }

    fn of<Asleep: Component, Joint: Component>(world: &World, contacts: usize) -> Self {
        let crates = || world.storage::<Part>().iter().filter(|(_, part)| **part == Part::Crate);
        let sleeping = crates().filter(|(entity, _)| world.get::<Asleep>(*entity).is_some());
        Self {
            crates: crates().count(),
            sleeping_crates: sleeping.count(),
            joints: world.storage::<Joint>().len(),
            contacts,
        }
    }
}
