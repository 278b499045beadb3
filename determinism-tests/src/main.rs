//! The harness for the bundled games.

use std::process::ExitCode;

use retick_arena::Arena;

fn main() -> ExitCode {
    retick_check::run(Arena::default())
}
