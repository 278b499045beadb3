//! The relay for the bundled games.

use std::process::ExitCode;

use retick_arena::Arena;
use retick_relay::Program;

// A relay with many rooms takes about a tenth less CPU than with glibc's allocator.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let program =
        Program::new(Arena::default()).assets(Arena::load).client_command("retick-client");
    #[cfg(feature = "hunt")]
    let program = program.game(retick_hunt::Hunt).client_command("retick-check --game hunt play");
    #[cfg(feature = "tumble")]
    let program = program
        .game(retick_tumble::Tumble2d)
        .client_command("retick-check --game tumble-2d play")
        .game(retick_tumble::Tumble3d)
        .client_command("retick-check --game tumble-3d play");
    program.run()
}
