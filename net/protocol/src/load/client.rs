//! A client with no world.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use retick::{Game, Input, Seat, SetupError, Tick};

use super::seated::Seated;
use crate::limits::MAX_RELAY_MESSAGE_BYTES;
use crate::wire::{self, Envelope, Format, Tag, Welcome};
use crate::{
    ClientOptions, ClientStats, CloseKind, CloseReason, PlayerKey, Predictor, Status, Transmit,
};

/// To a relay, this is a [`Predictor`]: it is admitted by one, keeps the same clock, and sends and
/// acknowledges alike. But it runs no tick and checks no CRC, so it costs little beyond its packets.
///
/// It is driven like a predictor, on one link.
pub struct LightClient<G: Game> {
    options: ClientOptions,
    stage: Stage<G>,
    out: Output,
}

enum Stage<G: Game> {
    Joining(Box<Predictor<G>>),
    Seated(Box<Seated>),
    Over,
}

pub(super) struct Output {
    pub(super) status: Status,
    /// `last_tick` is the last confirmed one, and `stalled_ticks` are those that a predictor with
    /// the default limit would have had.
    pub(super) stats: ClientStats,
    pub(super) transmits: VecDeque<Transmit>,
}

impl<G: Game> LightClient<G> {
    /// Starts the handshake on a link that has just opened.
    pub fn new(
        now: Duration,
        game: Arc<G>,
        key: PlayerKey,
        options: ClientOptions,
        fingerprint: [u8; 32],
    ) -> Result<Self, SetupError> {
        let mut predictor = Box::new(Predictor::new(game, key, options.clone())?);
        predictor.handle_connected(now, fingerprint);
        let (stats, transmits) = Default::default();
        let out = Output { status: Status::Connecting, stats, transmits };
        let mut client = Self { options, stage: Stage::Joining(predictor), out };
        client.follow_predictor();
        Ok(client)
    }

    /// Takes an ordered message.
    pub fn handle_message(&mut self, now: Duration, message: &[u8]) {
        let envelope = Envelope::open(message, MAX_RELAY_MESSAGE_BYTES);
        let read = match (&mut self.stage, envelope) {
            (Stage::Joining(predictor), envelope) => {
                predictor.handle_message(now, message);
                self.follow_predictor();
                if let Ok(Envelope::Admission(body)) = envelope
                    && let Ok(welcome) = wire::read::<Welcome>(body)
                {
                    self.shed_world(now, welcome.tag);
                }
                Ok(())
            }
            (Stage::Seated(_), Ok(Envelope::Close(reason))) => Err(reason),
            (Stage::Seated(seated), Ok(Envelope::Tagged { tag, body })) => {
                seated.read_message(now, tag, body, &mut self.out).map_err(Into::into)
            }
            (Stage::Seated(_), Err(malformed)) => Err(malformed.into()),
            (Stage::Seated(_), Ok(_)) | (Stage::Over, _) => Ok(()),
        };
        read.unwrap_or_else(|reason| self.hang_up(reason));
    }

    /// Takes a datagram.
    pub fn handle_datagram(&mut self, now: Duration, datagram: &[u8]) {
        if let Stage::Seated(seated) = &mut self.stage
            && let Err(malformed) = seated.read_datagram(now, datagram, &mut self.out)
        {
            self.hang_up(malformed.into());
        }
    }

    /// Takes note that the link has ended.
    pub fn handle_closed(&mut self, reason: CloseReason) {
        if !self.out.status.is_over() {
            (self.stage, self.out.status) = (Stage::Over, Status::Closed(reason));
        }
    }

    /// Reads and sends the inputs that are due.
    pub fn poll(&mut self, now: Duration, input: impl FnMut(Seat) -> G::Input) {
        match &mut self.stage {
            Stage::Joining(predictor) => {
                predictor.poll(now, |_, _| G::Input::neutral());
                self.follow_predictor();
            }
            Stage::Seated(seated) => {
                seated.poll(now, input, &mut self.out).unwrap_or_else(|why| self.hang_up(why));
            }
            Stage::Over => {}
        }
    }

    /// When to [`poll`](Self::poll) next, at the latest.
    pub fn next_deadline(&self) -> Option<Duration> {
        match &self.stage {
            Stage::Joining(predictor) => predictor.next_deadline(),
            Stage::Seated(seated) => Some(seated.next_deadline()),
            Stage::Over => None,
        }
    }

    /// The next thing to do on the link.
    pub fn poll_transmit(&mut self) -> Option<Transmit> {
        self.out.transmits.pop_front()
    }

    /// Gives up the seat. Send the last transmits afterwards.
    pub fn leave(&mut self) {
        self.hang_up(CloseReason::new(CloseKind::Left));
    }

    /// Where the connection stands.
    pub fn status(&self) -> &Status {
        &self.out.status
    }

    /// The figures so far. `stalled_ticks` are those that a predictor would have had.
    pub fn stats(&self) -> ClientStats {
        self.out.stats
    }

    /// The relay's inputs have arrived for every tick up to this one.
    pub fn confirmed_tick(&self) -> Tick {
        self.out.stats.last_tick
    }

    pub(super) fn tag(&self) -> Option<Tag> {
        match &self.stage {
            Stage::Seated(seated) => Some(seated.tag),
            _ => None,
        }
    }

    fn follow_predictor(&mut self) {
        let Stage::Joining(predictor) = &mut self.stage else { return };
        self.out.transmits.extend(std::iter::from_fn(|| predictor.poll_transmit()));
        (self.out.status, self.out.stats) = (predictor.status().clone(), predictor.stats());
        if self.out.status.is_over() {
            self.stage = Stage::Over;
        }
    }

    fn shed_world(&mut self, now: Duration, tag: Tag) {
        let Stage::Joining(predictor) = &self.stage else { return };
        let Some(simulation) = predictor.simulation() else { return };
        let (format, rate) =
            (Format::of::<G>(simulation.seats()), simulation.identity().tick_rate());
        let (seats, tick) = (predictor.seats(), self.out.stats.last_tick);
        let seated = Seated::new(now, tag, format, rate, seats, tick, &self.options);
        self.stage = Stage::Seated(Box::new(seated));
    }

    fn hang_up(&mut self, reason: CloseReason) {
        if !self.out.status.is_over() {
            self.out.transmits.extend(Transmit::farewell(&reason));
        }
        self.handle_closed(reason);
    }
}
