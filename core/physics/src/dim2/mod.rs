//! Physics in 2D. X points right and Y up, and positive angles turn anticlockwise. Angles are in radians.
//!
//! Call [`register`] in the game's `register`, and set the [`Physics`] resource in its `setup`.

mod backend;
#[path = "../either/mod.rs"]
mod either;
mod math;

pub use either::*;
pub use math::{Rotation, Spin, Vector};
