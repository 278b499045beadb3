//! A shrine counts its visits, in a counter that a shared reference can write.

use std::sync::atomic::{AtomicU32, Ordering};

use retick::prelude::*;
use serde::{Deserialize, Serialize};

use super::game::{Zoo, spawn};

pub(crate) const BROKEN: Zoo = Zoo::with::<Visit>(populate);
pub(crate) const FIXED: Zoo = Zoo::with::<FixedVisit>(populate);

const VISIT_TICKS: u64 = 30;

#[derive(Component, Clone)]
struct Shrine {
    // The derive refuses an atomic. As a foreign type, it gets in.
    #[state(serde)]
    visits: Counter,
}

#[derive(Serialize, Deserialize, Default)]
struct Counter(AtomicU32);

impl Clone for Counter {
    fn clone(&self) -> Self {
        Self(self.0.load(Ordering::Relaxed).into())
    }
}

fn populate(world: &mut World) {
    spawn(world, Shrine { visits: Counter::default() });
}

system! {
    Visit {
        query! {
            fn visit(now: Tick, shrine: View<Shrine>) {
                if now.0.is_multiple_of(VISIT_TICKS) {
                    shrine.visits.0.fetch_add(1, Ordering::Relaxed);
                }
            }
        }
    }

    FixedVisit {
        query! {
            fn visit(now: Tick, shrine: &mut ViewMut<Shrine>) {
                if now.0.is_multiple_of(VISIT_TICKS) {
                    *shrine.visits.0.get_mut() += 1;
                }
            }
        }
    }
}
