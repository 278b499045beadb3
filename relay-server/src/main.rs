//! The relay for the arena.

use std::process::ExitCode;

use retick_arena::Arena;
use retick_relay::Program;

fn main() -> ExitCode {
    Program::new(Arena::default()).client_command("retick-client").run()
}
