//! The client's side of a match.

mod admission;
mod choices;
pub(crate) mod clock;
mod course;
mod diagnosis;
mod ending;
mod estimate;
mod event;
mod exchange;
mod inbox;
mod metronome;
mod options;
pub(crate) mod outbox;
pub(crate) mod parts;
mod recovery;
mod request;
mod session;
mod streamed;
mod timeline;
mod view_log;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use retick::ecs::Touched;
use retick::{Game, Identity, Seat, SetupError, Simulation, Tick};

use self::admission::Stage;
use self::choices::Chooser;
pub use self::event::{Checkpoint, ClientEvent, ClientStats, SnapshotCause, Status};
pub use self::options::{ClientOptions, InputDelay};
pub use self::request::RoomRequest;
use self::session::Session;
use crate::output::Events;
use crate::quota::Quota;
use crate::{CloseKind, CloseReason, Lobby, MatchId, PlayerKey, Roster, Transmit};

/// A client: it sends its inputs, runs ahead of the relay on guesses, rewinds when one proves
/// wrong, and checks every confirmed tick against the relay's CRC. If it is
/// [streamed](ClientOptions::stream), its confirmed ticks are the relay's updates to its view, and
/// it predicts only what it owns.
///
/// Call [`handle_connected`](Self::handle_connected) once a link is open, and drive it as the
/// [crate's documentation](crate) says until [`status`](Self::status) [is over](Status::is_over).
/// Between polls the simulation is always at a whole, corrected tick.
pub struct Predictor<G: Game> {
    game: Arc<G>,
    identity: Identity,
    key: PlayerKey,
    options: ClientOptions,
    stage: Stage,
    chooser: Chooser,
    /// Outlives its link, so that the last state can still be read.
    session: Option<Session<G>>,
    out: Output<G>,
}

/// Everything that the caller can take or read, apart from the simulation.
struct Output<G: Game> {
    status: Status,
    transmits: VecDeque<Transmit>,
    events: Events<ClientEvent<G::Outcome>>,
    stats: ClientStats,
    seats: Vec<Seat>,
    roster: Option<Roster>,
    lobby: Option<Lobby<G::Config, G::Loadout>>,
    /// Those that it has opened, on any link.
    inquiries: Quota,
    last_inquiry_number: u8,
    entered_match: Option<u64>,
    /// The same, once it has been seen running.
    played_match: Option<u64>,
    was_moved_to_stream: bool,
    /// The moment at which the caller draws others, if it has said so since the admission.
    drawn: Option<(Tick, f32)>,
    #[cfg(any(test, feature = "rig"))]
    view_log: Option<Vec<view_log::AppliedView>>,
}

impl<G: Game> Predictor<G> {
    /// A client that has no link yet. It fails only if the game itself cannot be set up.
    pub fn new(game: Arc<G>, key: PlayerKey, options: ClientOptions) -> Result<Self, SetupError> {
        Ok(Self {
            identity: Identity::of(&game)?,
            game,
            key,
            options,
            stage: Stage::Unlinked,
            chooser: Chooser::default(),
            session: None,
            out: Output {
                status: Status::Connecting,
                transmits: VecDeque::new(),
                events: Events::new(),
                stats: ClientStats::default(),
                seats: Vec::new(),
                roster: None,
                lobby: None,
                inquiries: Quota::default(),
                last_inquiry_number: 0,
                entered_match: None,
                played_match: None,
                was_moved_to_stream: false,
                drawn: None,
                #[cfg(any(test, feature = "rig"))]
                view_log: None,
            },
        })
    }

    /// Takes a datagram. A malformed one ends the connection.
    pub fn handle_datagram(&mut self, now: Duration, datagram: &[u8]) {
        if let (Stage::Admitted, Some(session)) = (&self.stage, &mut self.session)
            && let Err(reason) = session.read_datagram(now, datagram, &mut self.out)
        {
            self.hang_up(reason);
        }
    }

    /// Takes note that the link has closed or failed. Make `reason` with
    /// [`CloseReason::from_link`] if the relay gave one, and of [`CloseKind::LinkLost`] otherwise.
    /// It changes nothing once the status is over. A client that had checked its last tick, and
    /// stayed only for a report or the roster, has finished.
    pub fn handle_closed(&mut self, reason: CloseReason) {
        if let (Stage::Admitted, Some(session)) = (&self.stage, &mut self.session) {
            session
                .abandon_diagnosis(format_args!("the connection ended: {reason}"), &mut self.out);
            if let Some(ending) = session.ending.take() {
                self.finish(ending.checkpoint);
            }
        }
        if !self.out.status.is_over() {
            self.stage = Stage::Unlinked;
            self.out.status = Status::Closed(reason.clone());
            self.out.events.push(ClientEvent::Closed(reason));
        }
    }

