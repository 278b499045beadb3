//! Waiting that relies on wakers alone, and panics after [`PATIENCE`].

use std::time::{Duration, Instant};

use crate::{Closed, Link, Listener, Parker, Received};

/// How long a check waits for anything.
pub const PATIENCE: Duration = Duration::from_secs(30);

/// Asks again only when woken, so every test also fails on a missing wake-up.
fn when_woken<T>(parker: &Parker, mut ask: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        match ask() {
            Some(answer) => return answer,
            None => assert!(parker.park_until(deadline), "nothing woke the thread"),
        }
    }
}

/// Waits for the next link.
pub fn accept(listener: &mut dyn Listener) -> Box<dyn Link> {
    let parker = Parker::new();
    listener.set_waker(parker.waker());
    when_woken(&parker, || listener.accept())
}

/// Waits for the next arrival, or the end.
pub fn next(link: &mut dyn Link) -> Result<Received, Closed> {
    let parker = Parker::new();
    link.set_waker(parker.waker());
    when_woken(&parker, || link.receive().transpose())
}

/// Waits for the next message, and skips datagrams.
pub fn next_message(link: &mut dyn Link) -> Vec<u8> {
    loop {
        if let Received::Message(message) = next(link).unwrap() {
            return message;
        }
    }
}

/// Waits for the end, and skips whatever is still unread.
pub fn end_of(link: &mut dyn Link) -> Closed {
    loop {
        if let Err(closed) = next(link) {
            return closed;
        }
    }
}

/// Bytes in which a swapped or repeated chunk shows.
pub fn pattern(length: usize) -> Vec<u8> {
    (0..length).map(|at| ((at + length) % 251) as u8).collect()
}
