//! One seat of a load test.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Wake, Waker};
use std::time::Duration;

use retick::math::Rng;
use retick::{Game, Input, Simulation};
use retick_connection::{
    ClientOptions, ClientStats, CloseKind, CloseReason, Connection, Connector, Error, InputDelay,
    Mode, PlayerKey, Status,
};

use super::corrections::Shown;
use super::latency::Waiting;
use super::light::Light;
use super::meter::Meter;
use crate::cli::Locate;

#[derive(Clone, Copy)]
pub(super) enum Role {
    /// A whole client, as a player has. It measures corrections if it can locate the players.
    Predictor(Option<Locate>),
    /// A whole client that runs confirmed ticks only.
    Checker,
    /// It has no world, and its bot looks at that of the room's checker.
    Light,
}

/// What a sample is of. Times are in milliseconds, and distances in thousandths.
#[derive(Clone, Copy)]
pub(super) enum Figure {
    Confirmation,
    Prediction,
    OwnCorrection,
    RemoteCorrection,
}

pub(super) struct Client<G: Game> {
    role: Role,
    body: Body<G>,
    pub(super) meter: Meter,
    bell: Arc<Bell>,
    waker: Waker,
    deadline: Option<Duration>,
    unconfirmed: Waiting,
    unpredicted: Waiting,
    shown: Option<Shown>,
}

enum Body<G: Game> {
    Whole(Box<Connection<G>>),
    Light(Light<G>, Rng),
}

/// Marks one client as having something to read.
struct Bell {
    has_rung: AtomicBool,
    thread: Waker,
}

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        self.has_rung.store(true, Ordering::Release);
        self.thread.wake_by_ref();
    }
}

impl<G: Game> Client<G> {
    /// `thread` is woken by whatever arrives for it.
    pub(super) fn new(
        role: Role,
        game: Arc<G>,
        connector: Arc<dyn Connector>,
        (key, options): (PlayerKey, ClientOptions),
        seed: u64,
        thread: Waker,
    ) -> Result<Self, Error> {
        let bell = Arc::new(Bell { has_rung: AtomicBool::new(true), thread });
        let (meter, waker) = (Meter::default(), Waker::from(bell.clone()));
        let connector = meter.around(connector);
        let options = match role {
            Role::Checker => options.prediction_limit(0).input_delay(InputDelay::Fixed(0)),
            Role::Predictor(_) | Role::Light => options,
        };
        let body = if matches!(role, Role::Light) {
            Body::Light(Light::new(game, connector.connect(), key, options), Rng::new(seed))
        } else {
            // A lost link is a finding, which reconnecting would hide.
            let mut connection = Connection::new(game, connector, key, options)?
                .with_bot(seed)
                .with_reconnect_window(Duration::ZERO);
            connection.set_waker(waker.clone());
            Body::Whole(Box::new(connection))
        };
        let shown = match role {
            Role::Predictor(locate) => locate.map(Shown::new),
            Role::Checker | Role::Light => None,
        };
        let (unconfirmed, unpredicted) = Default::default();
        Ok(Self { role, body, meter, bell, waker, deadline: None, unconfirmed, unpredicted, shown })
    }

    pub(super) fn deadline(&self) -> Option<Duration> {
        self.deadline
    }

    pub(super) fn take_turn(&self, now: Duration) -> bool {
        self.bell.has_rung.swap(false, Ordering::Acquire)
            || self.deadline.is_some_and(|deadline| deadline <= now)
    }

    pub(super) fn poll(
        &mut self,
        now: Duration,
        world: Option<&Simulation<G>>,
        mut sample: impl FnMut(Figure, u64),
    ) {
        let confirmed_tick = match &mut self.body {
            Body::Whole(connection) => {
                connection.poll(now);
                while connection.poll_event().is_some() {}
                self.deadline = connection.next_deadline();
                connection.confirmed_tick()
            }
            Body::Light(light, rng) => {
                let bot = |seat| world.map_or_else(Input::neutral, |it| it.bot_input(seat, rng));
                light.poll(now, &self.waker, bot);
                self.deadline = light.client().and_then(|client| client.next_deadline());
                light.client().map(|client| client.confirmed_tick())
            }
        };
        let (stats, Some(tick)) = (self.stats(), confirmed_tick) else { return };
        self.unconfirmed.note_read(now, stats.inputs_sent, stats.last_input_tick);
        while let Some(waited) = self.unconfirmed.take(now, tick) {
            sample(Figure::Confirmation, waited);
        }
        if let (Role::Predictor(_), Body::Whole(connection)) = (self.role, &self.body)
            && let Some(simulation) = connection.simulation()
        {
            self.unpredicted.note_read(now, stats.inputs_sent, stats.last_input_tick);
            while let Some(waited) = self.unpredicted.take(now, simulation.tick()) {
                sample(Figure::Prediction, waited);
            }
            let Some(shown) = &mut self.shown else { return };
            shown.update(simulation.world(), |seat, distance| match Some(seat) == stats.seat {
                true => sample(Figure::OwnCorrection, distance),
                // A stream predicts nobody else, so each update would count as a correction.
                false if stats.mode == Mode::Stream => {}
                false => sample(Figure::RemoteCorrection, distance),
            });
        }
    }

    pub(super) fn leave(&mut self) {
        match &mut self.body {
            Body::Whole(connection) => connection.leave(),
            Body::Light(light, _) => light.leave(),
        }
    }

    pub(super) fn world(&self) -> Option<&Simulation<G>> {
        match &self.body {
            Body::Whole(connection) => connection.simulation(),
            Body::Light(..) => None,
        }
    }

    pub(super) fn stats(&self) -> ClientStats {
        let mut stats = match &self.body {
            Body::Whole(connection) => connection.stats(),
            Body::Light(light, _) => light.stats(),
        };
        if matches!(self.role, Role::Checker) {
            // It waits for every tick by design.
            stats.stalled_ticks = 0;
        }
        stats
    }

    pub(super) fn is_admitted(&self) -> bool {
        self.stats().snapshots > 0
    }

    pub(super) fn is_streamed_from_the_start(&self) -> bool {
        let stats = self.stats();
        stats.mode == Mode::Stream && stats.desyncs == 0
    }

    /// Not before its first tick, so that no figure includes the pause ahead of a match.
    pub(super) fn is_playing(&self) -> bool {
        let stats = self.stats();
        stats.last_tick > stats.first_tick && self.failure().is_none()
    }

    /// Why it is out, unless it was told to leave.
    pub(super) fn failure(&self) -> Option<Error> {
        match &self.body {
            Body::Whole(connection) => match connection.status() {
                Status::Failed(error) => Some(error.clone()),
                Status::Finished(_) => Some(Error::Closed(CloseReason::new(CloseKind::MatchEnded))),
                _ => None,
            },
            Body::Light(light, _) => light.failure(),
        }
    }
}
