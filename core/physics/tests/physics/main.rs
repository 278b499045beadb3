//! The crate as a game uses it. One source tests both dimensions.

#[cfg(feature = "dim2")]
mod dim2;
#[cfg(feature = "dim3")]
mod dim3;
