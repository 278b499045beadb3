//! Rigid bodies in 2D and 3D that Retick rewinds, checksums and saves.
//!
//! Turn on the feature `dim2` or `dim3`, and use the module of that name. The two have the same
//! items, and a game uses one of them. Each starts at its `register` function and its `Physics`
//! resource. `docs/physics.md` is the manual.

#[cfg(any(feature = "dim2", feature = "dim3"))]
mod common;
#[cfg(feature = "dim2")]
pub mod dim2;
#[cfg(feature = "dim3")]
pub mod dim3;

#[cfg(all(doctest, feature = "dim2", feature = "dim3"))]
#[doc = include_str!("../../../docs/physics.md")]
struct Manual;
