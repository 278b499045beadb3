//! The relay's side of one match.

mod admission;
mod allowance;
mod archive;
mod case;
mod event;
mod fallback;
mod gallery;
mod inquiries;
mod ledger;
mod lobby;
mod options;
mod owner;
mod peer;
mod phases;
mod rations;
mod receive;
mod recording;
mod register;
mod resume;
mod rounds;
mod saved;
mod schedule;
mod seats;
mod snapshots;
mod throttle;
mod tick_time;
mod ticking;
mod view;
mod views;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use retick::ecs::State;
use retick::{Build, Game, Setup, Simulation, Tick};

pub use self::event::{ConnectionId, PeerStats, RoomEvent, RoomStats};
use self::fallback::Fallback;
use self::gallery::Gallery;
use self::inquiries::Inquiries;
use self::ledger::Ledger;
pub use self::options::RoomOptions;
use self::peer::Peer;
use self::phases::Phase;
use self::rations::Rations;
use self::recording::Recording;
use self::register::Register;
pub use self::resume::{ResumeError, SavedState};
use self::rounds::Rounds;
use self::seats::Seats;
use self::tick_time::TickTimeMark;
use crate::admission::RoomSummary;
use crate::limits::{
    END_LINGER, MAX_LOBBY_CONFIG_BYTES, MAX_START_TICK, RETAINED_STATE_TICKS, STAND_IN_DELAY,
};
use crate::output::Events;
use crate::wire::{Tag, Wishes};
use crate::{
    Applicant, ChoiceError, CloseKind, CloseReason, MatchId, Mode, Name, PublicKey, Transmit,
};

