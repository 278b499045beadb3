//! Asking a relay what it serves.

use std::fmt;
use std::task::{Poll, Waker, ready};
use std::time::Duration;

use retick_protocol::admission::{Enquirer, EnquiryStep, RelayInfo};
use retick_protocol::{CloseKind, CloseReason};
#[cfg(not(target_family = "wasm"))]
use retick_transport::quic::{PinStore, Trust};
use retick_transport::{
    Address, CloseCode, Connecting, Connector, Fingerprint, Link, Received, Transport,
};

#[cfg(not(target_family = "wasm"))]
use crate::Route;
use crate::wire::{MAX_READS_PER_POLL, reason_for};
use crate::{DataDir, Error};

/// One question to a relay of any game: what it serves, and which rooms it has. It joins nothing,
/// and ends by itself. Dropping it gives up.
///
/// ```no_run
/// use retick_connection::{DataDir, Enquiry};
///
/// let answer = Enquiry::at("localhost".parse()?, Some(&DataDir::new("data"))).wait()?;
/// for room in &answer.info.rooms {
///     println!("{}: {} of {} seats are free", room.name, room.free_seats, room.seats);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "dropping it gives up"]
pub struct Enquiry {
    stage: Stage,
    pinned: Option<Fingerprint>,
}

enum Stage {
    Dialling(Connecting),
    Asking(Box<dyn Link>, Enquirer),
    Over,
}

/// What an [`Enquiry`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Answer {
    /// What the relay says of itself. Every text in it is safe to print.
    pub info: RelayInfo,
    /// The key that the relay proved to have.
    pub fingerprint: Fingerprint,
    /// What carried the question.
    pub transport: Transport,
    /// The round trip. It includes any wait for the next [`poll`](Enquiry::poll).
    pub rtt: Duration,
    /// The key that is pinned for the address, if [`Enquiry::at`] found one.
    pub pinned: Option<Fingerprint>,
}

impl Answer {
    /// Whether another key is pinned, so that joining would be refused.
    pub fn key_changed(&self) -> bool {
        self.pinned.is_some_and(|pinned| pinned != self.fingerprint)
    }
}

impl Enquiry {
    /// Starts asking through `connector`, which decides what keys to trust.
    pub fn new(connector: &(impl Connector + ?Sized)) -> Self {
        Self { stage: Stage::Dialling(connector.connect()), pinned: None }
    }

    /// Starts asking the relay at `address`, whatever its key. It pins nothing, and reads the pin
    /// in `data_dir` for [`Answer::key_changed`].
    #[cfg(not(target_family = "wasm"))]
    pub fn at(address: Address, data_dir: Option<&DataDir>) -> Self {
        Self::along(&Route::new(address, Trust::AnyKey), data_dir)
    }

    /// As [`at`](Self::at), with the transports and the trust of `route`.
    #[cfg(not(target_family = "wasm"))]
    pub fn along(route: &Route, data_dir: Option<&DataDir>) -> Self {
        match data_dir.map_or(Ok(None), |folder| PinStore::new(folder.path()).get(route.address()))
        {
            Ok(pinned) => Self { pinned, ..Self::new(route) },
            Err(error) => {
                let failure = Connecting::new(std::future::ready(Err(error.into())));
                Self { stage: Stage::Dialling(failure), pinned: None }
            }
        }
    }

    /// Starts asking the relay whose web port is at `address`. A page pins no keys.
    #[cfg(target_family = "wasm")]
    pub fn at(address: Address, _data_dir: Option<&DataDir>) -> Self {
        Self::new(&retick_transport::browser::BrowserConnector::new(address))
    }

    /// The outcome, if there is one yet. If not, ask again when `waker` is woken and by
    /// [`next_deadline`](Self::next_deadline), or simply every frame. `now` is the time since any
    /// origin.
    ///
    /// # Panics
    /// If it has already returned the outcome.
    pub fn poll(&mut self, now: Duration, waker: &Waker) -> Poll<Result<Answer, Error>> {
        let outcome = ready!(self.advance(now, waker));
        if let Stage::Asking(mut link, _) = std::mem::replace(&mut self.stage, Stage::Over) {
            let reason = CloseReason::new(CloseKind::Left);
            link.close(CloseCode(reason.code()), reason.text());
        }
        Poll::Ready(outcome)
    }

    /// When to [`poll`](Self::poll) next, at the latest. With `None`, wait for the waker.
    pub fn next_deadline(&self) -> Option<Duration> {
        match &self.stage {
            Stage::Asking(_, enquirer) => Some(enquirer.deadline()),
            Stage::Dialling(_) | Stage::Over => None,
        }
    }

    /// Blocks until the outcome, with a clock of its own: do not poll it first.
    #[cfg(not(target_family = "wasm"))]
    pub fn wait(mut self) -> Result<Answer, Error> {
        let (parker, origin) = (retick_transport::Parker::new(), std::time::Instant::now());
        loop {
            match (self.poll(origin.elapsed(), &parker.waker()), self.next_deadline()) {
                (Poll::Ready(outcome), _) => return outcome,
                (Poll::Pending, Some(deadline)) => drop(parker.park_until(origin + deadline)),
                (Poll::Pending, None) => parker.park(),
            }
        }
    }

    fn advance(&mut self, now: Duration, waker: &Waker) -> Poll<Result<Answer, Error>> {
        // If a send fails the link has ended, and the next `receive` says why.
        if let Stage::Dialling(attempt) = &mut self.stage {
            let mut link = ready!(attempt.poll(waker))?;
            let (enquirer, greeting) = Enquirer::new(now);
            link.set_waker(waker.clone());
            drop(link.send_message(greeting));
            self.stage = Stage::Asking(link, enquirer);
            // Each answer must be timed by a later `now` than its question.
            return Poll::Pending;
        }
        let Stage::Asking(link, enquirer) = &mut self.stage else {
            panic!("the outcome was already taken");
        };
        link.set_waker(waker.clone());
        for _ in 0..MAX_READS_PER_POLL {
            let message = match link.receive().map_err(reason_for).map_err(Error::Unanswered)? {
                Some(Received::Message(message)) => message,
                Some(Received::Datagram(_)) => continue,
                None => break,
            };
            match enquirer.handle_message(now, &message).map_err(Error::Unanswered)? {
                EnquiryStep::Reply(reply) => {
                    drop(link.send_message(reply));
                    return Poll::Pending;
                }
                EnquiryStep::Done { info, rtt } => {
                    let (fingerprint, pinned) = (link.relay_fingerprint(), self.pinned);
                    let transport = link.transport();
                    return Poll::Ready(Ok(Answer { info, fingerprint, transport, rtt, pinned }));
                }
            }
        }
        enquirer.poll(now).map_err(Error::Unanswered)?;
        Poll::Pending
    }
}

impl fmt::Debug for Enquiry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Enquiry").finish_non_exhaustive()
    }
}
