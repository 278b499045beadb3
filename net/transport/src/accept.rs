//! Where new links wait to be accepted.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::task::Waker;
use std::{fmt, mem};

use crate::close::Farewell;
use crate::{CloseCode, Link, Listener, MAX_UNACCEPTED_LINKS, lock};

/// The part of a link through which its listener can close it.
pub trait Closable: Send + Sync {
    /// Closes the link from this end, if it is open.
    fn close(&self, farewell: Farewell);
}

/// Where new links wait to be accepted. A [`QueueListener`] hands them out.
#[derive(Default)]
pub struct AcceptQueue(Mutex<State>);

#[derive(Default)]
struct State {
    waiting: VecDeque<Box<dyn Link>>,
    /// Every link that may still be open, accepted or not.
    links: Vec<Weak<dyn Closable>>,
    stopped: bool,
    finished: bool,
    waker: Option<Waker>,
}

impl State {
    fn vacancies(&self) -> usize {
        if self.stopped { 0 } else { MAX_UNACCEPTED_LINKS - self.waiting.len() }
    }
}

impl AcceptQueue {
    /// Adds a new link. Returns false, having dropped the link, if there is no room for it.
    pub fn offer(&self, link: Box<dyn Link>, closable: Weak<dyn Closable>) -> bool {
        let mut state = lock(&self.0);
        if state.vacancies() == 0 {
            return false;
        }
        state.links.retain(|link| link.strong_count() > 0);
        state.links.push(closable);
        state.waiting.push_back(link);
        unlock_and_wake(state);
        true
    }

    /// How many more links may wait. None may once the listener has stopped.
    pub fn vacancies(&self) -> usize {
        lock(&self.0).vacancies()
    }

    /// Takes no more links, and drops those that wait. With a farewell, first closes all links.
    fn stop(&self, farewell: Option<Farewell>) {
        let (waiting, links) = {
            let mut state = lock(&self.0);
            state.stopped = true;
            (mem::take(&mut state.waiting), mem::take(&mut state.links))
        };
        if let Some(farewell) = farewell {
            links.iter().filter_map(Weak::upgrade).for_each(|link| link.close(farewell.clone()));
        }
        drop(waiting);
    }

    /// Says that the last link has finished and the port is free.
    pub fn finish(&self) {
        let mut state = lock(&self.0);
        state.finished = true;
        unlock_and_wake(state);
    }

    fn set_waker(&self, waker: Waker) {
        let mut state = lock(&self.0);
        state.waker = Some(waker);
        if state.finished || !state.waiting.is_empty() {
            unlock_and_wake(state);
        }
    }
}

impl fmt::Debug for AcceptQueue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AcceptQueue").finish_non_exhaustive()
    }
}

/// The [`Listener`] of any back end that offers its links to an [`AcceptQueue`].
pub struct QueueListener {
    queue: Arc<AcceptQueue>,
    guard: Option<Box<dyn Send>>,
}

impl QueueListener {
    /// `guard` is dropped when the listener is closed or dropped. That should tell the back end to
    /// wind down, and then to call [`AcceptQueue::finish`]: a channel's sender will do.
    pub fn new(queue: Arc<AcceptQueue>, guard: impl Send + 'static) -> Self {
        Self { queue, guard: Some(Box::new(guard)) }
    }
}

impl Listener for QueueListener {
    fn accept(&mut self) -> Option<Box<dyn Link>> {
        lock(&self.queue.0).waiting.pop_front()
    }

    fn set_waker(&mut self, waker: Waker) {
        self.queue.set_waker(waker);
    }

    fn close(&mut self, code: CloseCode, text: &str) {
        self.queue.stop(Some(Farewell::new(code, text)));
        self.guard = None;
    }

    fn is_finished(&self) -> bool {
        lock(&self.queue.0).finished
    }
}

impl Drop for QueueListener {
    fn drop(&mut self) {
        self.queue.stop(None);
    }
}

impl fmt::Debug for QueueListener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("QueueListener").finish_non_exhaustive()
    }
}

/// Makes a `Listener` of a type whose field `links` is a [`QueueListener`].
macro_rules! forward_listener {
    ($listener:ty) => {
        impl crate::Listener for $listener {
            fn accept(&mut self) -> Option<Box<dyn crate::Link>> {
                self.links.accept()
            }

            fn set_waker(&mut self, waker: std::task::Waker) {
                self.links.set_waker(waker);
            }

            fn close(&mut self, code: crate::CloseCode, text: &str) {
                self.links.close(code, text);
            }

            fn is_finished(&self) -> bool {
                self.links.is_finished()
            }
        }
    };
}
pub(crate) use forward_listener;

/// A waker is the user's code, so it runs with no lock held.
fn unlock_and_wake(state: MutexGuard<'_, State>) {
    let waker = state.waker.clone();
    drop(state);
    if let Some(waker) = waker {
        waker.wake();
    }
}
