//! Where new links wait to be accepted.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, Weak};
use std::task::Waker;
use std::{fmt, mem};

use crate::close::Farewell;
use crate::{Link, MAX_UNACCEPTED_LINKS, lock};

/// The part of a link through which its listener can close it.
pub trait Closable: Send + Sync {
    /// Closes the link from this end, if it is open.
    fn close(&self, farewell: Farewell);
}

/// Where new links wait to be accepted. It does the bounding, waking and closing that
/// [`Listener`](crate::Listener) promises.
#[derive(Default)]
pub struct Lobby(Mutex<State>);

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

impl Lobby {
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

    /// How many more links may wait: at most [`MAX_UNACCEPTED_LINKS`], and none once stopped.
    pub fn vacancies(&self) -> usize {
        lock(&self.0).vacancies()
    }

    /// For [`Listener::accept`](crate::Listener::accept).
    pub fn accept(&self) -> Option<Box<dyn Link>> {
        lock(&self.0).waiting.pop_front()
    }

    /// Takes no more links, and drops those that wait. With a farewell, first closes all links.
    pub fn stop(&self, farewell: Option<Farewell>) {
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

    /// For [`Listener::is_finished`](crate::Listener::is_finished).
    pub fn is_finished(&self) -> bool {
        lock(&self.0).finished
    }

    /// For [`Listener::set_waker`](crate::Listener::set_waker).
    pub fn set_waker(&self, waker: Waker) {
        let mut state = lock(&self.0);
        state.waker = Some(waker);
        if state.finished || !state.waiting.is_empty() {
            unlock_and_wake(state);
        }
    }
}

impl fmt::Debug for Lobby {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Lobby").finish_non_exhaustive()
    }
}

/// A waker is the user's code, so it runs with no lock held.
fn unlock_and_wake(state: MutexGuard<'_, State>) {
    let waker = state.waker.clone();
    drop(state);
    if let Some(waker) = waker {
        waker.wake();
    }
}
