//! The relay's side of one match.

mod admission;
mod archive;
mod case;
mod event;
mod inquiries;
mod ledger;
mod options;
mod peer;
mod rations;
mod receive;
mod recording;
mod register;
mod schedule;
mod seats;
mod snapshots;
mod ticking;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use retick::ecs::State;
use retick::{Build, Game, Setup, Simulation, Tick};

pub use self::event::{ConnectionId, PeerStats, RoomEvent, RoomStats};
use self::inquiries::Inquiries;
use self::ledger::Ledger;
pub use self::options::RoomOptions;
use self::peer::Peer;
use self::rations::Rations;
use self::recording::Recording;
use self::register::Register;
use self::schedule::Schedule;
use self::seats::Seats;
use crate::admission::{RoomPhase, RoomSummary};
use crate::limits::{MAX_ROUND_PAUSE, MAX_START_TICK};
use crate::output::Events;
use crate::wire::Tag;
use crate::{Applicant, CloseKind, CloseReason, MatchId, Name, Transmit};

/// One match on the relay: it seats players, closes each tick on time, steps its own world, and
/// sends everyone the inputs and the CRC. Rooms share nothing but the game's rules.
///
/// Create it for the first [`Applicant`] that names it, [`join`](Self::join) that one and all later
/// ones, and drive it as the [crate's documentation](crate) says. Drop it once it
/// [`is_abandoned`](Self::is_abandoned).
pub struct Room<G: Game> {
    match_id: MatchId,
    last_tick: Option<Tick>,
    max_spectators: usize,
    phase: Phase,
    ledger: Ledger<G>,
    seats: Seats,
    peers: BTreeMap<ConnectionId, Peer>,
    rations: Rations,
    inquiries: Inquiries<G>,
    register: Register,
    recording: Recording,
    /// The audit's findings are not passed on before then.
    next_untracked: Duration,
    last_tag: Tag,
    /// When everyone is next sent a datagram, unless a tick closes first.
    next_send: Duration,
    transmits: VecDeque<(ConnectionId, Transmit)>,
    events: Events<RoomEvent<G::Outcome>>,
    stats: RoomStats,
}

#[derive(Clone, Copy)]
enum Phase {
    Waiting { full_since: Option<Duration> },
    Running(Schedule),
    Ended { since: Duration },
}

impl<G: Game> Room<G> {
    /// Sets up the match that `creator` wishes for. It still has to [`join`](Self::join). After an
    /// error, close its link with that reason.
    pub fn new(
        game: Arc<G>,
        creator: &Applicant,
        options: RoomOptions,
    ) -> Result<Self, CloseReason> {
        let refusal = |detail: String| CloseReason::with_detail(CloseKind::BadRequest, detail);
        let wishes = &creator.wishes;
        let (seats, bots, max_seats) = (wishes.seats, wishes.bots, options.max_seats);
        if seats > max_seats {
            return Err(refusal(format!("this relay allows {max_seats} players, not {seats}")));
        }
        let config = match &wishes.config {
            Some(bytes) => G::Config::from_bytes(bytes)
                .map_err(|error| refusal(format!("its config is unreadable: {error}")))?,
            None => G::Config::default(),
        };
        let setup =
            Setup::new(seats, wishes.seed.unwrap_or(options.seed), game.sanitize_config(config));
        if options.start_tick > MAX_START_TICK {
            return Err(refusal(format!("no match can start after tick {MAX_START_TICK}")));
        }
        let round_pause = Duration::from_millis(wishes.pause_ms.into()).min(MAX_ROUND_PAUSE);
        let mut ledger = Ledger::new(game, options.start_tick, setup, round_pause)
            .map_err(|error| refusal(error.to_string()))?;
        if wishes.repeats_setup {
            ledger.start_round_in_next_tick();
        }
        if bots > seats - u8::from(!creator.spectates) {
            return Err(refusal(format!(
                "{bots} bots leave none of the {seats} seats for a player"
            )));
        }
        // Epochs of one match start far apart, so that their admissions do not share tags.
        let MatchId { id, epoch } = options.match_id;
        let last_tag = (id as Tag).wrapping_add((epoch as Tag).wrapping_mul(0x9e37));
        Ok(Self {
            match_id: options.match_id,
            last_tick: wishes.last_tick.map(|last| last.max(options.start_tick)),
            max_spectators: options.max_spectators,
            phase: Phase::Waiting { full_since: None },
            rations: Rations::new(seats - bots, options.max_spectators),
            inquiries: Inquiries::new(),
            register: Register::new(options.label, Build::of(ledger.simulation()), seats - bots),
            recording: Recording::new(options.recording),
            next_untracked: Duration::ZERO,
            ledger,
            seats: Seats::new(seats - bots),
            peers: BTreeMap::new(),
            last_tag,
            next_send: Duration::ZERO,
            transmits: VecDeque::new(),
            events: Events::new(),
            stats: RoomStats::default(),
        })
    }

