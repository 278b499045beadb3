//! A relay on loopback, apart from the client, with a headless player in seat 0.

use std::fs;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use retick::replay::Replay;
use retick_arena::Arena;
use retick_bridge::{Relay, RelayOptions};
use retick_connection::{ClientOptions, Connection, ConnectionThread, DataDir, guest};

use crate::program::wait_for;

pub(crate) struct Table {
    pub(crate) opponent: ConnectionThread<Arena>,
    pub(crate) relay: Relay,
}

impl Table {
    /// The opponent stands still.
    pub(crate) fn new(
        game: Arena,
        data_dir: &Path,
        adjust: impl FnOnce(ClientOptions) -> ClientOptions,
    ) -> Self {
        Self::start(game, data_dir, adjust, |connection| connection)
    }

    pub(crate) fn with_bot(
        data_dir: &Path,
        adjust: impl FnOnce(ClientOptions) -> ClientOptions,
    ) -> Self {
        Self::start(Arena::default(), data_dir, adjust, |connection| connection.with_bot(1))
    }

    fn start(
        game: Arena,
        data_dir: &Path,
        adjust: impl FnOnce(ClientOptions) -> ClientOptions,
        drive: fn(Connection<Arena>) -> Connection<Arena>,
    ) -> Self {
        let (game, loopback) = (Arc::new(game), SocketAddr::from((Ipv4Addr::LOCALHOST, 0)));
        let options = RelayOptions::in_memory().bind(loopback).data_dir(data_dir);
        let relay = Relay::start_shared(game.clone(), options).unwrap();
        let (name, key) = guest().unwrap();
        let opponent =
            Connection::new(game, relay.connector(), key, adjust(ClientOptions::new(name)));
        let opponent = drive(opponent.unwrap()).spawn().unwrap();
        wait_for("the opponent's seat", || opponent.stats().seat);
        Self { opponent, relay }
    }

    pub(crate) fn address(&self) -> SocketAddr {
        self.relay.local_address().unwrap()
    }

    /// Stops the relay, and reads what it has recorded.
    pub(crate) fn into_replay(self, data_dir: &Path) -> (PathBuf, Replay) {
        drop(self);
        let mut files = fs::read_dir(DataDir::new(data_dir).replays()).unwrap();
        let path = files.next().unwrap().unwrap().path();
        let replay = Replay::from_bytes(fs::read(&path).unwrap()).unwrap();
        (path, replay)
    }
}
