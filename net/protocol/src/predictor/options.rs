//! What a client asks for.

use std::collections::BTreeMap;
use std::time::Duration;

use retick::ecs::State;
use retick::{Game, Tick};

use crate::admission::{Password, Token};
use crate::close::one_line;
use crate::limits::{
    DEFAULT_PREDICTION_TICKS, MAX_LABEL_BYTES, MAX_PREDICTION_TICKS, MAX_ROUND_PAUSE,
    MAX_SPECTATOR_DELAY,
};
use crate::wire::Wishes;
use crate::{Mode, Name};

/// How long a local input waits before the local simulation runs it. More delay means shorter
/// rollbacks. It does not change when the input reaches the relay.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum InputDelay {
    /// A quarter of the round trip and its margin, up to
    /// [`MAX_ADAPTIVE_DELAY`](crate::limits::MAX_ADAPTIVE_DELAY), or as much more as keeps the
    /// client within its prediction limit.
    #[default]
    Adaptive,
    /// This many ticks, up to [`MAX_INPUT_DELAY_TICKS`](crate::limits::MAX_INPUT_DELAY_TICKS).
    Fixed(u32),
}

/// The room to join. All but the name counts only if this client is the one that creates it.
#[derive(Clone, Debug)]
#[must_use]
pub struct RoomRequest {
    pub(super) name: Name,
    pub(super) must_exist: bool,
    pub(super) must_be_new: bool,
    pub(super) wishes: Wishes,
}

impl RoomRequest {
    /// A room for two players, with the game's default config and no last tick.
    pub fn new(name: Name) -> Self {
        let wishes = Wishes { seats: 2, ..Wishes::default() };
        Self { name, must_exist: false, must_be_new: false, wishes }
    }

    /// Is refused if there is no such room, instead of creating it.
    pub fn join_only(self) -> Self {
        Self { must_exist: true, must_be_new: false, ..self }
    }

    /// Is refused if there is such a room already, instead of joining it.
    pub fn create_only(self) -> Self {
        Self { must_exist: false, must_be_new: true, ..self }
    }

    /// How many seats there are, those of bots included. The match starts when all are filled.
    pub fn seats(mut self, seats: u8) -> Self {
        self.wishes.seats = seats;
        self
    }

    /// How many of the seats the relay plays with the game's bot. They are the last ones.
    pub fn bots(mut self, bots: u8) -> Self {
        self.wishes.bots = bots;
        self
    }

    /// Whether bots play the seats that nobody has, and give way to those who join. Without a
    /// lobby, the match then starts with its first player.
    pub fn fill_with_bots(mut self, fills: bool) -> Self {
        self.wishes.bots_fill = fills;
        self
    }

    /// Whether a bot plays for someone who has left, or whose inputs have been missing for
    /// [`STAND_IN_DELAY`](crate::limits::STAND_IN_DELAY), until a person plays the seat again.
    pub fn stand_in_bots(mut self, stands_in: bool) -> Self {
        self.wishes.bots_stand_in = stands_in;
        self
    }

    /// Whether each round waits until all players who are connected
    /// [are ready](crate::Predictor::set_ready), or the leader
    /// [starts it](crate::Predictor::start_now). The seats need not be full.
    pub fn lobby(mut self, has_lobby: bool) -> Self {
        self.wishes.has_lobby = has_lobby;
        self
    }

    /// How far spectators are kept behind the match, up to [`MAX_SPECTATOR_DELAY`]. The relay may
    /// insist on more.
    pub fn spectator_delay(mut self, delay: Duration) -> Self {
        self.wishes.spectator_delay_ms = delay.min(MAX_SPECTATOR_DELAY).as_millis() as u32;
        self
    }

    /// The seed of the first round, of the later ones and of the bots. By default the relay draws it.
    pub fn seed(mut self, seed: u64) -> Self {
        self.wishes.seed = Some(seed);
        self
    }

    /// The match config, which the relay sanitizes.
    pub fn config<G: Game>(mut self, config: &G::Config) -> Self {
        self.wishes.config = Some(config.to_bytes());
        self
    }

    /// Ends the match after this tick. Every client finishes there.
    pub fn last_tick(mut self, tick: Tick) -> Self {
        self.wishes.last_tick = Some(tick);
        self
    }

    /// How long a round runs on after its outcome, so that a window can show the winner, up to
    /// [`MAX_ROUND_PAUSE`]. By default the next tick starts a new round.
    pub fn round_pause(mut self, pause: Duration) -> Self {
        self.wishes.pause_ms = pause.min(MAX_ROUND_PAUSE).as_millis() as u32;
        self
    }

    /// Whether the first tick starts a new round. Clients load the relay's set-up from a snapshot,
    /// so without this their own [`Game::setup`] is not compared until a round has ended.
    pub fn new_round_in_first_tick(mut self, starts: bool) -> Self {
        self.wishes.repeats_setup = starts;
        self
    }

    /// Has everyone in the room [streamed](ClientOptions::stream), so that nobody is sent what the
    /// game hides. The relay then draws the seed, whatever [`seed`](Self::seed) says.
    pub fn stream_only(mut self) -> Self {
        self.wishes.is_stream_only = true;
        self
    }
}