    /// The next thing to do on one of the links.
    pub fn poll_transmit(&mut self) -> Option<(ConnectionId, Transmit)> {
        self.transmits.pop_front()
    }

    /// The next thing to log.
    pub fn poll_event(&mut self) -> Option<RoomEvent<G::Outcome>> {
        self.events.pop()
    }

    /// The next bytes to append to the replay file, if the room [records](RoomOptions::record).
    /// They are whole chunks, and none come before the match starts. The last come when it
    /// [has ended](Self::has_ended), or after [`close`](Self::close).
    pub fn poll_replay(&mut self) -> Option<Vec<u8>> {
        self.recording.take_bytes()
    }

    /// Whether nobody is connected, no seat is kept for a player who may come back, and no report
    /// is still to come. Then [`close`](Self::close) the room, take its last transmits, events and
    /// replay, and drop it.
    pub fn is_abandoned(&self, now: Duration) -> bool {
        self.peers.is_empty()
            && self.inquiries.is_empty()
            && (self.has_ended() || !self.seats.any_held(now))
    }

    /// Whether an applicant who names this room belongs here. If not, the name can go to a new
    /// room: this one has ended, or it is empty and waits only for those who lost their links. A
    /// spectator waits for them there, since it may have lost its own link in the same outage.
    pub fn answers(&self, now: Duration, applicant: &Applicant) -> bool {
        let is_returning = self.seats.key_of(now, &applicant.name) == Some(applicant.key);
        let waits_too = applicant.spectates && self.seats.any_held(now);
        !self.has_ended() && (is_returning || waits_too || !self.peers.is_empty())
    }

    /// Whether the last tick has closed. The room must still be driven until it is abandoned.
    pub fn has_ended(&self) -> bool {
        matches!(self.phase, Phase::Ended { .. })
    }

    /// Which match this is.
    pub fn match_id(&self) -> MatchId {
        self.match_id
    }

    /// The relay's world, at the last closed tick.
    pub fn simulation(&self) -> &Simulation<G> {
        self.ledger.simulation()
    }

    /// The room's totals.
    pub fn stats(&self) -> RoomStats {
        self.stats
    }

    /// The room's line in the relay's list. Only the relay knows whether it takes a password.
    pub fn summary(&self, now: Duration, name: &Name) -> RoomSummary {
        let phase = match self.phase {
            Phase::Waiting { .. } => RoomPhase::Lobby,
            Phase::Running(_) => RoomPhase::Playing,
            Phase::Ended { .. } => RoomPhase::Ended,
        };
        let players = self.peers.values().filter(|peer| peer.seat.is_some()).count();
        RoomSummary {
            players: players as u8,
            free_seats: self.seats.free(now),
            spectators: (self.peers.len() - players) as u32,
            ..RoomSummary::empty(name, phase, self.simulation().seats())
        }
    }

    /// Everyone who is connected.
    pub fn peers(&self) -> impl Iterator<Item = PeerStats> {
        self.peers.iter().map(|(&connection, peer)| peer.stats(connection))
    }

    fn ended_reason(&self) -> CloseReason {
        let detail = format!("its last tick was {}", self.ledger.closed().0);
        CloseReason::with_detail(CloseKind::MatchEnded, detail)
    }
}
