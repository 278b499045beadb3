//! From an open link to a place in a room.

use std::time::Duration;

use retick::ecs::State;
use retick::{Build, Game};

use super::course::Course;
use super::session::{Session, builder};
use super::{ClientEvent, Predictor, SnapshotCause, Status, recovery};
use crate::handshake::check_versions;
use crate::key::Challenge;
use crate::limits::{ANSWER_TIMEOUT, MAX_RELAY_MESSAGE_BYTES, SNAPSHOT_TIMEOUT};
use crate::wire::{
    self, Access, ClientMessage, Envelope, Hello, Malformed, SignedHello, Welcome, WireMachine,
    Wishes,
};
use crate::{CloseKind, CloseReason, MatchId, Mode, PROTOCOL_VERSION, Transmit};

#[derive(Clone, Copy)]
pub(super) enum Stage {
    Unlinked,
    AwaitingGreeting { fingerprint: [u8; 32], deadline: Duration },
    AwaitingWelcome { deadline: Duration },
    Admitted,
}

impl Stage {
    pub(super) fn deadline(&self) -> Option<Duration> {
        match *self {
            Self::AwaitingGreeting { deadline, .. } | Self::AwaitingWelcome { deadline } => {
                Some(deadline)
            }
            Self::Unlinked | Self::Admitted => None,
        }
    }

    pub(super) fn check_deadline(&self, now: Duration) -> Result<(), CloseReason> {
        if self.deadline().is_none_or(|deadline| now < deadline) {
            return Ok(());
        }
        Err(match self {
            Self::AwaitingGreeting { .. } => CloseReason::with_detail(
                CloseKind::NoAnswer,
                format!("the link opened, but no greeting came in {ANSWER_TIMEOUT:?}"),
            ),
            _ => recovery::snapshot_timed_out(),
        })
    }
}

impl<G: Game> Predictor<G> {
    /// Starts the handshake on a link that has just opened. `fingerprint` is that of the key which
    /// the relay proved on this link.
    ///
    /// Call it again with a new link to reconnect. Whatever was to be sent on the old one is dropped.
    pub fn handle_connected(&mut self, now: Duration, fingerprint: [u8; 32]) {
        if let Some(session) = &mut self.session {
            session.abandon_diagnosis("the client moved to a new link", &mut self.out);
        }
        self.stage = Stage::AwaitingGreeting { fingerprint, deadline: now + ANSWER_TIMEOUT };
        self.out.status = Status::Connecting;
        self.out.transmits.clear();
        self.out.transmits.push_back(Transmit::Message(wire::greeting(PROTOCOL_VERSION, &[])));
    }

    /// Takes an ordered message. A malformed one ends the connection.
    pub fn handle_message(&mut self, now: Duration, message: &[u8]) {
        if let Err(reason) = self.read_message(now, message) {
            self.hang_up(reason);
        }
    }

    fn read_message(&mut self, now: Duration, message: &[u8]) -> Result<(), CloseReason> {
        if matches!(self.stage, Stage::Unlinked) {
            return Ok(());
        }
        match (self.stage, Envelope::open(message, MAX_RELAY_MESSAGE_BYTES)?, &mut self.session) {
            (_, Envelope::Close(reason), _) => Err(reason),
            (
                Stage::AwaitingGreeting { fingerprint, .. },
                Envelope::Greeting { version, rest },
                _,
            ) => {
                check_versions(version, PROTOCOL_VERSION)?;
                let nonce =
                    rest.try_into().map_err(|_| Malformed("the challenge is unreadable"))?;
                self.send_hello(&Challenge { fingerprint, nonce });
                self.stage = Stage::AwaitingWelcome { deadline: now + SNAPSHOT_TIMEOUT };
                Ok(())
            }
            (Stage::AwaitingWelcome { .. }, Envelope::Admission(body), _) => {
                self.enter(now, &wire::read(body)?)
            }
            (Stage::Admitted, Envelope::Tagged { tag, body }, Some(session)) => {
                session.read_message(now, tag, body, &mut self.out)
            }
            _ => Err(Malformed("the handshake's messages are out of order").into()),
        }
    }