impl Default for RoomRequest {
    fn default() -> Self {
        Self::new(Name::default_room())
    }
}

/// Who a [`Predictor`](crate::Predictor) is, where it goes and how it plays.
#[derive(Clone, Debug)]
#[must_use]
pub struct ClientOptions {
    pub(super) name: Name,
    pub(super) room: RoomRequest,
    pub(super) spectates: bool,
    pub(super) mode: Mode,
    pub(super) local_players: u8,
    /// By local player.
    pub(super) loadouts: BTreeMap<usize, Vec<u8>>,
    pub(super) password: Option<Password>,
    pub(super) token: Option<Token>,
    pub(super) stop_at: Option<Tick>,
    pub(super) input_delay: InputDelay,
    pub(super) prediction_limit: u32,
    /// Set if it asks for the roster.
    pub(super) label: Option<String>,
}

impl ClientOptions {
    /// A player of this name in the default room.
    pub fn new(name: Name) -> Self {
        Self {
            name,
            room: RoomRequest::default(),
            spectates: false,
            mode: Mode::Lockstep,
            local_players: 1,
            loadouts: BTreeMap::new(),
            password: None,
            token: None,
            stop_at: None,
            input_delay: InputDelay::default(),
            prediction_limit: DEFAULT_PREDICTION_TICKS,
            label: None,
        }
    }

    /// The player's name.
    pub fn name(&self) -> &Name {
        &self.name
    }

    /// The room to join or create.
    pub fn room(mut self, room: RoomRequest) -> Self {
        self.room = room;
        self
    }

    /// The password of the room or the relay. A room that this client creates gets it as its own.
    pub fn password(mut self, password: Password) -> Self {
        self.password = Some(password);
        self
    }

    /// A connect token, which must name this player and room.
    pub fn token(mut self, token: Token) -> Self {
        self.token = Some(token);
        self
    }

    /// The loadout to join with, of at most [`MAX_LOADOUT_BYTES`](crate::limits::MAX_LOADOUT_BYTES).
    /// The relay sanitizes it. A player whose seat was kept has the one that it had.
    pub fn loadout<G: Game>(self, loadout: &G::Loadout) -> Self {
        self.loadout_for::<G>(0, loadout)
    }

    /// How many people play on this machine, each in a seat of its own: from 1, the default, to
    /// [`MAX_LOCAL_PLAYERS`](crate::limits::MAX_LOCAL_PLAYERS). They share the connection, the
    /// simulation and one readiness. A room seats them all, or refuses the client.
    pub fn local_players(mut self, players: u8) -> Self {
        self.local_players = players;
        self
    }

    /// Whether it asks to be [streamed](Self::stream).
    pub fn asks_for_stream(&self) -> bool {
        self.mode == Mode::Stream
    }

    /// How many seats the client plays, which is none if it spectates.
    pub fn local_player_count(&self) -> u8 {
        if self.spectates { 0 } else { self.local_players }
    }

    /// The [`loadout`](Self::loadout) of one of the [local players](Self::local_players), counted
    /// from 0.
    pub fn loadout_for<G: Game>(mut self, player: usize, loadout: &G::Loadout) -> Self {
        self.loadouts.insert(player, loadout.to_bytes());
        self
    }

    /// Whether only to watch. A spectator runs confirmed ticks alone, so it never rewinds.
    pub fn spectate(mut self, spectates: bool) -> Self {
        self.spectates = spectates;
        self
    }

    /// Asks for its own view of the world instead of everyone's inputs. It is refused if the game
    /// has no [`streaming`](Game::streaming) rules. A stream-only room streams without being asked.
    pub fn stream(mut self) -> Self {
        self.mode = Mode::Stream;
        self
    }

    /// Simulates no further than `tick`, and leaves once it is confirmed and checked, and any
    /// desync has been diagnosed.
    pub fn stop_at(mut self, tick: Tick) -> Self {
        self.stop_at = Some(tick);
        self
    }

    /// Asks for the room's [`Roster`](crate::Roster), and tells the room this machine's `label` and
    /// build. After its last tick the client stays until the roster
    /// [is settled](crate::Roster::is_settled), for at most
    /// [`ROSTER_LINGER`](crate::limits::ROSTER_LINGER), and only then finishes.
    pub fn roster(mut self, label: &str) -> Self {
        self.label = Some(one_line(label, MAX_LABEL_BYTES));
        self
    }

    /// The default is [`InputDelay::Adaptive`].
    pub fn input_delay(mut self, delay: InputDelay) -> Self {
        self.input_delay = delay;
        self
    }

    /// How many ticks to run beyond the confirmed inputs before stalling, up to
    /// [`MAX_PREDICTION_TICKS`]. The default is [`DEFAULT_PREDICTION_TICKS`].
    pub fn prediction_limit(mut self, ticks: u32) -> Self {
        self.prediction_limit = ticks.min(MAX_PREDICTION_TICKS);
        self
    }
}