    /// Does what is due: corrects wrong guesses, reads and sends local inputs, runs ticks, and
    /// checks CRCs. It runs at most the prediction limit plus
    /// [`CATCH_UP_TICKS`](crate::limits::CATCH_UP_TICKS) steps, and applies a bounded number of updates.
    ///
    /// `input` is asked once for each new tick and local seat, in order, and never for a re-simulated
    /// tick or for a spectator. It is given the predicted simulation, which a bot can read.
    pub fn poll(&mut self, now: Duration, mut input: impl FnMut(&Simulation<G>, Seat) -> G::Input) {
        self.send_choices(now);
        let progress = match (&self.stage, &mut self.session) {
            (Stage::Admitted, Some(session)) => session.poll(now, &mut input, &mut self.out),
            (stage, _) => stage.check_deadline(now).map(|()| None),
        };
        match progress {
            Ok(None) => {}
            Ok(Some(checkpoint)) => {
                self.out.transmits.extend(Transmit::farewell(&CloseReason::new(CloseKind::Left)));
                self.finish(checkpoint);
            }
            Err(reason) => self.hang_up(reason),
        }
    }

    /// When to [`poll`](Self::poll) next, at the latest. It may already have passed. `None` while
    /// there is no link.
    pub fn next_deadline(&self) -> Option<Duration> {
        match (&self.stage, &self.session) {
            (Stage::Admitted, Some(session)) => Some(session.next_deadline()),
            (stage, _) => stage.deadline(),
        }
    }

    /// The next thing to do on the link.
    pub fn poll_transmit(&mut self) -> Option<Transmit> {
        self.out.transmits.pop_front()
    }

    /// The next thing that happened.
    pub fn poll_event(&mut self) -> Option<ClientEvent<G::Outcome>> {
        self.out.events.pop()
    }

    /// Gives up the seat and ends the connection. Send the last transmits afterwards.
    pub fn leave(&mut self) {
        self.hang_up(CloseReason::new(CloseKind::Left));
    }

    /// Changes the input delay. The simulation eases into it over a few ticks for each tick of
    /// difference, and still takes exactly one input per tick.
    pub fn set_input_delay(&mut self, delay: InputDelay) {
        self.options.input_delay = delay;
        if let Some(session) = &mut self.session {
            session.clock.set_delay(delay);
        }
    }

    /// Says that others are drawn `fraction` of a tick after `tick`. A streamed client puts how far
    /// that is behind each new input in the input's [`view_delay`](retick::Input::view_delay). Until
    /// this is called after an admission, it counts from the view's tick, which is what a bot sees.
    pub fn set_drawn(&mut self, tick: Tick, fraction: f32) {
        self.out.drawn = Some((tick, fraction));
    }

    /// Where the connection stands.
    pub fn status(&self) -> &Status {
        &self.out.status
    }

    /// The figures so far. They add up across reconnections.
    pub fn stats(&self) -> ClientStats {
        self.out.stats
    }

    /// The room's latest roster, if [asked for](ClientOptions::roster). It stays after the
    /// connection has ended.
    pub fn roster(&self) -> Option<&Roster> {
        self.out.roster.as_ref()
    }

    /// The match, once admitted.
    pub fn match_id(&self) -> Option<MatchId> {
        self.session.as_ref().map(|session| session.match_id)
    }

    /// The first local player's seat. `None` for a spectator, and until admitted.
    pub fn seat(&self) -> Option<Seat> {
        self.out.stats.seat
    }

    /// The seat of each [local player](ClientOptions::local_players). Empty for a spectator, and
    /// until admitted.
    pub fn seats(&self) -> &[Seat] {
        &self.out.seats
    }

    /// The predicted world, once admitted. It stays after the connection has ended.
    pub fn simulation(&self) -> Option<&Simulation<G>> {
        self.session.as_ref().map(|session| session.course.simulation())
    }

    /// See [`Simulation::drain_touched`]. Until admitted, it leaves `touched` alone.
    pub fn drain_touched(&mut self, touched: &mut Touched) {
        if let Some(session) = &mut self.session {
            session.course.drain_touched(touched);
        }
    }

    /// The last tick that has run with the relay's inputs, or that of the view's last update, once
    /// admitted. No rewind goes behind it; only a snapshot can.
    pub fn confirmed_tick(&self) -> Option<Tick> {
        self.session.as_ref().map(|session| session.course.confirmed())
    }

    /// How far `now` is from the simulation's current tick to its next, from 0 to 1. Draw the
    /// previous tick's state blended this far towards the current one's. It stays at 1 while the
    /// simulation stands still.
    pub fn tick_fraction(&self, now: Duration) -> f32 {
        match (&self.stage, &self.session) {
            (Stage::Admitted, Some(session)) => session.clock.fraction(now, session.course.head()),
            _ => 1.0,
        }
    }

    fn finish(&mut self, checkpoint: Checkpoint) {
        self.stage = Stage::Unlinked;
        self.out.status = Status::Finished(checkpoint);
        self.out.events.push(ClientEvent::Finished(checkpoint));
    }

    /// Ends the connection from this side.
    fn hang_up(&mut self, reason: CloseReason) {
        if !matches!(self.stage, Stage::Unlinked) {
            self.out.transmits.extend(Transmit::farewell(&reason));
        }
        self.handle_closed(reason);
    }
}
