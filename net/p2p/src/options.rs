use std::fmt;
use std::io::Write;
use std::time::Duration;

use retick::{Game, Tick};
use retick_connection::{DataDir, MAX_LOCAL_PLAYERS, Name};

use crate::Error;
use crate::limits::{MAX_INPUT_DELAY_TICKS, MAX_PEERS, MAX_PREDICTION_TICKS};
use crate::tape::Sink;

const DEFAULT_INPUT_DELAY_TICKS: u32 = 2;
const DEFAULT_PREDICTION_TICKS: u32 = 16;
const DEFAULT_MEETING_TIMEOUT: Duration = Duration::from_secs(60);
const DEFAULT_DISCONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// One of the players at this machine.
pub struct Player<G: Game>(pub(crate) PlayerKind<G>);

pub(crate) enum PlayerKind<G: Game> {
    Person(G::Loadout),
    Bot { seed: u64 },
}

impl<G: Game> Player<G> {
    /// Someone whose inputs are [submitted](crate::Participant::submit).
    pub fn person(loadout: G::Loadout) -> Self {
        Self(PlayerKind::Person(loadout))
    }

    /// The game's bot, with a loadout of its own choice.
    pub fn bot(seed: u64) -> Self {
        Self(PlayerKind::Bot { seed })
    }
}

/// What one peer brings to a match.
///
/// All peers must give the same numbers of seats and spectators. The seed, the config and the round
/// pause are each those of the first peer, in the order of seats, that gives one.
#[must_use]
pub struct PeerOptions<G: Game> {
    pub(crate) name: Name,
    pub(crate) seats: u8,
    pub(crate) spectators: u8,
    pub(crate) players: Vec<Player<G>>,
    pub(crate) rank: u8,
    pub(crate) seed: Option<u64>,
    pub(crate) config: Option<G::Config>,
    pub(crate) round_pause: Option<Duration>,
    pub(crate) stop_at: Option<Tick>,
    pub(crate) input_delay: u32,
    pub(crate) prediction_limit: u32,
    pub(crate) meeting_timeout: Duration,
    pub(crate) disconnect_timeout: Duration,
    pub(crate) data_dir: Option<DataDir>,
    pub(crate) replay: Option<Sink>,
}

impl<G: Game> PeerOptions<G> {
    /// One person with the default loadout, in a match that starts when `seats` players are there.
    pub fn new(name: Name, seats: u8) -> Self {
        Self {
            name,
            seats,
            spectators: 0,
            players: vec![Player::person(G::Loadout::default())],
            rank: u8::MAX,
            seed: None,
            config: None,
            round_pause: None,
            stop_at: None,
            input_delay: DEFAULT_INPUT_DELAY_TICKS,
            prediction_limit: DEFAULT_PREDICTION_TICKS,
            meeting_timeout: DEFAULT_MEETING_TIMEOUT,
            disconnect_timeout: DEFAULT_DISCONNECT_TIMEOUT,
            data_dir: None,
            replay: None,
        }
    }

    /// The players at this machine, who get seats in a row.
    pub fn local_players(self, players: impl IntoIterator<Item = Player<G>>) -> Self {
        Self { players: players.into_iter().collect(), ..self }
    }

    /// Whether it watches, with no seat. The first seat's peer is then its host, and sends it all inputs.
    pub fn spectate(self, is_spectator: bool) -> Self {
        match (is_spectator, self.players.is_empty()) {
            (true, _) => Self { players: Vec::new(), spectators: self.spectators.max(1), ..self },
            (false, true) => self.local_players([Player::person(G::Loadout::default())]),
            (false, false) => self,
        }
    }

    /// How many spectators the match waits for. None can come later.
    pub fn spectators(self, spectators: u8) -> Self {
        Self { spectators, ..self }
    }

    /// Seats go to peers in order of rank, then of name, then by lot. The default rank is the last.
    pub fn rank(self, rank: u8) -> Self {
        Self { rank, ..self }
    }

    /// The first round's seed. If no peer gives one, it is random.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// The match's config. If no peer gives one, it is the default.
    pub fn config(self, config: G::Config) -> Self {
        Self { config: Some(config), ..self }
    }

    /// The time from a round's outcome to the next round. If no peer gives one, it is 3 s.
    pub fn round_pause(self, pause: Duration) -> Self {
        Self { round_pause: Some(pause), ..self }
    }

    /// Finishes at this tick. Peers that go on have this one's seats empty from the next.
    pub fn stop_at(self, tick: Tick) -> Self {
        Self { stop_at: Some(tick), ..self }
    }

    /// How many ticks its own inputs wait, up to [`MAX_INPUT_DELAY_TICKS`]. The default is 2.
    pub fn input_delay(self, input_delay: u32) -> Self {
        Self { input_delay, ..self }
    }

    /// How many ticks it runs ahead of the others' inputs before it stalls, from 2 to
    /// [`MAX_PREDICTION_TICKS`]. The default is 16.
    pub fn prediction_limit(self, prediction_limit: u32) -> Self {
        Self { prediction_limit, ..self }
    }

    /// How long it waits for all peers to come. The default is 60 s.
    pub fn meeting_timeout(self, meeting_timeout: Duration) -> Self {
        Self { meeting_timeout, ..self }
    }

    /// How long a peer may be silent before it is given up. The default is 10 s.
    pub fn disconnect_timeout(self, disconnect_timeout: Duration) -> Self {
        Self { disconnect_timeout, ..self }
    }

    /// Saves desync reports in this folder.
    pub fn data_dir(self, data_dir: DataDir) -> Self {
        Self { data_dir: Some(data_dir), ..self }
    }

    /// Writes the confirmed ticks to `sink`, as a replay. See
    /// [`Stepper::with_replay`](crate::Stepper::with_replay).
    pub fn replay(self, sink: impl Write + Send + Sync + 'static) -> Self {
        Self { replay: Some(Box::new(sink)), ..self }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let most_players = self.seats.min(MAX_LOCAL_PLAYERS).into();
        let least_spectators = self.players.is_empty().into();
        let ranges = [
            ("the number of local players", self.players.len() as u32, 0, most_players),
            (
                "the number of spectators",
                self.spectators.into(),
                least_spectators,
                MAX_PEERS as u32 - 1,
            ),
            ("the input delay", self.input_delay, 0, MAX_INPUT_DELAY_TICKS),
            ("the prediction limit", self.prediction_limit, 2, MAX_PREDICTION_TICKS),
        ];
        match ranges.into_iter().find(|(_, value, least, most)| !(least..=most).contains(&value)) {
            Some((what, value, least, most)) => {
                Err(Error::Usage(format!("{what} must be from {least} to {most}, not {value}")))
            }
            None => Ok(()),
        }
    }
}

impl<G: Game> fmt::Debug for Player<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Player")
            .field("is_bot", &matches!(self.0, PlayerKind::Bot { .. }))
            .finish_non_exhaustive()
    }
}

impl<G: Game> fmt::Debug for PeerOptions<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PeerOptions")
            .field("name", &self.name)
            .field("seats", &self.seats)
            .finish_non_exhaustive()
    }
}
