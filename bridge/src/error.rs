use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use bevy::prelude::*;
use retick::replay::{PlayError, ReplayError};
use retick_connection::{ChoiceError, Error, KeyChange};

/// What went wrong in a [`Session`](crate::Session). It prints as a phrase to show to the player.
///
/// All but [`Choice`](Self::Choice) come with [`ConnectionState::Failed`](crate::ConnectionState).
#[derive(Message, Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SessionError {
    /// The relay was not reached, refused the player, or was lost for good.
    #[error(transparent)]
    Connection(#[from] Error),
    /// The embedded relay did not start.
    #[cfg(feature = "host")]
    #[error("cannot host: {0}")]
    Host(Arc<retick_relay::StartError>),
    /// A match under ggrs could not start or go on.
    #[cfg(feature = "p2p")]
    #[error(transparent)]
    Peer(#[from] retick_p2p::Error),
    /// In a sync test, a tick had another checksum when it was run again.
    #[cfg(feature = "p2p")]
    #[error("tick {tick} gave another result when it was run again")]
    #[non_exhaustive]
    NotDeterministic {
        /// The first such tick.
        tick: retick::Tick,
    },
    /// A replay's file is out of reach.
    #[error("cannot read {}: {cause}", path.display())]
    #[non_exhaustive]
    ReplayUnreadable {
        /// The file.
        path: PathBuf,
        /// Why.
        cause: Arc<io::Error>,
    },
    /// A file is not a whole replay.
    #[error("cannot play {}: {cause}", path.display())]
    #[non_exhaustive]
    ReplayInvalid {
        /// The file.
        path: PathBuf,
        /// Why.
        cause: ReplayError,
    },
    /// A replay is of another game, or runs differently here.
    #[error(transparent)]
    Playback(#[from] PlayError),
    /// A loadout or a config was not sent. The match goes on.
    #[error(transparent)]
    Choice(#[from] ChoiceError),
    /// A setting is wrong, or a driver of your own has failed.
    #[error("{0}")]
    Other(String),
}

impl SessionError {
    /// Whether to ask the player for a password, or for another one, and join again.
    pub fn needs_password(&self) -> bool {
        matches!(self, Self::Connection(error) if error.needs_password())
    }

    /// The two keys, if the relay's is not the pinned one.
    pub fn key_change(&self) -> Option<KeyChange> {
        let Self::Connection(error) = self else { return None };
        error.key_change()
    }
}
