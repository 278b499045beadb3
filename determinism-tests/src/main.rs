//! The harness for the bundled games.

use std::process::ExitCode;

use retick::Seat;
use retick::ecs::Past;
use retick::math::Vec3;
use retick_arena::{Arena, Body, Fighter};
use retick_check::Program;

// `load` with many rooms takes about a tenth less CPU than with glibc's allocator.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let program = Program::new(Arena::default()).assets(Arena::load).positions(fighter_position);
    #[cfg(feature = "hunt")]
    let program = program.game(retick_hunt::Hunt);
    // The same density as the default map, on a twenty-fifth of its area.
    #[cfg(all(feature = "hunt", feature = "sim"))]
    let program = program.sim_config::<retick_hunt::Hunt>(
        retick_hunt::Config::default().with_scenery(400).with_metres(80),
    );
    #[cfg(feature = "tumble")]
    let program = program.game(retick_tumble::Tumble2d).game(retick_tumble::Tumble3d);
    program.run()
}

fn fighter_position(world: Past<'_>, seat: Seat) -> Option<Vec3> {
    let (entity, _) = world.iter::<Fighter>().find(|(_, fighter)| fighter.seat == seat)?;
    Some(world.get::<Body>(entity)?.position)
}
