//! The service and its clients in virtual time, on in-memory links.

use std::io::{self, Write};
use std::sync::{Arc, Mutex, OnceLock};
use std::task::{Poll, Waker};
use std::time::Duration;

use retick::Identity;
use retick_protocol::admission::RelayInfo;
use retick_protocol::{ClientOptions, CloseReason, RoomRequest, Status};
use retick_transport::memory::{self, MemoryConnector};
use retick_transport::{Connector, Link, Listener, Parker};
use tracing::Dispatch;
use tracing::subscriber::DefaultGuard;

use super::faulty::{Faults, FaultyListener};
use super::game::{ON_RELAY, SKEW, Tally};
use crate::admission::Gate;
use crate::cli::player::Player;
use crate::service::reception::Reception;
use crate::service::worker::Worker;
use crate::service::{Parts, assemble};
use crate::storage::Storage;
use crate::{RelayLimits, RelayOptions, RelayStatus};

pub(super) const FINGERPRINT: [u8; 32] = [7; 32];
pub(super) const MAX_PLAYERS: u8 = 4;
const STEP: Duration = Duration::from_millis(1);
const PATIENCE: Duration = Duration::from_secs(60);

pub(super) struct Bench {
    pub(super) reception: Reception<Tally>,
    pub(super) workers: Vec<Worker<Tally>>,
    /// The workers' threads, and last the reception's.
    pub(super) threads: [Thread; 3],
    pub(super) players: Vec<Player<Tally>>,
    /// The game of the players that join from now on.
    pub(super) client_game: Tally,
    /// The player whose simulation goes wrong.
    pub(super) skewed: Option<usize>,
    pub(super) faults: Faults,
    pub(super) now: Duration,
    pub(super) connector: MemoryConnector,
    log: Log,
    _logging: DefaultGuard,
}

#[derive(Default)]
pub(super) struct Thread {
    pub(super) parker: Parker,
    pub(super) due: Option<Duration>,
    pub(super) passes: usize,
    pub(super) is_frozen: bool,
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

pub(super) fn client(name: &str) -> ClientOptions {
    ClientOptions::new(name.parse().unwrap())
}

impl Bench {
    pub(super) fn new() -> Self {
        Self::limited(|_| {})
    }

    pub(super) fn limited(set: impl FnOnce(&mut RelayLimits)) -> Self {
        let mut limits = RelayLimits::default();
        set(&mut limits);
        Self::with(60, RelayOptions::new().limits(limits), None)
    }

    pub(super) fn with(tick_rate: u32, options: RelayOptions, storage: Option<Storage>) -> Self {
        // While `tracing` knows of one subscriber only, a thread without it can mute a line for all.
        static SECOND: OnceLock<Dispatch> = OnceLock::new();
        SECOND.get_or_init(|| Dispatch::new(tracing_subscriber::registry()));
        let log = Log::default();
        let writer = log.clone();
        let logger = tracing_subscriber::fmt().with_ansi(false).with_writer(move || writer.clone());
        let logging = tracing::subscriber::set_default(logger.without_time().finish());

        let game = Arc::new(Tally { tick_rate, on_relay: true });
        let (listener, connector) = memory::listen(FINGERPRINT.into(), options.limits.for_links());
        let (threads, faults) = (<[Thread; 3]>::default(), Faults::default());
        let listener: Box<dyn Listener> = Box::new(FaultyListener::new(listener, faults.clone()));
        let parts = Parts {
            identity: Identity::of(&game).unwrap(),
            gate: Gate::new(options.admission.clone(), FINGERPRINT.into()),
            options: options.max_players(MAX_PLAYERS),
            listeners: vec![listener],
            counters: Default::default(),
            game,
            storage,
        };
        let [first, second, door] = threads.each_ref().map(|thread| thread.parker.waker());
        let (reception, workers) = assemble(parts, door, vec![first, second]);
        Self {
            reception,
            workers,
            threads,
            players: Vec::new(),
            client_game: Tally { tick_rate, on_relay: false },
            skewed: None,
            faults,
            now: Duration::ZERO,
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
        self.join_as(client(name).room(room))
    }

    pub(super) fn join_as(&mut self, options: ClientOptions) -> usize {
        let index = self.knock(options);
        self.run_until(|bench| *bench.status(index) != Status::Connecting);
        index
    }

    /// A name always has the same key.
    pub(super) fn knock(&mut self, options: ClientOptions) -> usize {
        let seed = options.name().as_str().bytes().fold(0, u8::wrapping_add);
        let game = Arc::new(self.client_game);
        self.players.push(Player::new(self.now, game, options, seed, self.bare_link()));
        self.players.len() - 1
    }

    #[track_caller]
    pub(super) fn admits(&mut self, name: &str, room: RoomRequest) -> usize {
        let player = self.join(name, room);
        assert!(!self.status(player).is_over(), "{:?}", self.status(player));
        player
    }

    /// Demands a refusal within a few passes, which is counted under `label`.
    #[track_caller]
    pub(super) fn refuses(&mut self, options: ClientOptions, label: &str) -> CloseReason {
        let metric = format!("refusals_total{{reason=\"{label}\"}}");
        let (before, start) = (self.metric(&metric), self.now);
        let player = self.join_as(options);
        assert!(self.status(player).is_over() && self.now - start < 20 * STEP);
        assert_eq!(self.metric(&metric), before + 1.0, "{:?}", self.status(player));
        self.close_of(player)
    }

    pub(super) fn enquire(&mut self) -> RelayInfo {
        let mut enquiry = retick_connection::Enquiry::new(&self.connector);
        loop {
            if let Poll::Ready(answer) = enquiry.poll(self.now, Waker::noop()) {
                return answer.unwrap().info;
            }
            self.run_for(STEP);
        }
    }

    pub(super) fn relay(&self) -> RelayStatus {
        self.reception.shared.status(self.now)
    }

    pub(super) fn metrics(&self) -> String {
        self.reception.shared.metrics_text(self.now)
    }

    /// Zero for a label that has not been counted.
    pub(super) fn metric(&self, name: &str) -> f64 {
        let (text, start) = (self.metrics(), format!("retick_{name} "));
        let value = text.lines().find_map(|line| line.strip_prefix(&start));
        assert!(value.is_some() || name.contains("reason="), "no {name} in:\n{text}");
        value.map_or(0.0, |value| value.parse().unwrap())
    }

    pub(super) fn status(&self, player: usize) -> &Status {
        self.players[player].predictor.status()
    }

    /// As on its real thread, each part runs only when woken or at the deadline that it gave.
    pub(super) fn pass(&mut self) {
        ON_RELAY.set(true);
        for (index, thread) in self.threads.iter_mut().enumerate() {
            let is_due = thread.due.is_some_and(|due| due <= self.now);
            if !thread.is_frozen && (thread.parker.park_timeout(Duration::ZERO) || is_due) {
                thread.passes += 1;
                thread.due = match self.workers.get_mut(index) {
                    Some(worker) => worker.pass(&|| self.now),
                    None => self.reception.pass(&|| self.now),
                };
            }
        }
        ON_RELAY.set(false);
    }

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
            self.pass();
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
