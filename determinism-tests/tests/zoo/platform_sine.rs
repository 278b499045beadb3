//! A buoy bobs on a wave.
//!
//! One process stands in for two machines: the same source is compiled twice, with the sine of this
//! machine's C library and with that of the `libm` crate, which is what wasm32 gets.

use retick::prelude::*;

use super::game::{Zoo, spawn};

pub(crate) const BROKEN: [Zoo; 2] =
    [Zoo::with::<native::Bob>(populate), Zoo::with::<wasm::Bob>(populate)];
pub(crate) const FIXED: [Zoo; 2] =
    [Zoo::with::<native::FixedBob>(populate), Zoo::with::<wasm::FixedBob>(populate)];

#[derive(Component, Clone)]
struct Buoy {
    height: f64,
}

fn populate(world: &mut World) {
    spawn(world, Buoy { height: 0.0 });
}

macro_rules! machine {
    ($name:ident, $sin:path) => {
        mod $name {
            use super::*;

            fn sin(angle: f64) -> f64 {
                $sin(angle)
            }

            system! {
                pub(super) Bob {
                    query! {
                        fn bob(now: Tick, buoy: &mut ViewMut<Buoy>) {
                            buoy.height = sin(now.0 as f64 / 10.0);
                        }
                    }
                }

                pub(super) FixedBob {
                    query! {
                        fn bob(now: Tick, buoy: &mut ViewMut<Buoy>) {
                            buoy.height = Fixed::ratio(now.0 as i32, 10).sin().to_f64();
                        }
                    }
                }
            }
        }
    };
}

machine!(native, f64::sin);
machine!(wasm, libm::sin);
