#[allow(clippy::duplicate_mod, reason = "one source serves both dimensions")]
#[path = "either.rs"]
mod either;

pub(super) use either::build;
use rapier3d::prelude as bare;
use retick_physics::dim3 as physics;

const SPIN: (physics::Spin, bare::AngVector) = (physics::Vector::Z, bare::Vector::Z);

fn flatten(point: [f32; 3]) -> [f32; 3] {
    point
}