/// One match on the relay: it seats players, closes each tick on time, steps its own world, and
/// sends everyone the inputs and the CRC, or its own view. Rooms share nothing but the game's rules.
///
/// Create it for the first [`Applicant`] that names it, [`join`](Self::join) that one and all later
/// ones, and drive it as the [crate's documentation](crate) says. Drop it once it
/// [`is_abandoned`](Self::is_abandoned).
pub struct Room<G: Game> {
    match_id: MatchId,
    /// The creator's, with the seed that was drawn. The config is with the rounds.
    wishes: Wishes,
    options: RoomOptions,
    /// Until it leaves.
    creator: Option<(Name, PublicKey)>,
    phase: Phase,
    is_start_ordered: bool,
    is_draining: bool,
    idle_since: Option<Duration>,
    deserted_since: Option<Duration>,
    spectator_awaited_until: Duration,
    /// The first tick and its CRC.
    origin: (Tick, u32),
    ledger: Ledger<G>,
    gallery: Option<Gallery<G>>,
    rounds: Rounds<G>,
    /// Goes up whenever the lobby or the saved state may have changed.
    revision: u64,
    /// What the owner was last given to keep, and the revision at which that still held.
    saved: Option<(u64, Vec<u8>)>,
    next_lobby: Duration,
    seats: Seats,
    peers: BTreeMap<ConnectionId, Peer>,
    rations: Rations,
    fallback: Fallback,
    /// Streamers come and go with their clients, and each would warn again.
    warned_types: BTreeSet<String>,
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
    tick_time_mark: TickTimeMark,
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
        let config = game.sanitize_config(config);
        if wishes.has_lobby {
            ChoiceError::check("config", config.to_bytes(), MAX_LOBBY_CONFIG_BYTES)
                .map_err(|error| refusal(error.to_string()))?;
        }
        if options.start_tick > MAX_START_TICK {
            return Err(refusal(format!("no match can start after tick {MAX_START_TICK}")));
        }
        let set_up = |seed| {
            let builder = Simulation::builder(game.clone()).history(RETAINED_STATE_TICKS);
            let setup = Setup::new(seats, seed, config.clone());
            builder
                .start_tick(options.start_tick)
                .build(setup)
                .map_err(|it| refusal(it.to_string()))
        };
        let mut seed = wishes.seed.unwrap_or(options.seed);
        let mut simulation = set_up(seed)?;
        let is_stream_only = views::is_stream_only(wishes, &options, &simulation);
        // Whoever chose the seed could work out all that the match hides.
        if is_stream_only && seed != options.seed {
            (seed, simulation) = (options.seed, set_up(options.seed)?);
        }
        if is_stream_only || wishes.mode == Mode::Stream {
            views::check_streamable(&simulation)?;
        }
        let players = creator.local_players();
        if seats.checked_sub(bots).is_none_or(|left| left < players) {
            return Err(refusal(match players {
                0 | 1 => format!("{bots} bots leave none of the {seats} seats for a player"),
                _ => format!("{players} local players and {bots} bots do not fit in {seats} seats"),
            }));
        }
        let delay_ticks = options.delay_ticks(wishes, simulation.identity().tick_rate());
        let gallery = Gallery::new(&simulation, delay_ticks);
        let last_tick = wishes.last_tick.map(|last| last.max(options.start_tick));
        let wishes = Wishes { seed: Some(seed), last_tick, is_stream_only, ..wishes.clone() };
        let room = Self::assemble(Ledger::new(simulation), gallery, wishes, config, options);
        // One who only brings back a lost room gains no right to lead it.
        let creator = (!creator.access.was_admitted).then(|| (creator.name.clone(), creator.key));
        Ok(Self { creator, ..room })
    }

    fn assemble(
        ledger: Ledger<G>,
        gallery: Option<Gallery<G>>,
        wishes: Wishes,
        config: G::Config,
        options: RoomOptions,
    ) -> Self {
        let (simulation, people) = (ledger.simulation(), wishes.seats - wishes.bots);
        let stand_in_ticks = (STAND_IN_DELAY * simulation.identity().tick_rate()).as_secs() as u32;
        let stand_in_after = wishes.bots_stand_in.then_some(stand_in_ticks);
        let cap = options.view_delay_cap(simulation.identity().tick_rate());
        // Epochs of one match start far apart, so that their admissions do not share tags.
        let MatchId { id, epoch } = options.match_id;
        Self {
            match_id: options.match_id,
            creator: None,
            phase: Phase::Waiting { full_since: None },
            is_start_ordered: false,
            is_draining: false,
            idle_since: None,
            deserted_since: None,
            spectator_awaited_until: Duration::ZERO,
            origin: (simulation.tick(), simulation.checksum()),
            rounds: Rounds::new(simulation, &wishes, wishes.seed.unwrap_or_default(), config),
            revision: 1,
            saved: None,
            next_lobby: Duration::ZERO,
            rations: Rations::new(people, options.max_spectators),
            fallback: Fallback::new(
                options.stream_after_desyncs.filter(|_| simulation.is_streamable()),
            ),
            warned_types: BTreeSet::new(),
            inquiries: Inquiries::new(),
            register: Register::new(options.label.clone(), Build::of(simulation), people),
            recording: Recording::new(options.recording),
            next_untracked: Duration::ZERO,
            seats: Seats::new(
                people,
                options.seat_reservation,
                wishes.bots_fill,
                stand_in_after,
                cap,
            ),
            peers: BTreeMap::new(),
            last_tag: (id as Tag).wrapping_add((epoch as Tag).wrapping_mul(0x9e37)),
            next_send: Duration::ZERO,
            transmits: VecDeque::new(),
            events: Events::new(),
            stats: RoomStats::default(),
            tick_time_mark: TickTimeMark::default(),
            wishes: Wishes {
                config: None,
                loadouts: Vec::new(),
                stop_at: None,
                mode: Mode::default(),
                ..wishes
            },
            options,
            ledger,
            gallery,
        }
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
    /// They are whole chunks, one in each [`REPLAY_INTERVAL`](crate::limits::REPLAY_INTERVAL), and
    /// none come before the match starts. The last come when it
    /// [has ended](Self::has_ended), or after [`close`](Self::close).
    pub fn poll_replay(&mut self) -> Option<Vec<u8>> {
        self.recording.take_bytes()
    }

    /// Whether nobody is connected, no seat is kept for a player who may come back, and no report
    /// is still to come. Then [`close`](Self::close) the room, take its last transmits, events and
    /// replay, and drop it.
    pub fn is_abandoned(&self, now: Duration) -> bool {
        self.peers.is_empty() && self.inquiries.is_empty() && !self.awaits_someone(now)
    }

    fn awaits_someone(&self, now: Duration) -> bool {
        if let Phase::Ended { since, .. } = self.phase {
            let has_more_to_show =
                self.gallery.as_ref().is_some_and(|gallery| !gallery.has_caught_up());
            return now < since + END_LINGER && self.seats.any_held(now)
                || has_more_to_show && now < self.spectator_awaited_until;
        }
        // A resumed match of bots alone has no seat to keep, and waits for its spectators.
        let is_all_bots = self.wishes.bots == self.wishes.seats;
        self.seats.any_held(now)
            || is_all_bots && matches!(self.phase, Phase::Holding { until, .. } if now < until)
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
        let spectators = self.peers.values().filter(|peer| peer.seats.is_empty());
        RoomSummary {
            players: self.seats.connected().count() as u8,
            free_seats: self.seats.free(now),
            spectators: spectators.count() as u32,
            is_stream_only: self.wishes.is_stream_only,
            ..RoomSummary::empty(name, self.public_phase(), self.simulation().seats())
        }
    }

    /// Everyone who is connected.
    pub fn peers(&self) -> impl Iterator<Item = PeerStats> {
        self.peers.iter().map(|(&connection, peer)| peer.stats(connection))
    }
}
