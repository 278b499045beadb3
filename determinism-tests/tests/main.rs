//! The harness's tests. They are one program, because each would compile the game's rooms again.

mod bench;
mod load;
mod offline;
mod play;
mod sim;
mod tutorial;
mod zoo;
