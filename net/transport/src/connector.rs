//! The client's way to a link.

use std::fmt;
use std::io;
use std::path::PathBuf;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use crate::{Address, Fingerprint, Link, Transport};

/// For the name and all handshakes together, so that a user hears within 5 seconds.
#[cfg(not(target_family = "wasm"))]
pub(crate) const CONNECT_TIMEOUT: Duration = Duration::from_millis(4500);

/// Keeps a deadline within what the clock can count.
#[cfg(not(target_family = "wasm"))]
pub(crate) const MAX_CONNECT_TIMEOUT: Duration = Duration::from_secs(3600);

/// Knows how to reach one relay, as often as asked.
pub trait Connector: fmt::Debug + Send + Sync {
    /// Starts connecting, and returns at once.
    fn connect(&self) -> Connecting;

    /// As [`connect`](Self::connect), and gives up after `timeout`. The default ignores that.
    fn connect_within(&self, timeout: Duration) -> Connecting {
        let _ = timeout;
        self.connect()
    }
}

type Outcome = Result<Box<dyn Link>, ConnectError>;

/// An attempt to connect, which ends by itself within a few seconds. Dropping it gives up.
#[must_use = "dropping it gives up the attempt"]
pub struct Connecting(Option<Pin<Box<dyn Future<Output = Outcome> + Send>>>);

impl Connecting {
    /// Wraps a back end's attempt. The future is polled outside any async runtime.
    pub fn new(
        attempt: impl Future<Output = Result<Box<dyn Link>, ConnectError>> + Send + 'static,
    ) -> Self {
        Self(Some(Box::pin(attempt)))
    }

    /// The outcome, if there is one yet. If not, `waker` is woken when it is worth asking again.
    ///
    /// # Panics
    ///
    /// If it has already returned the outcome.
    pub fn poll(&mut self, waker: &Waker) -> Poll<Result<Box<dyn Link>, ConnectError>> {
        let attempt = self.0.as_mut().expect("the outcome was already taken");
        let outcome = attempt.as_mut().poll(&mut Context::from_waker(waker));
        if outcome.is_ready() {
            self.0 = None;
        }
        outcome
    }

    /// Blocks until the outcome.
    #[cfg(not(target_family = "wasm"))]
    pub fn wait(mut self) -> Result<Box<dyn Link>, ConnectError> {
        let parker = crate::Parker::new();
        loop {
            match self.poll(&parker.waker()) {
                Poll::Ready(outcome) => return outcome,
                Poll::Pending => parker.park(),
            }
        }
    }
}

impl fmt::Debug for Connecting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Connecting").finish_non_exhaustive()
    }
}

/// Why no link was made. Each message is complete, and says what to do where that is known.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ConnectError {
    /// Port 0 is for listening only.
    #[error("cannot connect to {address}: use the port that the relay printed when it started")]
    #[non_exhaustive]
    PortZero {
        /// The address as given.
        address: Address,
    },
    /// The host name gave no IP address.
    #[error(
        "cannot find the host of {address}: {cause}. Check its spelling and this machine's network"
    )]
    Unresolved {
        /// The address as given.
        address: Address,
        /// What the resolver said.
        cause: io::Error,
    },
    /// Nothing answered in time.
    #[error(
        "no answer from {address}. Likely causes: no relay is running there, the address or port \
         is wrong, or a firewall or router does not pass UDP port {}",
        address.port()
    )]
    NoAnswer {
        /// The address as given.
        address: Address,
    },
    /// As [`NoAnswer`](Self::NoAnswer), from a back end that has its own account of why.
    #[error("cannot reach {target}: {cause}")]
    Unreachable {
        /// The address or URL that was tried.
        target: String,
        /// What happened, and what to do if that is known.
        cause: String,
    },
    /// This machine, browser or page cannot use the transport at all.
    #[error("{transport} is not available: {cause}")]
    Unavailable {
        /// The transport.
        transport: Transport,
        /// What is lacking.
        cause: String,
    },
    /// None of a `Fallback`'s connectors was answered.
    #[error("no transport reached the relay{}", list(attempts))]
    #[non_exhaustive]
    NoTransport {
        /// Each failure, in the order tried.
        attempts: Vec<(Transport, ConnectError)>,
    },
    /// A web page could not reach the relay.
    #[cfg(target_family = "wasm")]
    #[error(transparent)]
    Browser(crate::browser::BrowserError),
    /// The relay is overloaded or is not taking connections.
    #[error("the relay refused the connection: it is busy or has stopped")]
    Refused,
    /// The relay's key is not the one pinned on first use.
    #[error(
        "the key of the relay at {address} has changed: it was {pinned} and is now {presented}. \
         Either the relay has a new key, or something else answers at its address. If its host \
         confirms the new one, run again with `--forget-key {address}`"
    )]
    KeyChanged {
        /// The address as given.
        address: Address,
        /// The key seen on first use.
        pinned: Fingerprint,
        /// The key seen now.
        presented: Fingerprint,
    },
    /// The relay's key is not the one that the caller named.
    #[error(
        "the relay at {address} has the key {presented}, not the expected {expected}. Check the \
         address, and compare `--fingerprint` with what the relay logs when it starts"
    )]
    UnexpectedKey {
        /// The address as given.
        address: Address,
        /// The key that the caller named.
        expected: Fingerprint,
        /// The key seen now.
        presented: Fingerprint,
    },
    /// The pin could not be read or saved.
    #[error("cannot use the pinned key in {}: {cause}", path.display())]
    #[non_exhaustive]
    PinFile {
        /// The pin's file.
        path: PathBuf,
        /// What is wrong with it.
        cause: io::Error,
    },
    /// Something answered, but the handshake with it failed.
    #[error("{address} answered, but not as a Retick relay of this version does: {cause}")]
    Handshake {
        /// The address as given.
        address: Address,
        /// What went wrong.
        cause: String,
    },
    /// This machine could not provide a socket or a thread.
    #[error("cannot open a connection to {address} from this machine: {cause}")]
    Io {
        /// The address as given.
        address: Address,
        /// What the system said.
        cause: io::Error,
    },
}

impl ConnectError {
    /// Whether trying again later could succeed with nobody changing anything on this machine.
    pub fn is_transient(&self) -> bool {
        match self {
            Self::NoTransport { attempts } => {
                attempts.iter().any(|(_, error)| error.is_transient())
            }
            Self::Unresolved { .. }
            | Self::NoAnswer { .. }
            | Self::Unreachable { .. }
            | Self::Refused
            | Self::Io { .. } => true,
            #[cfg(target_family = "wasm")]
            Self::Browser(error) => error.is_transient(),
            _ => false,
        }
    }
}

fn list(attempts: &[(Transport, ConnectError)]) -> String {
    attempts.iter().map(|(transport, error)| format!(". Over {transport}: {error}")).collect()
}
