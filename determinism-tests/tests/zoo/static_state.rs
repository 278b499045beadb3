//! A launcher numbers its rockets.

use std::sync::atomic::{AtomicU32, Ordering};

use retick::prelude::*;

use super::game::Zoo;

pub(crate) const BROKEN: Zoo = Zoo::with::<Launch>(|_| {});
pub(crate) const FIXED: Zoo = Zoo::with::<FixedLaunch>(|world| {
    world.set_resource(Launched(0));
});

const RELOAD_TICKS: u64 = 30;

#[derive(Component, Clone)]
struct Rocket {
    serial: u32,
}

#[derive(Resource, Clone)]
struct Launched(u32);

static LAUNCHED: AtomicU32 = AtomicU32::new(0);

system! {
    Launch {
        query! {
            fn launch(now: Tick, commands: &mut Commands, rockets: &mut Edit<Rocket>) {
                if now.0.is_multiple_of(RELOAD_TICKS) {
                    let serial = LAUNCHED.fetch_add(1, Ordering::Relaxed);
                    rockets.insert(commands.spawn(), Rocket { serial });
                }
            }
        }
    }

    FixedLaunch {
        query! {
            fn launch(
                now: Tick,
                launched: &mut ResMut<Launched>,
                commands: &mut Commands,
                rockets: &mut Edit<Rocket>,
            ) {
                if now.0.is_multiple_of(RELOAD_TICKS) {
                    let serial = launched.0;
                    launched.0 += 1;
                    rockets.insert(commands.spawn(), Rocket { serial });
                }
            }
        }
    }
}
