use std::fmt;

use retick::ecs::State;
use retick::{Game, Seat, Setup, Tick};
use retick_connection::Name;

use crate::PeerId;
use crate::message::Hello;

const DEFAULT_ROUND_PAUSE_SECONDS: u64 = 3;

/// What all peers settled before tick 0.
#[non_exhaustive]
pub struct Terms<G: Game> {
    /// The first round's seats, seed and config.
    pub setup: Setup<G::Config>,
    /// Each seat's loadout, for the whole match.
    pub loadouts: Vec<G::Loadout>,
    /// The ticks from a round's outcome to the next round.
    pub round_pause_ticks: u64,
    /// The peers in the order of their seats, then the spectators.
    pub members: Vec<PeerInfo>,
}

/// One machine in a match.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PeerInfo {
    /// The name that it gave.
    pub name: Name,
    /// Its players' seats. A spectator has none.
    pub seats: Vec<Seat>,
    /// `None` for this peer itself.
    pub peer: Option<PeerId>,
    pub(crate) input_delay: u32,
    pub(crate) stop_at: Option<Tick>,
}

/// A peer whose greeting has been checked.
#[derive(Clone)]
pub(crate) struct Guest {
    pub(crate) peer: Option<PeerId>,
    pub(crate) nonce: u64,
    pub(crate) name: Name,
    pub(crate) hello: Hello,
}

impl<G: Game> Terms<G> {
    /// Every peer works this out alike from the same greetings, so none has to lead.
    pub(crate) fn between(game: &G, mut guests: Vec<Guest>) -> Self {
        guests.sort_by_key(|it| {
            (it.hello.loadouts.is_empty(), it.hello.rank, it.name.clone(), it.nonce)
        });
        let hellos = || guests.iter().map(|guest| &guest.hello);
        let lot = guests.iter().fold(0, |lot, guest| lot ^ guest.nonce);
        let seed = hellos().find_map(|hello| hello.seed).unwrap_or(lot);
        let config = hellos().find_map(|hello| State::from_bytes(hello.config.as_ref()?).ok());
        let loadouts: Vec<G::Loadout> = (hellos().flat_map(|hello| &hello.loadouts))
            .map(|bytes| game.sanitize_loadout(State::from_bytes(bytes).unwrap_or_default()))
            .collect();
        let round_pause_ticks = (hellos().find_map(|hello| hello.round_pause_ticks))
            .unwrap_or(DEFAULT_ROUND_PAUSE_SECONDS * u64::from(game.tick_rate()));
        let setup = Setup::new(
            loadouts.len() as u8,
            seed,
            game.sanitize_config(config.unwrap_or_default()),
        );
        let mut seats = Seat::all(setup.seats);
        let members = guests.into_iter().map(|Guest { peer, name, hello, .. }| PeerInfo {
            name,
            seats: seats.by_ref().take(hello.loadouts.len()).collect(),
            peer,
            input_delay: hello.input_delay,
            stop_at: hello.stop_at,
        });
        Self { members: members.collect(), setup, loadouts, round_pause_ticks }
    }

    /// This peer.
    pub fn local(&self) -> &PeerInfo {
        &self.members[self.local_place()]
    }

    pub(crate) fn local_place(&self) -> usize {
        self.members.iter().position(|member| member.peer.is_none()).expect("a peer counts itself")
    }
}

impl<G: Game> fmt::Debug for Terms<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Terms")
            .field("seats", &self.setup.seats)
            .field("members", &self.members)
            .finish_non_exhaustive()
    }
}
