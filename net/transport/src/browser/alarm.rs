//! Waiting, in a page.

use std::future::poll_fn;
use std::pin::pin;
use std::task::{Poll, Waker};
use std::time::Duration;

use wasm_bindgen::prelude::*;
use web_time::Instant;

use super::js;

/// How often a [`Stopwatch`] must be read.
pub(super) const STOPWATCH_STEP: Duration = Duration::from_millis(100);
/// A longer gap between two readings means that the page was not running.
const MAX_COUNTED_GAP: Duration = Duration::from_millis(250);
/// A browser fires a timer at once if its milliseconds do not fit 31 bits.
const MAX_DELAY: Duration = Duration::from_secs(24 * 3600);

/// A page's timer that wakes a waker. Dropping it cancels it.
///
/// In a hidden tab it may ring a second or a minute late, and in a frozen one not at all.
#[derive(Debug)]
#[must_use = "dropping it cancels it"]
pub struct Alarm {
    timer: f64,
    _callback: Closure<dyn FnMut()>,
}

impl Alarm {
    /// Wakes `waker` once, after `delay`. Even with no delay, the page's other events get a turn.
    pub fn after(delay: Duration, waker: &Waker) -> Self {
        let waker = waker.clone();
        let callback = Closure::<dyn FnMut()>::new(move || waker.wake_by_ref());
        let millis = (delay.min(MAX_DELAY).as_secs_f64() * 1e3).ceil();
        let timer = js::set_timeout(callback.as_ref().unchecked_ref(), millis);
        Self { timer, _callback: callback }
    }
}

impl Drop for Alarm {
    fn drop(&mut self) {
        js::clear_timeout(self.timer);
    }
}

/// Counts only the time in which the page ran. After a freeze or a long frame, an answer may be
/// waiting just behind the timer, so that time says nothing about the relay.
pub(super) struct Stopwatch {
    last_reading: Instant,
    elapsed: Duration,
}

impl Stopwatch {
    pub(super) fn start() -> Self {
        Self { last_reading: Instant::now(), elapsed: Duration::ZERO }
    }

    pub(super) fn read(&mut self) -> Duration {
        let now = Instant::now();
        self.elapsed += (now - std::mem::replace(&mut self.last_reading, now)).min(MAX_COUNTED_GAP);
        self.elapsed
    }
}

/// The output of `work`, unless the page has run for `limit` without it.
pub(super) async fn within<T>(limit: Duration, work: impl Future<Output = T>) -> Option<T> {
    let (mut work, mut stopwatch, mut alarm) = (pin!(work), Stopwatch::start(), None);
    poll_fn(|context| match work.as_mut().poll(context) {
        Poll::Ready(output) => Poll::Ready(Some(output)),
        Poll::Pending if stopwatch.read() >= limit => Poll::Ready(None),
        Poll::Pending => {
            alarm.replace(Alarm::after(STOPWATCH_STEP, context.waker()));
            Poll::Pending
        }
    })
    .await
}
