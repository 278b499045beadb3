use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use retick::SetupError;
use retick_protocol::{CloseKind, CloseReason};
use retick_transport::{Address, ConnectError, Fingerprint};

/// Why a client could not start, or could not go on. Each message is complete.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is out of range.
    #[error("{0}")]
    Usage(String),
    /// The game's systems or types do not fit together.
    #[error("the game cannot be set up: {0}")]
    Game(#[from] SetupError),
    /// No data folder was given, and the platform names none.
    #[error("this user has no home folder to keep keys in: name one with `--data-dir`")]
    NoDataDir,
    /// A key's file is damaged or out of reach. The file has been left as it was.
    #[error("cannot use the key in {}: {cause}", path.display())]
    #[non_exhaustive]
    KeyFile {
        /// The key's file.
        path: PathBuf,
        /// What is wrong with it.
        cause: Arc<io::Error>,
    },
    /// This machine gave no thread or no randomness.
    #[error("{0}")]
    System(String),
    /// No link was made.
    #[error("{0}")]
    Connect(Arc<ConnectError>),
    /// The relay did not admit the client.
    #[error("could not join: {0}")]
    Refused(CloseReason),
    /// The relay took an enquiry's link, but gave no answer.
    #[error("the relay did not say what it serves: {0}")]
    Unanswered(CloseReason),
    /// The connection ended for a reason that reconnecting would not cure.
    #[error("disconnected: {0}")]
    Closed(CloseReason),
    /// The link was lost, and no new one could be made.
    #[error("lost the relay ({cause}), and could not reconnect: {last}")]
    #[non_exhaustive]
    Lost {
        /// How the link ended.
        cause: CloseReason,
        /// Why the last attempt failed.
        last: Arc<Error>,
    },
    /// The relay answered again after a lost link, but without this client's match.
    #[error(
        "the relay no longer has this match: it has closed the room, or has restarted without it"
    )]
    MatchGone,
    /// The game's code panicked on the connection's thread, with this message.
    #[error("the game panicked: {0}")]
    Panicked(String),
}

/// A relay whose key is not the pinned one. Either it has a new key, or something else answers at
/// its address: ask the player before calling [`DataDir::trust`](crate::DataDir::trust).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KeyChange {
    /// The relay's address.
    pub address: Address,
    /// The key that it had.
    pub pinned: Fingerprint,
    /// The key that it has now.
    pub presented: Fingerprint,
}

impl Error {
    /// Whether to ask the player for a password, or for another one, and connect again.
    pub fn needs_password(&self) -> bool {
        matches!(self.root(), Self::Refused(reason) if reason.kind() == CloseKind::WrongPassword)
    }

    /// The two keys, if the relay's is not the pinned one.
    pub fn key_change(&self) -> Option<KeyChange> {
        let Self::Connect(cause) = self.root() else { return None };
        let ConnectError::KeyChanged { address, pinned, presented } = &**cause else { return None };
        Some(KeyChange { address: address.clone(), pinned: *pinned, presented: *presented })
    }

    fn root(&self) -> &Self {
        match self {
            Self::Lost { last, .. } => last,
            _ => self,
        }
    }
}

impl From<ConnectError> for Error {
    fn from(error: ConnectError) -> Self {
        Self::Connect(Arc::new(error))
    }
}
