//! What members choose, and what they are shown of each other.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::time::Duration;

use retick::ecs::State;
use retick::{Game, Seat};

use super::rounds::{Stage, loadout_bytes};
use super::{Phase, Room};
use crate::admission::RoomPhase;
use crate::limits::{
    CHOICE_INTERVAL, MAX_LOADOUT_BYTES, MAX_LOBBY_BYTES_PER_SECOND, MAX_LOBBY_CONFIG_BYTES,
};
use crate::output::round_number;
use crate::wire::{Choices, LobbyView, Malformed, RelayMessage, SeatView, Wishes};
use crate::{ConnectionId, Name};

impl<G: Game> Room<G> {
    /// Reads and sanitizes a player's loadout.
    pub(super) fn read_loadout(&self, bytes: Option<&[u8]>) -> Result<Vec<u8>, Malformed> {
        let loadout = match bytes {
            Some(bytes) if bytes.len() > MAX_LOADOUT_BYTES => {
                return Err(Malformed("the loadout is too long"));
            }
            Some(bytes) => G::Loadout::from_bytes(bytes)
                .map_err(|_| Malformed("the loadout is not of the game's type"))?,
            None => G::Loadout::default(),
        };
        Ok(loadout_bytes(&**self.simulation().game(), loadout))
    }

    fn read_config(&self, bytes: &[u8]) -> Result<G::Config, Malformed> {
        let config = G::Config::from_bytes(bytes)
            .map_err(|_| Malformed("the config is not of the game's type"))?;
        Some(self.simulation().game().sanitize_config(config))
            .filter(|config| config.to_bytes().len() <= MAX_LOBBY_CONFIG_BYTES)
            .ok_or(Malformed("the config is too long"))
    }

    /// A choice that is not the sender's to make is ignored, since it may have been when it was sent.
    pub(super) fn choose(
        &mut self,
        connection: ConnectionId,
        choices: Choices,
    ) -> Result<(), Malformed> {
        let (peer, round) = (&self.peers[&connection], self.rounds_begun());
        let leads = self.leader() == Some(&peer.name);
        for (player, &seat) in peer.seats.iter().enumerate() {
            let chosen = choices.loadouts.get(player).and_then(Option::as_deref);
            let loadout = chosen.map(|bytes| self.read_loadout(Some(bytes))).transpose()?;
            let owner = self.seats.owner_mut(seat).expect("the sender sits there");
            if let Some(loadout) = loadout {
                owner.loadout = loadout;
            }
            if let Some((_, is_ready)) =
                choices.ready.filter(|&(after, _)| after == round && self.wishes.has_lobby)
            {
                owner.is_ready = is_ready;
            }
        }
        if let Some(bytes) = choices.config.filter(|_| leads) {
            self.rounds.set_config(self.read_config(&bytes)?);
        }
        if leads && choices.start == Some(round) && self.phase_shown() != RoomPhase::Playing {
            (self.is_start_ordered, self.seats.bots_fill) = (true, true);
        }
        self.revision += 1;
        Ok(())
    }

    /// The creator's wishes, as the leader has changed them.
    pub(super) fn current_wishes(&self) -> Wishes {
        let config = Some(self.rounds.config.to_bytes());
        Wishes { config, bots_fill: self.seats.bots_fill, ..self.wishes.clone() }
    }

    fn rounds_begun(&self) -> u32 {
        if self.has_started() { round_number(self.simulation()) } else { 0 }
    }

    /// The creator while it is connected, and otherwise the player who has been here longest.
    fn leader(&self) -> Option<&Name> {
        let is_here = |(name, key): &&(Name, _)| {
            self.peers.values().any(|peer| peer.name == *name && peer.key == *key)
        };
        let senior =
            self.seats.connected().min_by_key(|owner| owner.arrival).map(|owner| &owner.name);
        self.creator
            .as_ref()
            .filter(is_here)
            .map(|(name, _)| name)
            .or(senior)
            .filter(|_| self.wishes.has_lobby)
    }

    /// Whether the members want the next round, or the first.
    pub(super) fn wants_round(&self) -> bool {
        if !self.wishes.has_lobby {
            let has_player =
                self.seats.connected().next().is_some() || self.wishes.bots == self.wishes.seats;
            return self.has_started() || self.seats.unfilled() == 0 && has_player;
        }
        let mut players = self.seats.connected();
        let is_played =
            |&seat: &Seat| self.seats.connection(seat).is_some() || self.seats.has_bot(seat);
        let played = Seat::all(self.simulation().seats()).filter(is_played).count();
        let are_enough = played >= usize::from(*self.simulation().game().seats().start());
        self.is_start_ordered
            || players.clone().next().is_some() && players.all(|owner| owner.is_ready) && are_enough
    }

    pub(super) fn note_round_begun(&mut self) {
        self.seats.begin_round();
        (self.is_start_ordered, self.idle_since) = (false, None);
        self.revision += 1;
    }

