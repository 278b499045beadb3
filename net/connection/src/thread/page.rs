//! Polling from a web page's event loop.

use std::future::poll_fn;
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Poll, Waker};
use std::time::Duration;

use retick::Game;
use retick_transport::browser::Alarm;

use super::{ConnectionThread, Shared};
use crate::Error;

/// After a poll the task rests for as long as that took, up to this. Each arrival is an event of its
/// own, and a slow page that corrected its world for every one would never get through a backlog.
const MAX_REST: Duration = Duration::from_millis(50);

/// Its task goes on until the connection has closed.
pub(super) struct Runner(Arc<Mutex<Option<Waker>>>);

impl Runner {
    pub(super) fn start<G: Game>(shared: &Arc<Shared<G>>) -> Result<Self, Error> {
        let runner = Self(Arc::default());
        let (shared, waker, mut alarm) = (shared.clone(), runner.0.clone(), None);
        let mut rests_until = Duration::ZERO;
        wasm_bindgen_futures::spawn_local(poll_fn(move |context| {
            let mut connection = shared.lock();
            let own = context.waker().clone();
            if waker.lock().unwrap_or_else(PoisonError::into_inner).replace(own).is_none() {
                connection.set_waker(context.waker().clone());
            }
            let start = shared.origin.elapsed();
            let (now, deadline) = if start < rests_until {
                (start, Some(rests_until))
            } else {
                shared.poll(&mut connection, start);
                // Only after a poll, so that its hooks see the end.
                if connection.is_closed() {
                    return Poll::Ready(());
                }
                let end = shared.origin.elapsed();
                rests_until = end + (end - start).min(MAX_REST);
                (end, connection.next_deadline())
            };
            // A hidden tab's timers are slowed, but the link's events are not.
            drop(alarm.take());
            alarm = deadline.map(|it| Alarm::after(it.saturating_sub(now), context.waker()));
            Poll::Pending
        }));
        Ok(runner)
    }

    pub(super) fn wake(&self) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).iter().for_each(Waker::wake_by_ref);
    }
}

impl<G: Game> ConnectionThread<G> {
    /// Polls now if that is due. Call it between the parts of a long frame, which holds up the
    /// page's timers, so that inputs leave in time.
    pub fn poll(&self) {
        let (mut connection, now) = (self.shared.lock(), self.shared.origin.elapsed());
        if connection.next_deadline().is_some_and(|deadline| deadline <= now) {
            self.shared.poll(&mut connection, now);
            // The task must learn of the new deadline.
            self.runner.wake();
        }
    }
}
