//! The room that a client asks for.

use std::time::Duration;

use retick::ecs::State;
use retick::{Game, Tick};

use crate::Name;
use crate::limits::{MAX_ROUND_PAUSE, MAX_SPECTATOR_DELAY};
use crate::wire::Wishes;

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
    /// a second, until a person plays the seat again.
    pub fn stand_in_bots(mut self, stands_in: bool) -> Self {
        self.wishes.bots_stand_in = stands_in;
        self
    }

    /// Whether each round waits until all players who are connected are ready, or the leader starts
    /// it. The seats need not be full.
    pub fn lobby(mut self, has_lobby: bool) -> Self {
        self.wishes.has_lobby = has_lobby;
        self
    }

    /// How far spectators are kept behind the match, up to 10 minutes. The relay may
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
    /// a minute. By default the next tick starts a new round.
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

    /// Whether everyone in the room is [streamed](crate::ClientOptions::stream), so that nobody is
    /// sent what the game hides. The relay then draws the seed, whatever [`seed`](Self::seed) says.
    pub fn stream_only(mut self, is_stream_only: bool) -> Self {
        self.wishes.is_stream_only = is_stream_only;
        self
    }
}

impl Default for RoomRequest {
    fn default() -> Self {
        Self::new(Name::default_room())
    }
}
