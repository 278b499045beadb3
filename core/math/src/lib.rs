//! Fixed-point numbers, vectors, trigonometry, shape tests and random numbers that give the same
//! bits on every platform and in every build profile.
//!
//! No arithmetic here panics or wraps: [`Fixed`] lists what happens at the edges.
//!
//! ```
//! use retick_math::{Fixed, Rng, Sphere, Vec2, Vec3};
//!
//! const REACH: Fixed = Fixed::ratio(3, 2);
//!
//! let mut rng = Rng::new(7);
//! let facing = Vec2::from_angle(rng.angle());
//! let fist = Sphere::new(facing.at_height(Fixed::ZERO) * REACH, Fixed::ONE);
//! assert!(fist.overlaps_sphere(Sphere::new(Vec3::ZERO, Fixed::ONE)));
//! assert_eq!(Vec2::from_ints(3, 4).length().to_string(), "5");
//! ```
//!
//! The `state` feature lets these types be fields of components and resources.

mod number;
mod operators;
mod ray;
mod rng;
mod shapes;
#[cfg(feature = "state")]
mod state;
mod text;
mod trigonometry;
mod vec2;
mod vec3;
mod vector;

pub use number::Fixed;
pub use ray::Ray;
pub use rng::Rng;
pub use shapes::{Aabb, Capsule, Sphere};
pub use text::ParseFixedError;
pub use vec2::Vec2;
pub use vec3::Vec3;
