//! A bomb notes when it was armed.

use std::time::{SystemTime, UNIX_EPOCH};

use retick::prelude::*;

use super::game::{Zoo, spawn};

pub(crate) const BROKEN: Zoo = Zoo::with::<Arm>(populate);
pub(crate) const FIXED: Zoo = Zoo::with::<FixedArm>(populate);

const SAFE_TICKS: u64 = 30;

#[derive(Component, Clone)]
struct Bomb {
    armed_at: u64,
}

fn populate(world: &mut World) {
    spawn(world, Bomb { armed_at: 0 });
}

system! {
    Arm {
        query! {
            fn arm(now: Tick, bomb: &mut ViewMut<Bomb>) {
                if now.0 == SAFE_TICKS {
                    let clock = SystemTime::now().duration_since(UNIX_EPOCH).unwrap();
                    bomb.armed_at = clock.as_micros() as u64;
                }
            }
        }
    }

    FixedArm {
        query! {
            fn arm(now: Tick, bomb: &mut ViewMut<Bomb>) {
                if now.0 == SAFE_TICKS {
                    bomb.armed_at = now.0;
                }
            }
        }
    }
}
