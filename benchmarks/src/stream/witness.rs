//! One real client, so that the bytes that are counted are known to rebuild the view.

use std::collections::BTreeMap;
use std::sync::Arc;

use retick::Simulation;
use retick::prelude::*;
use retick::stream::{Replica, ViewContents, Viewer};

use super::wood::Wood;

pub struct Witness {
    seat: Seat,
    replica: Replica<Wood>,
    /// Since when the replica has lacked each entity, or had old values for it.
    waiting: Option<BTreeMap<Entity, Tick>>,
    longest_wait_ticks: u64,
}

impl Witness {
    pub fn new(seat: Seat, first: &[u8]) -> Self {
        let replica = Replica::new(Simulation::builder(Arc::new(Wood::default())), first);
        let replica = replica.expect("the first update is sound");
        Self { seat, replica, waiting: None, longest_wait_ticks: 0 }
    }

    pub fn time_waits(&mut self) {
        self.waiting = Some(BTreeMap::new());
    }

    pub fn longest_wait_ticks(&self) -> u64 {
        self.longest_wait_ticks
    }

    pub fn check(&mut self, update: Option<&[u8]>, relay: &Simulation<Wood>) {
        if let Some(update) = update {
            self.replica.receive(update).expect("the update is sound");
            let applied = self.replica.apply_next().ok().flatten().expect("the update applies");
            assert_eq!(applied.crc, applied.relay_crc, "the view must be the one that was sent");
        }
        let Some(waiting) = &mut self.waiting else { return };
        let due = ViewContents::of(relay, Viewer::of([self.seat])).expect("it can be streamed");
        let (held, now) = (self.replica.view().contents(), relay.tick());
        let late = due.entities().filter(|&entity| !due.agrees_on(entity, &held));
        *waiting = late.map(|entity| (entity, *waiting.get(&entity).unwrap_or(&now))).collect();
        let waits = waiting.values().map(|&since| now.next().saturating_since(since));
        self.longest_wait_ticks = waits.fold(self.longest_wait_ticks, u64::max);
    }
}
