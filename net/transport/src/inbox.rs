//! What has arrived on a link and is not yet read.

use std::collections::VecDeque;
use std::fmt;
use std::sync::{Mutex, MutexGuard};
use std::task::Waker;

use crate::limits::queued_bytes;
use crate::{Closed, MAX_UNREAD_DATAGRAMS, Received, lock};

/// When something arrived. Wasm has no clock.
#[derive(Clone, Copy)]
pub(crate) struct Arrival(#[cfg(not(target_family = "wasm"))] pub(crate) std::time::Instant);

impl Arrival {
    fn now() -> Self {
        Self(
            #[cfg(not(target_family = "wasm"))]
            std::time::Instant::now(),
        )
    }
}

/// What has arrived on a link and is not yet read. Any thread may push to it, and it does the
/// waking that [`Link`](crate::Link) promises.
///
/// It bounds its datagrams itself. Whoever pushes messages bounds those, by
/// [`message_bytes`](Self::message_bytes).
#[derive(Default)]
pub struct Inbox(Mutex<State>);

#[derive(Default)]
struct State {
    datagrams: VecDeque<(Vec<u8>, Arrival)>,
    messages: VecDeque<(Vec<u8>, Arrival)>,
    message_bytes: usize,
    /// Once set it never changes, and nothing more is queued.
    closed: Option<Closed>,
    waker: Option<Waker>,
    silent_datagrams: bool,
}

impl State {
    fn has_waking_datagrams(&self) -> bool {
        !self.silent_datagrams && !self.datagrams.is_empty()
    }
}

impl Inbox {
    /// Adds a datagram, in place of the oldest if hundreds are waiting.
    pub fn push_datagram(&self, datagram: Vec<u8>) {
        let mut state = lock(&self.0);
        if state.closed.is_none() {
            if state.datagrams.len() == MAX_UNREAD_DATAGRAMS {
                state.datagrams.pop_front();
            }
            state.datagrams.push_back((datagram, Arrival::now()));
            if state.has_waking_datagrams() {
                unlock_and_wake(state);
            }
        }
    }

    /// Adds a message.
    pub fn push_message(&self, message: Vec<u8>) {
        let mut state = lock(&self.0);
        if state.closed.is_none() {
            state.message_bytes += queued_bytes(&message);
            state.messages.push_back((message, Arrival::now()));
            unlock_and_wake(state);
        }
    }

    /// For [`Link::receive`](crate::Link::receive).
    pub fn receive(&self) -> Result<Option<Received>, Closed> {
        Ok(self.pop()?.map(|(received, _)| received))
    }

    /// For [`Link::receive_timed`](crate::Link::receive_timed).
    #[cfg(not(target_family = "wasm"))]
    pub fn receive_timed(&self) -> Result<Option<(Received, std::time::Instant)>, Closed> {
        Ok(self.pop()?.map(|(received, arrival)| (received, arrival.0)))
    }

    pub(crate) fn pop(&self) -> Result<Option<(Received, Arrival)>, Closed> {
        let mut state = lock(&self.0);
        if let Some((message, arrival)) = state.messages.pop_front() {
            state.message_bytes -= queued_bytes(&message);
            return Ok(Some((Received::Message(message), arrival)));
        }
        if let Some((datagram, arrival)) = state.datagrams.pop_front() {
            return Ok(Some((Received::Datagram(datagram), arrival)));
        }
        state.closed.clone().map_or(Ok(None), Err)
    }

    /// What the unread messages count for, by [`queued_bytes`].
    pub fn message_bytes(&self) -> usize {
        lock(&self.0).message_bytes
    }

    /// Ends the inbox after what it holds. Returns whether it was still open.
    pub fn close(&self, closed: Closed) -> bool {
        let mut state = lock(&self.0);
        let was_open = state.closed.is_none();
        if was_open {
            state.closed = Some(closed);
            unlock_and_wake(state);
        }
        was_open
    }

    /// Forgets all that is unread, as [`Link::close`](crate::Link::close) must.
    pub fn discard_unread(&self) {
        let mut state = lock(&self.0);
        state.datagrams.clear();
        state.messages.clear();
        state.message_bytes = 0;
    }

    /// Fails once it is closed, even with something still unread.
    pub fn check_open(&self) -> Result<(), Closed> {
        lock(&self.0).closed.clone().map_or(Ok(()), Err)
    }

    /// For [`Link::set_waker`](crate::Link::set_waker).
    pub fn set_waker(&self, waker: Waker) {
        let mut state = lock(&self.0);
        state.waker = Some(waker);
        if state.closed.is_some() || !state.messages.is_empty() || state.has_waking_datagrams() {
            unlock_and_wake(state);
        }
    }

    /// For [`Link::set_wake_on_datagrams`](crate::Link::set_wake_on_datagrams).
    pub fn set_wake_on_datagrams(&self, wake: bool) {
        let mut state = lock(&self.0);
        let was_silent = std::mem::replace(&mut state.silent_datagrams, !wake);
        if was_silent && state.has_waking_datagrams() {
            unlock_and_wake(state);
        }
    }

    /// Wakes the reader, as is due when the link finishes.
    pub fn wake(&self) {
        unlock_and_wake(lock(&self.0));
    }
}

impl fmt::Debug for Inbox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Inbox").finish_non_exhaustive()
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
