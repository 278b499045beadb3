//! The service and its clients in virtual time, on in-memory links.

use std::io::{self, Write};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use retick::Identity;
use retick_protocol::{ClientOptions, CloseReason, RoomRequest, Status};
use retick_transport::memory::{self, MemoryConnector};
use retick_transport::{Connector, Limits, Link, Listener, Parker};
use tracing::subscriber::DefaultGuard;

use super::faulty::{Faults, FaultyListener};
use super::game::{SKEW, Tally};
use crate::cli::player::Player;
use crate::service::Service;

pub(super) const MAX_PLAYERS: u8 = 4;
const STEP: Duration = Duration::from_millis(1);
const PATIENCE: Duration = Duration::from_secs(60);

pub(super) struct Bench {
    pub(super) service: Service<Tally>,
    pub(super) players: Vec<Player<Tally>>,
    /// The game of the players that join from now on.
    pub(super) client_game: Tally,
    /// The player whose simulation goes wrong.
    pub(super) skewed: Option<usize>,
    pub(super) faults: Faults,
    pub(super) parker: Parker,
    pub(super) now: Duration,
    due: Option<Duration>,
    pub(super) connector: MemoryConnector,
    log: Log,
    _logging: DefaultGuard,
}

#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<u8>>>);

impl Write for Log {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub(super) fn room(name: &str) -> RoomRequest {
    RoomRequest::new(name.parse().unwrap())
}

impl Bench {
    pub(super) fn new() -> Self {
        Self::at_rate(60)
    }

    pub(super) fn at_rate(tick_rate: u32) -> Self {
        let log = Log::default();
        let writer = log.clone();
        let logger = tracing_subscriber::fmt().with_ansi(false).with_writer(move || writer.clone());
        let logging = tracing::subscriber::set_default(logger.without_time().finish());

        let game = Arc::new(Tally { tick_rate, on_relay: true });
        let (listener, connector) = memory::listen([7; 32].into(), Limits::relay());
        let (parker, faults) = (Parker::new(), Faults::default());
        let listener: Box<dyn Listener> = Box::new(FaultyListener::new(listener, faults.clone()));
        let identity = Identity::of(&game).unwrap();
        Self {
            service: Service::new(
                game,
                identity,
                MAX_PLAYERS,
                vec![listener],
                None,
                parker.waker(),
            ),
            players: Vec::new(),
            client_game: Tally { tick_rate, on_relay: false },
            skewed: None,
            faults,
            parker,
            now: Duration::ZERO,
            due: None,
            connector,
            log,
            _logging: logging,
        }
    }

    pub(super) fn bare_link(&self) -> Box<dyn Link> {
        self.connector.connect().wait().unwrap()
    }

    /// Runs until the new player is admitted or refused, and returns its index.
    pub(super) fn join(&mut self, name: &str, room: RoomRequest) -> usize {
        let (index, game) = (self.players.len(), Arc::new(self.client_game));
        let options = ClientOptions::new(name.parse().unwrap()).room(room);
        self.players.push(Player::new(self.now, game, options, index as u8, self.bare_link()));
        self.run_until(|bench| *bench.status(index) != Status::Connecting);
        index
    }

    pub(super) fn status(&self, player: usize) -> &Status {
        self.players[player].predictor.status()
    }

    pub(super) fn pass(&mut self) {
        self.due = self.service.pass(&|| self.now);
    }

    /// As on its real thread, the service runs only when woken or at the deadline that it gave.
    pub(super) fn run_until(&mut self, done: impl Fn(&Self) -> bool) {
        let give_up = self.now + PATIENCE;
        while !done(self) {
            assert!(self.now < give_up, "still waiting; the log:\n{}", self.log());
            self.now += STEP;
            for (index, player) in self.players.iter_mut().enumerate() {
                SKEW.set(u32::from(self.skewed == Some(index)));
                player.poll(self.now);
            }
            SKEW.set(0);
            if self.parker.park_timeout(Duration::ZERO) || self.due.is_some_and(|t| t <= self.now) {
                self.pass();
            }
        }
    }

    pub(super) fn run_for(&mut self, time: Duration) {
        let end = self.now + time;
        self.run_until(|bench| bench.now >= end);
    }

    pub(super) fn close_of(&mut self, player: usize) -> CloseReason {
        self.run_until(|bench| bench.status(player).is_over());
        match self.status(player) {
            Status::Closed(reason) => reason.clone(),
            status => panic!("player {player} was not closed: {status:?}"),
        }
    }

    /// Demands that these players reach the end on one CRC, untouched by anyone else's trouble.
    pub(super) fn assert_undisturbed(&mut self, players: &[usize]) {
        self.run_until(|bench| players.iter().all(|&player| bench.status(player).is_over()));
        for &player in players {
            let (status, stats) = (self.status(player), self.players[player].predictor.stats());
            assert!(matches!(status, Status::Finished(_)), "{status:?}");
            assert_eq!(status, self.status(players[0]));
            assert_eq!((stats.desyncs, stats.late_inputs, stats.stalled_ticks), (0, 0, 0));
            assert_eq!(stats.checked_ticks, stats.last_tick.0);
        }
    }

    pub(super) fn log(&self) -> String {
        String::from_utf8(self.log.0.lock().unwrap().clone()).unwrap()
    }

    #[track_caller]
    pub(super) fn assert_logged(&self, parts: &[&str]) {
        let log = self.log();
        let found = log.lines().any(|line| parts.iter().all(|part| line.contains(part)));
        assert!(found, "no line has {parts:?}:\n{log}");
    }
}
