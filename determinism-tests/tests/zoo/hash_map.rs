//! A turret aims at the square with the most mines in it. The squares are tied.

use std::collections::{BTreeMap, HashMap};

use retick::prelude::*;

use super::game::{Zoo, spawn};

pub(crate) const BROKEN: Zoo = Zoo::with::<Aim>(populate);
pub(crate) const FIXED: Zoo = Zoo::with::<FixedAim>(populate);

const SCAN_TICKS: u64 = 30;
const SQUARES: u32 = 5000;

#[derive(Component, Clone)]
struct Turret {
    mines: Vec<u32>,
    target: u32,
}

fn populate(world: &mut World) {
    spawn(world, Turret { mines: (0..SQUARES).collect(), target: 0 });
}

system! {
    Aim {
        query! {
            fn aim(now: Tick, turret: &mut ViewMut<Turret>) {
                if now.0.is_multiple_of(SCAN_TICKS) {
                    let mut counts = HashMap::<u32, u32>::new();
                    turret.mines.iter().for_each(|&square| *counts.entry(square).or_default() += 1);
                    turret.target = counts.into_iter().max_by_key(|&(_, count)| count).unwrap().0;
                }
            }
        }
    }

    FixedAim {
        query! {
            fn aim(now: Tick, turret: &mut ViewMut<Turret>) {
                if now.0.is_multiple_of(SCAN_TICKS) {
                    let mut counts = BTreeMap::<u32, u32>::new();
                    turret.mines.iter().for_each(|&square| *counts.entry(square).or_default() += 1);
                    turret.target = counts.into_iter().max_by_key(|&(_, count)| count).unwrap().0;
                }
            }
        }
    }
}
