//! Handing things to another thread.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::task::Waker;

use super::lock;

/// Unlike a channel, it lets the sender take back what a stuck thread will never read. It holds at
/// most a few items for each room and connection, so their limits bound it.
pub(super) struct Mailbox<T> {
    items: Mutex<VecDeque<T>>,
    reader: Waker,
}

impl<T> Mailbox<T> {
    pub(super) fn new(reader: Waker) -> Self {
        Self { items: Mutex::default(), reader }
    }

    pub(super) fn post(&self, item: T) {
        lock(&self.items).push_back(item);
        self.reader.wake_by_ref();
    }

    /// Wakes the reader again if there is more.
    pub(super) fn take(&self) -> Option<T> {
        let mut items = lock(&self.items);
        if items.len() > 1 {
            self.reader.wake_by_ref();
        }
        items.pop_front()
    }

    pub(super) fn take_all(&self) -> VecDeque<T> {
        std::mem::take(&mut lock(&self.items))
    }
}
