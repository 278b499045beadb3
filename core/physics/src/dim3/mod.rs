//! Physics in 3D. The axes are right-handed, with Y up. Angles are in radians.
//!
//! Call [`register`] in the game's `register`, and set the [`Physics`] resource in its `setup`.

mod backend;
#[allow(clippy::duplicate_mod, reason = "one source serves both dimensions")]
#[path = "../either/mod.rs"]
mod either;
mod math;

pub use either::*;
pub use math::{Rotation, Spin, Vector};
