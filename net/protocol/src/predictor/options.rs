//! Who a client is, and how it plays.

use std::collections::BTreeMap;

use retick::ecs::State;
use retick::{Game, Tick};

use crate::admission::{Password, Token};
use crate::close::one_line;
use crate::limits::{DEFAULT_PREDICTION_TICKS, MAX_LABEL_BYTES, MAX_PREDICTION_TICKS};
use crate::{Mode, Name, RoomRequest};

/// How long a local input waits before the local simulation runs it. More delay means shorter
/// rollbacks. It does not change when the input reaches the relay.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum InputDelay {
    /// A quarter of the round trip and its margin, up to 70 ms, or as much more as keeps the
    /// client within its prediction limit.
    #[default]
    Adaptive,
    /// This many ticks, up to 30.
    Fixed(u32),
}

/// Who a client is, where it goes and how it plays.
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

    /// The loadout to join with, of at most 256 bytes.
    /// The relay sanitizes it. A player whose seat was kept has the one that it had.
    pub fn loadout<G: Game>(self, loadout: &G::Loadout) -> Self {
        self.loadout_for::<G>(0, loadout)
    }

    /// How many people play on this machine, each in a seat of its own: from 1, the default, to
    /// `MAX_LOCAL_PLAYERS`. They share the connection, the
    /// simulation and one readiness. A room seats them all, or refuses the client.
    pub fn local_players(mut self, players: u8) -> Self {
        self.local_players = players;
        self
    }

    /// Whether it asks to be [streamed](Self::stream).
    #[doc(hidden)]
    pub fn asks_for_stream(&self) -> bool {
        self.mode == Mode::Stream
    }

    /// How many seats the client plays, which is none if it spectates.
    #[doc(hidden)]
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

    /// Whether to ask for its own view of the world instead of everyone's inputs. That is refused if
    /// the game has no [`streaming`](Game::streaming) rules. A stream-only room streams without being asked.
    pub fn stream(mut self, is_streamed: bool) -> Self {
        self.mode = if is_streamed { Mode::Stream } else { Mode::Lockstep };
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
    /// 30 s, and only then finishes.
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
    /// 120. The default is 32.
    pub fn prediction_limit(mut self, ticks: u32) -> Self {
        self.prediction_limit = ticks.min(MAX_PREDICTION_TICKS);
        self
    }
}
