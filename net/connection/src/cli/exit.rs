use std::process::ExitCode;

use retick::Game;
use retick_transport::ConnectError;

use crate::{Connection, Error, Status};

/// How a program ended. The numbers are its exit codes, and never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Exit {
    /// All is well.
    Success = 0,
    /// A desync or mismatch was found, even if it was healed.
    Desync = 1,
    /// Bad usage, config or file.
    Usage = 2,
    /// It could not connect, was refused, or lost the relay for good.
    Network = 3,
    /// The game panicked. This is the code of any Rust program that does.
    Panic = 101,
}

impl Exit {
    /// The code for a connection as it stands. A desync outweighs a failure that came after it.
    pub fn of<G: Game>(connection: &Connection<G>) -> Self {
        match connection.status() {
            _ if connection.stats().desyncs > 0 => Self::Desync,
            Status::Failed(error) => error.into(),
            _ => Self::Success,
        }
    }

    /// The number.
    pub fn code(self) -> u8 {
        self as u8
    }
}

impl From<&Error> for Exit {
    fn from(error: &Error) -> Self {
        match error {
            Error::Usage(_) | Error::Game(_) | Error::NoDataDir | Error::KeyFile { .. } => {
                Self::Usage
            }
            Error::Connect(cause) => match **cause {
                ConnectError::PortZero { .. } | ConnectError::PinFile { .. } => Self::Usage,
                _ => Self::Network,
            },
            Error::System(_)
            | Error::Refused(_)
            | Error::Unanswered(_)
            | Error::Closed(_)
            | Error::Lost { .. }
            | Error::MatchGone => Self::Network,
            Error::Panicked(_) => Self::Panic,
        }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        exit.code().into()
    }
}
