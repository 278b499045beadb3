//! Runs several peers on one thread.

use std::io::{self, Write};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use retick::replay::Replay;
use retick::{Seat, Tick};
use retick_p2p::{
    Checkpoint, Conditioned, Conditions, Error, Mesh, Name, Network, Peer, PeerEvent, PeerOptions,
    Player, Status,
};

use crate::game::Race;

pub(crate) const NAMES: [&str; 5] = ["ada", "bob", "cy", "dee", "eve"];
/// The clock moves no more in one turn, so that a busy machine sets off no time-out.
const MAX_TURN: Duration = Duration::from_millis(4);
const GIVE_UP_AFTER: Duration = Duration::from_secs(30);

pub(crate) const fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

/// The `place`-th peer of a match, with one bot. The names put the peers in that order.
pub(crate) fn bot(place: usize, seats: u8, stop_at: u64) -> PeerOptions<Race> {
    PeerOptions::new(Name::new(NAMES[place]).unwrap(), seats)
        .local_players([Player::bot(place as u64)])
        .stop_at(Tick(stop_at))
}

#[derive(Clone, Default)]
pub(crate) struct Tape(Arc<Mutex<Vec<u8>>>);

impl Write for Tape {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Tape {
    /// Checks that it is whole and verifies.
    pub(crate) fn replay(&self) -> Replay {
        let replay = Replay::from_bytes(&*self.0.lock().unwrap()).unwrap();
        let verification = replay.verify(&Arc::new(Race::default()), |_| {}).unwrap();
        assert!(verification.first_mismatch.is_none() && !verification.truncated);
        replay
    }
}

pub(crate) struct Place {
    pub(crate) peer: Peer<Race>,
    pub(crate) events: Vec<PeerEvent<Seat>>,
    pub(crate) tape: Tape,
    /// It is not polled, and says nothing.
    pub(crate) is_frozen: bool,
}

impl Place {
    pub(crate) fn end(&self) -> Checkpoint {
        match self.peer.status() {
            Status::Finished(end) => *end,
            other => panic!("it did not finish: {other}"),
        }
    }

    pub(crate) fn error(&self) -> &Error {
        match self.peer.status() {
            Status::Failed(error) => error,
            other => panic!("it did not fail: {other}"),
        }
    }

    /// Each peer that has gone, with its last tick.
    pub(crate) fn departures(&self) -> Vec<(&str, Tick)> {
        let departures = self.events.iter().filter_map(|event| match event {
            PeerEvent::PeerGone { name, last_tick, .. } => Some((name.as_str(), *last_tick)),
            _ => None,
        });
        departures.collect()
    }
}

#[derive(Default)]
pub(crate) struct Table {
    pub(crate) mesh: Mesh,
    pub(crate) conditions: Conditions,
    pub(crate) places: Vec<Place>,
    pub(crate) now: Duration,
}

impl Table {
    /// With a round trip of seven ticks, reordering and loss.
    pub(crate) fn rough(seed: u64) -> Self {
        let conditions = Conditions::new(30.0, 10.0, 5.0).unwrap().with_seed(seed);
        Self { conditions, ..Self::default() }
    }

    pub(crate) fn add(&mut self, options: PeerOptions<Race>) {
        self.add_with(Race::default(), options);
    }

    pub(crate) fn add_with(&mut self, game: Race, options: PeerOptions<Race>) {
        self.add_on(self.mesh.join(), game, options);
    }

    pub(crate) fn add_on(&mut self, network: impl Network, game: Race, options: PeerOptions<Race>) {
        let seed = self.conditions.seed() * 100 + self.places.len() as u64;
        let network = Conditioned::new(network, self.conditions.with_seed(seed));
        let tape = Tape::default();
        let peer = Peer::new(Arc::new(game), network, options.replay(tape.clone())).unwrap();
        self.places.push(Place { peer, events: Vec::new(), tape, is_frozen: false });
    }

    pub(crate) fn run_until(&mut self, mut is_done: impl FnMut(&mut Self) -> bool) {
        let deadline = self.now + GIVE_UP_AFTER;
        while !is_done(self) {
            let statuses = || self.places.iter().map(|it| (it.peer.status(), it.peer.stats()));
            assert!(self.now < deadline, "stuck: {:#?}", statuses().collect::<Vec<_>>());
            let start = Instant::now();
            for place in self.places.iter_mut().filter(|place| !place.is_frozen) {
                place.peer.poll(self.now);
                place.events.extend(std::iter::from_fn(|| place.peer.poll_event()));
            }
            std::thread::sleep(ms(1));
            self.now += start.elapsed().min(MAX_TURN);
        }
    }

    pub(crate) fn run_for(&mut self, time: Duration) {
        let end = self.now + time;
        self.run_until(|table| table.now >= end);
    }

    pub(crate) fn run_to_tick(&mut self, tick: u64) {
        self.run_until(|table| table.places[0].peer.confirmed_tick() >= Tick(tick));
    }

    pub(crate) fn run(&mut self) {
        self.run_until(|it| it.places.iter().all(|it| it.is_frozen || it.peer.status().is_over()));
    }

    /// Checks that these peers finished alike, and that their replays verify and end there too.
    pub(crate) fn common_end(&self, places: &[usize]) -> Checkpoint {
        let end = self.places[places[0]].end();
        for place in places.iter().map(|place| &self.places[*place]) {
            let (replay, simulation) = (place.tape.replay(), place.peer.simulation().unwrap());
            assert_eq!(place.end(), end);
            assert_eq!((simulation.tick(), simulation.checksum()), (end.tick, end.crc));
            assert_eq!((replay.last_tick(), replay.crc(end.tick)), (end.tick, Some(end.crc)));
        }
        end
    }
}
