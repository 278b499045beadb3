//! All the rooms of a load test, and the loop that drives them.

use std::sync::Arc;
use std::task::Waker;
use std::time::{Duration, Instant};

use retick::math::Rng;
use retick::{Game, Seat};
use retick_connection::cli::Args;
use retick_connection::{ClientOptions, Connector, Error, Name, PlayerKey, RoomRequest, guest};
use retick_transport::Parker;

use super::client::{Client, Figure, Role};
use super::histogram::Histogram;
use crate::cli::Locate;

/// Unless all predict, the thread wakes once in this time for all that is due, and for no packet.
const BATCH_INTERVAL: Duration = Duration::from_millis(2);
/// No client is added while this many wait to be admitted.
const MAX_JOINING_CLIENTS: usize = 16;
const LEAVE_TIMEOUT: Duration = Duration::from_secs(3);
const MINUTE_SECONDS: u64 = 60;

/// Who comes, and where to.
pub(super) struct Plan<G> {
    pub(super) game: Arc<G>,
    pub(super) connector: Arc<dyn Connector>,
    pub(super) rooms: Vec<Name>,
    pub(super) players: u8,
    pub(super) all_predict: bool,
    pub(super) locate: Option<Locate>,
    pub(super) connect_interval: Duration,
    pub(super) seed: u64,
    /// Has what gets a client in, and whether it is streamed.
    pub(super) access: Args,
}

impl<G> Plan<G> {
    pub(super) fn clients(&self) -> usize {
        self.rooms.len() * usize::from(self.players)
    }

    pub(super) fn newcomer(&self, room: RoomRequest) -> Result<(PlayerKey, ClientOptions), Error> {
        let (name, key) = guest()?;
        Ok((key, self.access.credentials(ClientOptions::new(name).room(room))))
    }
}

/// What was seen since [`Crowd::start_measuring`].
#[derive(Default)]
pub(super) struct Samples {
    pub(super) confirmation_by_minute: Vec<Histogram>,
    pub(super) prediction: Histogram,
    pub(super) own_correction: Histogram,
    pub(super) remote_correction: Histogram,
}

impl Samples {
    fn of(&mut self, figure: Figure, elapsed: Duration) -> &mut Histogram {
        match figure {
            Figure::Confirmation => {
                let minutes = &mut self.confirmation_by_minute;
                let minute = (elapsed.as_secs() / MINUTE_SECONDS) as usize;
                minutes.resize_with(minutes.len().max(minute + 1), Histogram::default);
                &mut minutes[minute]
            }
            Figure::Prediction => &mut self.prediction,
            Figure::OwnCorrection => &mut self.own_correction,
            Figure::RemoteCorrection => &mut self.remote_correction,
        }
    }
}

pub(super) struct Crowd<'a, G: Game> {
    pub(super) plan: &'a Plan<G>,
    /// Room by room. The first of each room checks its CRCs.
    pub(super) clients: Vec<Client<G>>,
    pub(super) samples: Samples,
    measured: Option<(Duration, Duration)>,
    origin: Instant,
    parker: Parker,
    next_arrival: Duration,
    rng: Rng,
}

impl<'a, G: Game> Crowd<'a, G> {
    pub(super) fn new(plan: &'a Plan<G>) -> Self {
        Self {
            plan,
            clients: Vec::new(),
            samples: Samples::default(),
            measured: None,
            origin: Instant::now(),
            parker: Parker::new(),
            next_arrival: Duration::ZERO,
            rng: Rng::new(plan.seed),
        }
    }

    pub(super) fn now(&self) -> Duration {
        self.origin.elapsed()
    }

    pub(super) fn rooms(&self) -> impl Iterator<Item = &[Client<G>]> {
        self.clients.chunks(self.plan.players.into())
    }

    /// Samples count from now, for `length`. Returns the time.
    pub(super) fn start_measuring(&mut self, length: Duration) -> Duration {
        let now = self.now();
        self.measured = Some((now, now + length));
        now
    }

    /// Adds clients at the plan's pace, and drives them all, until `end`.
    pub(super) fn run_until(&mut self, end: Duration) -> Result<(), Error> {
        loop {
            let now = self.now();
            if now >= end {
                return Ok(());
            }
            let is_filling = self.clients.len() < self.plan.clients();
            if is_filling {
                self.add_due_client(now)?;
            }
            self.poll_clients();
            let wake = match self.plan.all_predict && !is_filling {
                true => self.clients.iter().filter_map(Client::deadline).fold(end, Duration::min),
                false => end.min(now + BATCH_INTERVAL),
            };
            self.parker.park_until(self.origin + wake);
        }
    }

    fn add_due_client(&mut self, now: Duration) -> Result<(), Error> {
        let joining = || self.clients.iter().filter(|client| !client.is_admitted()).count();
        if now < self.next_arrival || joining() >= MAX_JOINING_CLIENTS {
            return Ok(());
        }
        let (plan, index) = (self.plan, self.clients.len());
        self.next_arrival = (self.next_arrival + plan.connect_interval).max(now);
        let (room, place) = (index / usize::from(plan.players), index % usize::from(plan.players));
        let (role, thread) = match (plan.all_predict, place) {
            (true, _) => (Role::Predictor(plan.locate), self.parker.waker()),
            (false, 0) => (Role::Checker, Waker::noop().clone()),
            (false, _) => (Role::Light, Waker::noop().clone()),
        };
        let request = RoomRequest::new(plan.rooms[room].clone()).seats(plan.players);
        let request = request.stream_only(plan.access.stream_only);
        let (key, options) = plan.newcomer(request.seed(plan.seed.wrapping_add(room as u64)))?;
        let options = options.stream(plan.access.stream);
        let loadout = plan.game.bot_loadout(Seat::new(place as u8), &mut self.rng);
        let who = (key, options.loadout::<G>(&loadout));
        let (game, connector) = (plan.game.clone(), plan.connector.clone());
        self.clients.push(Client::new(role, game, connector, who, self.rng.next_u64(), thread)?);
        Ok(())
    }

    fn poll_clients(&mut self) {
        let (origin, measured, samples) = (self.origin, self.measured, &mut self.samples);
        for room in self.clients.chunks_mut(self.plan.players.into()) {
            let now = origin.elapsed();
            let mut sample = |figure, value| {
                if let Some((start, _)) = measured.filter(|&(_, end)| now < end) {
                    samples.of(figure, now - start).add(value);
                }
            };
            let (first, others) = room.split_first_mut().expect("no chunk is empty");
            if first.take_turn(now) {
                first.poll(now, None, &mut sample);
            }
            for client in others.iter_mut().filter(|client| client.take_turn(now)) {
                client.poll(now, first.world(), &mut sample);
            }
        }
    }
}

impl<G: Game> Drop for Crowd<'_, G> {
    /// Leaving properly frees the relay's rooms at once.
    fn drop(&mut self) {
        self.clients.iter_mut().for_each(Client::leave);
        let deadline = Instant::now() + LEAVE_TIMEOUT;
        for client in &self.clients {
            client.meter.wait_finished(deadline.saturating_duration_since(Instant::now()));
        }
    }
}
