//! What systems emit. Events are not state: they are neither checksummed nor saved, and they come
//! and go with the history of their tick.

use std::any::Any;
use std::collections::VecDeque;

use crate::{Tick, World};

impl World {
    /// The events of this type that systems emitted in `tick`, in order. Empty for a tick that is
    /// not retained.
    pub fn events<E: Send + Sync + 'static>(&self, tick: Tick) -> &[E] {
        let log =
            self.events.0.iter().find_map(|log| (&**log as &dyn Any).downcast_ref::<Log<E>>());
        let batch = log.and_then(|log| log.batches.iter().rev().find(|(of, _)| *of == tick));
        batch.map_or(&[], |(_, events)| events)
    }
}

#[derive(Default)]
pub(crate) struct Events(Vec<Box<dyn AnyLog>>);

impl Events {
    /// Moves `events` into the batch of `tick`, which is the latest.
    pub(crate) fn append<E: Send + Sync + 'static>(&mut self, tick: Tick, events: &mut Vec<E>) {
        let found =
            self.0.iter_mut().find_map(|log| (&mut **log as &mut dyn Any).downcast_mut::<Log<E>>());
        let Some(log) = found else {
            self.0.push(Box::new(Log::<E> { batches: VecDeque::new(), spare: Vec::new() }));
            return self.append(tick, events);
        };
        match log.batches.back_mut() {
            Some((latest, batch)) if *latest == tick => batch.append(events),
            _ => {
                let mut batch = log.spare.pop().unwrap_or_default();
                batch.append(events);
                log.batches.push_back((tick, batch));
            }
        }
    }

    pub(super) fn rewind(&mut self, tick: Tick) {
        self.0.iter_mut().for_each(|log| log.rewind(tick));
    }

    pub(super) fn forget_before(&mut self, tick: Tick) {
        self.0.iter_mut().for_each(|log| log.forget_before(tick));
    }
}

struct Log<E> {
    batches: VecDeque<(Tick, Vec<E>)>,
    spare: Vec<Vec<E>>,
}

impl<E> Log<E> {
    fn recycle(&mut self, mut batch: Vec<E>) {
        batch.clear();
        self.spare.push(batch);
    }
}

trait AnyLog: Any + Send + Sync {
    fn rewind(&mut self, tick: Tick);
    fn forget_before(&mut self, tick: Tick);
}

impl<E: Send + Sync + 'static> AnyLog for Log<E> {
    fn rewind(&mut self, tick: Tick) {
        while let Some((_, batch)) = self.batches.pop_back_if(|(of, _)| of.follows(tick)) {
            self.recycle(batch);
        }
    }

    fn forget_before(&mut self, tick: Tick) {
        while let Some((_, batch)) = self.batches.pop_front_if(|(of, _)| tick.follows(*of)) {
            self.recycle(batch);
        }
    }
}
