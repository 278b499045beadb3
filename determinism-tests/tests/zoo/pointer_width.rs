//! A portal picks its exit by hashing the tick.
//!
//! One process stands in for two machines: the same source is compiled twice, with `usize` as an
//! alias of `u64` and of `u32`.

use retick::prelude::*;

use super::game::{Zoo, spawn};

pub(crate) const BROKEN: [Zoo; 2] =
    [Zoo::with::<wide::Shuffle>(populate), Zoo::with::<narrow::Shuffle>(populate)];
pub(crate) const FIXED: [Zoo; 2] =
    [Zoo::with::<wide::FixedShuffle>(populate), Zoo::with::<narrow::FixedShuffle>(populate)];

const EXITS: [u8; 7] = [3, 8, 12, 15, 21, 26, 30];

#[derive(Component, Clone)]
struct Portal {
    exit: u8,
}

fn populate(world: &mut World) {
    spawn(world, Portal { exit: EXITS[0] });
}

macro_rules! machine {
    ($name:ident, $pointer:ty) => {
        mod $name {
            use super::*;

            #[expect(non_camel_case_types, reason = "it hides the primitive")]
            type usize = $pointer;

            system! {
                pub(super) Shuffle {
                    query! {
                        fn shuffle(now: Tick, portal: &mut ViewMut<Portal>) {
                            let hash = (now.0 as usize).wrapping_mul(73_856_093);
                            portal.exit = exit(hash % 7);
                        }
                    }
                }

                pub(super) FixedShuffle {
                    query! {
                        fn shuffle(now: Tick, portal: &mut ViewMut<Portal>) {
                            let hash = now.0.wrapping_mul(73_856_093);
                            portal.exit = exit((hash % 7) as usize);
                        }
                    }
                }
            }

            fn exit(index: usize) -> u8 {
                EXITS[index as std::primitive::usize]
            }
        }
    };
}

machine!(wide, u64);
machine!(narrow, u32);
