//! The harness for the bundled games.

use std::process::ExitCode;

use retick_arena::Arena;
use retick_check::Program;

// `load` with many rooms takes about a tenth less CPU than with glibc's allocator.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    Program::new(Arena::default()).assets(Arena::load).run()
}
