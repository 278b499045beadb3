//! A chest is refilled with a random amount of gold.

use retick::prelude::*;

use super::game::{Zoo, spawn};

pub(crate) const BROKEN: Zoo = Zoo::with::<Refill>(populate);
pub(crate) const FIXED: Zoo = Zoo::with::<FixedRefill>(populate);

const REFILL_TICKS: u64 = 30;
const MAX_GOLD: u32 = 1_000_000;

#[derive(Component, Clone)]
struct Chest {
    gold: u32,
}

fn populate(world: &mut World) {
    spawn(world, Chest { gold: 0 });
}

system! {
    Refill {
        query! {
            fn refill(now: Tick, chest: &mut ViewMut<Chest>) {
                if now.0.is_multiple_of(REFILL_TICKS) {
                    chest.gold = fastrand::u32(..MAX_GOLD);
                }
            }
        }
    }

    FixedRefill {
        query! {
            fn refill(now: Tick, chest: &mut ViewMut<Chest>, rng: &mut ResMut<Rng>) {
                if now.0.is_multiple_of(REFILL_TICKS) {
                    chest.gold = rng.below(MAX_GOLD);
                }
            }
        }
    }
}
