#[path = "either.rs"]
mod either;

pub(super) use either::build;
use rapier2d::prelude as bare;
use retick_physics::dim2 as physics;

const SPIN: (physics::Spin, bare::AngVector) = (1.0, 1.0);

fn flatten([x, y, _]: [f32; 3]) -> [f32; 2] {
    [x, y]
}
