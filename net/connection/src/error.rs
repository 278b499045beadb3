use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use retick::SetupError;
use retick_protocol::CloseReason;
use retick_transport::ConnectError;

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
    /// The player's key is damaged or out of reach. The file has been left as it was.
    #[error("cannot use the player's key in {}: {cause}", path.display())]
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
    #[error("the relay no longer has this match: it has restarted, or has closed the room")]
    MatchGone,
    /// The game's code panicked on the connection's thread, with this message.
    #[error("the game panicked: {0}")]
    Panicked(String),
}

impl From<ConnectError> for Error {
    fn from(error: ConnectError) -> Self {
        Self::Connect(Arc::new(error))
    }
}