    fn phase_shown(&self) -> RoomPhase {
        match (self.phase, self.rounds.stage) {
            (Phase::Waiting { .. }, _) => RoomPhase::Lobby,
            (Phase::Ended { .. }, _) => RoomPhase::Ended,
            (_, Stage::Results { .. }) => RoomPhase::Results,
            _ => RoomPhase::Playing,
        }
    }

    /// The phase that anyone may know of, which must not give a delayed match away.
    pub(super) fn public_phase(&self) -> RoomPhase {
        match &self.gallery {
            Some(gallery)
                if self.has_started() && !(self.has_ended() && gallery.has_caught_up()) =>
            {
                let has_outcome =
                    self.wishes.has_lobby && gallery.ledger.simulation().outcome().is_some();
                if has_outcome { RoomPhase::Results } else { RoomPhase::Playing }
            }
            _ => self.phase_shown(),
        }
    }

    /// The name in each seat. A further local player's number skips any that would make a namesake.
    fn seat_names(&self) -> impl Iterator<Item = Option<Name>> {
        let holders = Seat::all(self.simulation().seats()).map(|seat| self.seats.holder(seat));
        let holders: Vec<_> = holders.collect();
        let names = holders.iter().flatten().map(|owner| &owner.name);
        let mut taken: BTreeSet<_> =
            names.chain(self.peers.values().map(|peer| &peer.name)).cloned().collect();
        holders.into_iter().map(move |holder| match holder? {
            owner if owner.player == 0 => Some(owner.name.clone()),
            owner => (usize::from(owner.player) + 1..)
                .map(|number| owner.name.numbered(number))
                .find(|name| taken.insert(name.clone())),
        })
    }

    fn view(&self) -> LobbyView {
        let seat = |(seat, name): (Seat, Option<Name>)| {
            let holder = self.seats.holder(seat);
            SeatView {
                name: name.as_ref().map(Name::to_string),
                is_bot: self.seats.has_bot(seat),
                is_connected: self.seats.connection(seat).is_some(),
                is_ready: holder.is_some_and(|owner| owner.is_ready),
                loadout: holder.map(|owner| owner.loadout.clone()),
            }
        };
        let spectators = self.peers.values().filter(|peer| peer.seat().is_none());
        LobbyView {
            phase: self.phase_shown(),
            round: self.rounds_begun(),
            seats: Seat::all(self.simulation().seats()).zip(self.seat_names()).map(seat).collect(),
            spectators: spectators.map(|peer| peer.name.to_string()).collect(),
            leader: self.leader().map(Name::to_string),
            config: self.wishes.has_lobby.then(|| self.rounds.config.to_bytes()),
            result: self.rounds.result.clone(),
        }
    }

    /// Once the match runs, delayed spectators see who is here, and no choice or result ahead of time.
    fn delayed_view(&self, live: &LobbyView) -> Option<LobbyView> {
        let gallery = self.gallery.as_ref().filter(|_| self.has_started())?;
        let mut view = live.clone();
        view.seats.iter_mut().for_each(|seat| (seat.is_ready, seat.loadout) = (false, None));
        (view.phase, view.round) = (self.public_phase(), round_number(gallery.ledger.simulation()));
        (view.config, view.result) = (None, gallery.result.clone());
        Some(view)
    }

    /// Sends the view to those who lack it. A large one is sent less often.
    pub(super) fn send_lobby(&mut self, now: Duration) {
        let is_current = self
            .peers
            .values()
            .all(|peer| !peer.is_welcomed || peer.lobby_revision == self.revision);
        if is_current || now < self.next_lobby {
            return;
        }
        let live = self.view();
        let is_stream_only = self.wishes.is_stream_only;
        let pause =
            Duration::from_secs(shown_to(&live, &[], is_stream_only).to_bytes().len() as u64)
                / MAX_LOBBY_BYTES_PER_SECOND;
        self.next_lobby = now + pause.max(CHOICE_INTERVAL);
        let delayed = self.delayed_view(&live);
        for (&connection, peer) in self.peers.iter_mut().filter(|(_, peer)| peer.is_welcomed) {
            let view = delayed.as_ref().filter(|_| peer.seat().is_none()).unwrap_or(&live);
            let view = shown_to(view, &peer.seats, is_stream_only);
            peer.lobby_revision = self.revision;
            // Even a message with nothing new in it would say that something has happened.
            let digest = view.digest();
            if peer.lobby_digest.replace(digest) != Some(digest) {
                let message = peer.message(&RelayMessage::Lobby(Box::new(view.into_owned())));
                self.transmits.push_back((connection, message));
            }
        }
    }
}

/// A loadout becomes state that the game may hide, so a stream-only room shows it to its player alone.
fn shown_to<'a>(view: &'a LobbyView, own: &[Seat], is_stream_only: bool) -> Cow<'a, LobbyView> {
    let mut view = Cow::Borrowed(view);
    for seat in Seat::all(view.seats.len() as u8).filter(|it| is_stream_only && !own.contains(it)) {
        view.to_mut().seats[seat.index()].loadout = None;
    }
    view
}