    fn send_hello(&mut self, challenge: &Challenge) {
        let (room, password) = (&self.options.room, self.options.password.as_ref());
        let access = Access {
            may_not_create: room.must_exist || self.out.played_match.is_some(),
            was_admitted: self.session.is_some(),
            played_match: self.out.played_match,
            // Whoever comes back finds the room that it created.
            may_not_join: room.must_be_new && self.session.is_none(),
            password: password.map(|password| password.proof(challenge.fingerprint, &room.name)),
            token: self.options.token.as_ref().map(|token| token.0.clone()),
        };
        let latest_config = self.out.lobby.as_ref().and_then(|lobby| lobby.config.as_ref());
        let players = 0..usize::from(self.options.local_player_count());
        let hello = Hello {
            identity: self.identity.to_bytes(),
            name: self.options.name.to_string(),
            room: self.options.room.name.to_string(),
            spectates: self.options.spectates,
            access,
            wishes: Wishes {
                config: latest_config.map(State::to_bytes).or_else(|| room.wishes.config.clone()),
                loadouts: players
                    .map(|player| self.options.loadouts.get(&player).cloned())
                    .collect(),
                // A relay that has restarted does not remember whom it moved.
                mode: if self.out.was_moved_to_stream { Mode::Stream } else { self.options.mode },
                stop_at: self.options.stop_at,
                ..self.options.room.wishes.clone()
            },
        }
        .to_bytes();
        let signature = self.key.sign(challenge, &hello);
        let signed = SignedHello { key: self.key.public().to_bytes(), signature, hello };
        self.out.transmits.push_back(Transmit::Message(wire::admission(&signed)));
    }

    fn enter(&mut self, now: Duration, welcome: &Welcome) -> Result<(), CloseReason> {
        // Loaded apart first, so that a bad welcome leaves the last world as it was.
        let builder = builder(&self.game, self.options.prediction_limit);
        let mut course = Course::load(builder, welcome)?;
        let simulation = course.simulation();
        recovery::check_loaded(simulation, self.options.stop_at)?;
        let (seats, tick) = (simulation.seats(), simulation.tick());
        let (own, seat) = (&welcome.seats, welcome.seats.first().copied());
        let is_sound =
            |player: usize| own[player].number() < seats && !own[..player].contains(&own[player]);
        if own.len() != usize::from(self.options.local_player_count())
            || !(0..own.len()).all(is_sound)
        {
            return Err(Malformed("the welcome names the wrong seats").into());
        }
        if welcome.last_tick.is_some_and(|last| last < tick) {
            return Err(Malformed("the snapshot is from after the last tick").into());
        }

        let match_id = MatchId { id: welcome.match_id, epoch: welcome.epoch };
        let cause = match self.match_id() {
            Some(earlier) if earlier == match_id => SnapshotCause::Reconnected,
            Some(earlier) if earlier.id == match_id.id => SnapshotCause::Resumed,
            _ => SnapshotCause::Joined,
        };
        let announced = self.session.as_ref().and_then(|earlier| earlier.recovery.announced);
        let announced =
            announced.filter(|&(_, then)| cause != SnapshotCause::Joined && then <= tick);
        if let Some(earlier) = self.session.take() {
            if cause == SnapshotCause::Resumed {
                let (stats, lost) = (&mut self.out.stats, earlier.recovery.counted_after(tick));
                stats.checked_ticks = stats.checked_ticks.saturating_sub(lost);
                stats.first_tick = stats.first_tick.min(tick);
                stats.agreed.take_if(|agreed| agreed.tick > tick);
            }
            course.succeed(earlier.course);
        }
        if cause == SnapshotCause::Joined {
            self.out.stats.first_tick = tick;
            (self.out.lobby, self.out.stats.agreed) = (None, None);
        }
        self.chooser.is_unsent = true;
        if let Some(wishes) = welcome.wishes.clone() {
            // If the relay loses the room, whoever is back first creates it as it was.
            let own = &mut self.options.room.wishes;
            *own = Wishes { seed: own.seed, ..wishes };
        }
        self.out.drawn = None;
        self.out.entered_match = Some(match_id.id);
        (self.out.stats.seat, self.out.seats) = (seat, own.clone());
        self.out.events.push(ClientEvent::Admitted { match_id, seat });
        self.out.note_snapshot(&course, cause);
        match welcome.waiting {
            Some(present) => self.out.status = Status::Waiting { present, seats },
            None => self.out.note_running(),
        }
        let mut session = Session::new(now, course, welcome, &self.options);
        session.recovery.announced = announced;
        if let Some(label) = self.options.label.clone() {
            let machine = WireMachine { label, build: Build::of(session.course.simulation()) };
            let message = ClientMessage::Introduce(Box::new(machine));
            self.out.transmits.push_back(session.exchange.message(&message));
        }
        self.session = Some(session);
        self.stage = Stage::Admitted;
        Ok(())
    }
}
