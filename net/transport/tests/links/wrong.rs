//! A back end that is wrong on purpose, to show that the suite notices.

use std::panic::catch_unwind;
use std::task::Waker;

use retick_transport::{
    CloseCode, Closed, Fingerprint, Limits, Link, LinkStats, Listener, PeerAddress, Received,
    SendError, Transport, suite,
};

use crate::common::{Relay, in_memory};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    RepeatsMessages,
    CutsDatagrams,
    IgnoresLimits,
    HidesSendErrors,
    LosesCloseText,
    ClosesLikeADrop,
    WakesForNothing,
    NamesAnotherKey,
    NamesAnotherTransport,
    CountsNothing,
}

/// The relay's side of the in-memory back end, with at most one fault.
#[derive(Debug)]
struct Wrong<T>(T, Option<Fault>);

impl<T> Wrong<T> {
    fn has(&self, fault: Fault) -> bool {
        self.1 == Some(fault)
    }
}

impl Listener for Wrong<Box<dyn Listener>> {
    fn accept(&mut self) -> Option<Box<dyn Link>> {
        Some(Box::new(Wrong(self.0.accept()?, self.1)))
    }

    fn set_waker(&mut self, waker: Waker) {
        self.0.set_waker(waker);
    }

    fn close(&mut self, code: CloseCode, text: &str) {
        self.0.close(code, if self.has(Fault::LosesCloseText) { "" } else { text });
    }

    fn is_finished(&self) -> bool {
        self.0.is_finished()
    }
}

impl Link for Wrong<Box<dyn Link>> {
    fn send_datagram(&mut self, datagram: &[u8]) -> Result<(), SendError> {
        let most = if self.has(Fault::CutsDatagrams) { 1000 } else { usize::MAX };
        self.0.send_datagram(&datagram[..datagram.len().min(most)])
    }

    fn send_message(&mut self, message: Vec<u8>) -> Result<(), SendError> {
        if self.has(Fault::RepeatsMessages) {
            self.0.send_message(message.clone())?;
        }
        let sent = self.0.send_message(message);
        if self.has(Fault::HidesSendErrors) { Ok(()) } else { sent }
    }

    fn receive(&mut self) -> Result<Option<Received>, Closed> {
        self.0.receive()
    }

    fn close(&mut self, code: CloseCode, text: &str) {
        self.0
            .close(if self.has(Fault::ClosesLikeADrop) { CloseCode::DROPPED } else { code }, text);
    }

    fn is_finished(&self) -> bool {
        self.0.is_finished()
    }

    fn set_waker(&mut self, waker: Waker) {
        if self.has(Fault::WakesForNothing) {
            waker.wake_by_ref();
        }
        self.0.set_waker(waker);
    }

    fn peer_address(&self) -> PeerAddress {
        self.0.peer_address()
    }

    fn relay_fingerprint(&self) -> Fingerprint {
        if self.has(Fault::NamesAnotherKey) { [0; 32].into() } else { self.0.relay_fingerprint() }
    }

    fn transport(&self) -> Transport {
        if self.has(Fault::NamesAnotherTransport) { Transport::Other } else { self.0.transport() }
    }

    fn stats(&self) -> LinkStats {
        if self.has(Fault::CountsNothing) { LinkStats::default() } else { self.0.stats() }
    }
}

fn passes(check: &str, fault: Option<Fault>) -> bool {
    let back_end = |limits| {
        let limits = if fault == Some(Fault::IgnoresLimits) { Limits::relay() } else { limits };
        let mut relay: Relay = in_memory(limits);
        relay.listener = Box::new(Wrong(relay.listener, fault));
        relay
    };
    catch_unwind(|| suite::run(check, back_end)).is_ok()
}

#[test]
fn each_fault_fails_a_check_that_passes_without_it() {
    for (fault, check) in [
        (Fault::RepeatsMessages, "messages_arrive_whole"),
        (Fault::CutsDatagrams, "datagrams_of_every_allowed_size"),
        (Fault::CountsNothing, "datagrams_of_every_allowed_size"),
        (Fault::IgnoresLimits, "sending_too_much"),
        (Fault::HidesSendErrors, "a_peer_that_does_not_read"),
        (Fault::LosesCloseText, "closing_a_listener"),
        (Fault::ClosesLikeADrop, "a_close_arrives_after"),
        (Fault::ClosesLikeADrop, "a_close_discards"),
        (Fault::WakesForNothing, "a_new_waker"),
        (Fault::NamesAnotherKey, "both_ends_know_the_relays_key"),
        (Fault::NamesAnotherTransport, "both_ends_name_the_same_transport"),
    ] {
        let check = suite::CHECKS.iter().find(|name| name.starts_with(check)).unwrap();
        assert!(passes(check, None), "{check}");
        assert!(!passes(check, Some(fault)), "{check} missed {fault:?}");
    }
}
