//! A page's link, whichever transport carries it.

use std::cell::RefCell;
use std::fmt;
use std::future::poll_fn;
use std::rc::Rc;
use std::task::{Poll, Waker};

use send_wrapper::SendWrapper;

use super::Alarm;
use super::receiver::Receiver;
use super::sender::{Pipe, Sender};
use crate::close::Farewell;
use crate::limits::check_datagram;
use crate::{
    CloseCode, Closed, Fingerprint, Link, LinkStats, PeerAddress, Received, SendError, Transport,
};

pub(super) struct BrowserLink {
    transport: Transport,
    fingerprint: Fingerprint,
    receiver: SendWrapper<Rc<Receiver>>,
    sender: SendWrapper<Rc<RefCell<Sender>>>,
}

impl BrowserLink {
    /// Waits for the relay's opening. If it fails, it says why in a few words.
    pub(super) async fn open(
        receiver: Rc<Receiver>,
        pipe: impl Pipe + 'static,
    ) -> Result<Self, String> {
        let (fingerprint, transport) = (receiver.opening().await?, pipe.transport());
        let sender = Rc::new(RefCell::new(Sender::new(receiver.clone(), Box::new(pipe))));
        wasm_bindgen_futures::spawn_local(drive(receiver.clone(), sender.clone()));
        let (receiver, sender) = (SendWrapper::new(receiver), SendWrapper::new(sender));
        Ok(Self { transport, fingerprint, receiver, sender })
    }
}

/// Runs until the link has finished, which may be after it was dropped.
async fn drive(receiver: Rc<Receiver>, sender: Rc<RefCell<Sender>>) {
    let mut alarm = None;
    poll_fn(|context| {
        receiver.task.replace(context.waker().clone());
        let Some(delay) = sender.borrow_mut().advance() else { return Poll::Ready(()) };
        alarm.replace(Alarm::after(delay, context.waker()));
        Poll::Pending
    })
    .await;
    receiver.inbox.wake();
}

impl Link for BrowserLink {
    fn send_datagram(&mut self, datagram: &[u8]) -> Result<(), SendError> {
        check_datagram(datagram)?;
        self.receiver.inbox.check_open()?;
        self.sender.borrow_mut().send_datagram(datagram);
        Ok(())
    }

    fn send_message(&mut self, message: Vec<u8>) -> Result<(), SendError> {
        self.receiver.limits.check_outgoing_message(&message)?;
        if !self.receiver.limits.allows_backlog(self.sender.borrow().backlog_bytes) {
            self.receiver.close(Farewell::not_reading());
        }
        self.receiver.inbox.check_open()?;
        self.sender.borrow_mut().send_message(message);
        Ok(())
    }

    fn receive(&mut self) -> Result<Option<Received>, Closed> {
        self.receiver.inbox.receive()
    }

    fn close(&mut self, code: CloseCode, text: &str) {
        self.receiver.close(Farewell::new(code, text));
        self.receiver.inbox.discard_unread();
    }

    fn is_finished(&self) -> bool {
        self.sender.borrow().is_finished()
    }

    fn set_waker(&mut self, waker: Waker) {
        self.receiver.inbox.set_waker(waker);
    }

    fn peer_address(&self) -> PeerAddress {
        PeerAddress::Unknown
    }

    fn relay_fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    fn transport(&self) -> Transport {
        self.transport
    }

    fn stats(&self) -> LinkStats {
        let backlog_bytes = self.sender.borrow().backlog_bytes;
        LinkStats { backlog_bytes, ..*self.receiver.stats.borrow() }
    }
}

impl Drop for BrowserLink {
    fn drop(&mut self) {
        self.receiver.close(Farewell::dropped());
    }
}

impl fmt::Debug for BrowserLink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BrowserLink").field("transport", &self.transport).finish_non_exhaustive()
    }
}
