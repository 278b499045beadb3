//! The meeting before tick 0.
//!
//! Each peer greets every other. One that has the greetings of exactly a whole match binds itself
//! to those peers and tells them so, and it starts when all of them have said the same.

use std::collections::BTreeMap;
use std::time::Duration;

use retick::ecs::State;
use retick::math::Rng;
use retick::{Game, Identity, Seat};
use retick_connection::{MAX_LOCAL_PLAYERS, Name};

use crate::limits::{MAX_INPUT_DELAY_TICKS, MAX_PEERS};
use crate::link::{Links, VERSION};
use crate::message::{Hello, Message, one_line};
use crate::options::PlayerKind;
use crate::terms::Guest;
use crate::{Error, PeerId, PeerOptions};

pub(crate) struct Meeting {
    own: Guest,
    others: BTreeMap<PeerId, Visitor>,
    /// Those who cannot play with this peer, each with its nonce and the reason.
    misfits: BTreeMap<PeerId, (Option<u64>, Error)>,
    /// The nonces of the peers to which this one is bound, in order.
    bound: Option<Vec<u64>>,
    deadline: Option<Duration>,
    meeting_timeout: Duration,
    disconnect_timeout: Duration,
    /// The players and the spectators who are here.
    present: [usize; 2],
}

struct Visitor {
    guest: Guest,
    ready: Option<Vec<u64>>,
    goodbye: Option<String>,
}

impl Meeting {
    pub(crate) fn new<G: Game>(
        game: &G,
        identity: Identity,
        options: &PeerOptions<G>,
        nonce: u64,
    ) -> Self {
        let loadouts = (0..).zip(&options.players).map(|(place, player)| match &player.0 {
            PlayerKind::Person(loadout) => loadout.to_bytes(),
            PlayerKind::Bot { seed } => game
                .bot_loadout(Seat::new(place), &mut Rng::new(seed ^ u64::from(place)))
                .to_bytes(),
        });
        let ticks = |pause: Duration| pause.saturating_mul(game.tick_rate()).as_secs();
        let hello = Hello {
            identity,
            name: options.name.to_string(),
            rank: options.rank,
            seats: options.seats,
            spectators: options.spectators,
            loadouts: loadouts.collect(),
            config: options.config.as_ref().map(State::to_bytes),
            seed: options.seed,
            round_pause_ticks: options.round_pause.map(ticks),
            input_delay: options.input_delay,
            stop_at: options.stop_at,
        };
        Self {
            present: [hello.loadouts.len(), hello.loadouts.is_empty().into()],
            own: Guest { peer: None, nonce, name: options.name.clone(), hello },
            others: BTreeMap::new(),
            misfits: BTreeMap::new(),
            bound: None,
            deadline: None,
            meeting_timeout: options.meeting_timeout,
            disconnect_timeout: options.disconnect_timeout,
        }
    }

    pub(crate) fn greeting(&self) -> Vec<u8> {
        Message::Hello(Box::new(self.own.hello.clone())).to_bytes()
    }

    pub(crate) fn players_present(&self) -> u8 {
        self.present[0].min(self.own.hello.seats.into()) as u8
    }

    /// Returns all the peers of the match, once they have agreed.
    pub(crate) fn poll(
        &mut self,
        now: Duration,
        links: &mut Links,
    ) -> Result<Option<Vec<Guest>>, Error> {
        self.deadline.get_or_insert(now.saturating_add(self.meeting_timeout));
        self.others.retain(|peer, visitor| {
            links.get(*peer).is_some_and(|link| link.nonce == Some(visitor.guest.nonce))
        });
        self.listen_to_all(links)?;
        if self.bound.is_none() {
            self.gather(now, links)?;
        }
        let is_known = |peer| self.others.contains_key(peer) || self.misfits.contains_key(peer);
        if self.bound.is_none()
            && let Some(error) = links.closed()
            && links.peers().iter().all(is_known)
        {
            return Err(error.into());
        }
        if let Some(bound) = &self.bound {
            if let Some(other) = self
                .others
                .values()
                .find(|it| it.ready.as_ref().is_some_and(|theirs| theirs != bound))
            {
                let peer = other.guest.name.to_string();
                return Err(Error::Protocol {
                    peer,
                    what: "has met other peers than this one has",
                });
            }
            if self.others.values().all(|visitor| visitor.ready.is_some()) {
                let others = self.others.values().map(|visitor| visitor.guest.clone());
                return Ok(Some(others.chain([self.own.clone()]).collect()));
            }
        }
        if Some(now) >= self.deadline { Err(self.timeout(links)) } else { Ok(None) }
    }

    /// Peers that fit together go on waiting when one comes that does not.
    fn listen_to_all(&mut self, links: &mut Links) -> Result<(), Error> {
        self.misfits
            .retain(|peer, (nonce, _)| links.get(*peer).is_some_and(|it| it.nonce == *nonce));
        let mut newest = None;
        for peer in links.peers() {
            if !self.misfits.contains_key(&peer)
                && let Err(error) = self.listen(peer, links)
            {
                if self.others.contains_key(&peer) || matches!(error, Error::Full { .. }) {
                    return Err(error);
                }
                self.misfits.insert(peer, (links.get(peer).and_then(|it| it.nonce), error.clone()));
                newest = Some(error);
            }
        }
        match newest {
            Some(error) if self.others.values().all(|it| it.goodbye.is_some()) => {
                return Err(error);
            }
            Some(error) => tracing::warn!("a peer is left out: {error}"),
            None => {}
        }
        Ok(())
    }

    fn listen(&mut self, peer: PeerId, links: &mut Links) -> Result<(), Error> {
        let Some(link) = links.get(peer) else { return Ok(()) };
        let (nonce, name) = (link.nonce.unwrap_or_default(), self.name(peer, links));
        if let Some(theirs) = link.other_version {
            let what = "the version of the peer-to-peer protocol";
            return Err(Error::Disagreement { peer: name, what, ours: VERSION, theirs });
        }
        if link.is_full {
            return Err(Error::Full { peer: name });
        }
        let broke = |what| Error::Protocol { peer: name.clone(), what };
        // What follows a peer's `Ready` belongs to the match, once this one is bound too.
        while (self.bound.is_none() || self.others.get(&peer).is_none_or(|it| it.ready.is_none()))
            && let Some(message) = links.next_message(peer).map_err(broke)?
        {
            match (message, self.others.get_mut(&peer)) {
                (Message::Hello(hello), None) => {
                    let name = self.check(&hello, &name)?;
                    let guest = Guest { peer: Some(peer), nonce, name, hello: *hello };
                    self.others.insert(peer, Visitor { guest, ready: None, goodbye: None });
                }
                (Message::Ready(nonces), Some(visitor)) => visitor.ready = Some(nonces),
                (Message::Goodbye(_, reason), Some(visitor)) => {
                    let reason = one_line(&reason);
                    if self.bound.is_some() {
                        return Err(Error::PeerGone { peer: name, reason });
                    }
                    visitor.goodbye = Some(reason);
                }
                (Message::Goodbye(..), None) => {}
                _ => return Err(broke("sent a message out of turn")),
            }
        }
        Ok(())
    }

    fn check(&self, theirs: &Hello, address: &str) -> Result<Name, Error> {
        let ours = &self.own.hello;
        let broke = |what| Error::Protocol { peer: address.to_owned(), what };
        let name = Name::new(&theirs.name).map_err(|_| broke("gave a name that is not valid"))?;
        let peer = name.to_string();
        if let Some(difference) = ours.identity.difference(&theirs.identity) {
            return Err(Error::OtherGame { peer, difference });
        }
        for (what, ours, theirs) in [
            ("the number of seats", ours.seats, theirs.seats),
            ("the number of spectators", ours.spectators, theirs.spectators),
        ] {
            if ours != theirs {
                return Err(Error::Disagreement { peer, what, ours, theirs });
            }
        }
        if theirs.input_delay > MAX_INPUT_DELAY_TICKS
            || theirs.loadouts.len() > usize::from(MAX_LOCAL_PLAYERS)
        {
            return Err(broke("has settings that are out of range"));
        }
        Ok(name)
    }

    /// Binds this peer if exactly a whole match is here. Until then, others may come and go.
    fn gather(&mut self, now: Duration, links: &mut Links) -> Result<(), Error> {
        let is_here = |peer: &PeerId, visitor: &Visitor| {
            visitor.goodbye.is_none() && links.silence(*peer) < self.disconnect_timeout
        };
        let here = self.others.iter().filter(|(peer, visitor)| is_here(peer, visitor));
        let here: Vec<&Guest> = here.map(|(_, it)| &it.guest).chain([&self.own]).collect();
        let players = here.iter().map(|guest| guest.hello.loadouts.len()).sum();
        let spectators = here.iter().filter(|guest| guest.hello.loadouts.is_empty()).count();
        self.present = [players, spectators];
        let wanted = [self.own.hello.seats, self.own.hello.spectators].map(usize::from);
        for (what, came, room) in [
            ("players", players, wanted[0]),
            ("spectators", spectators, wanted[1]),
            ("machines", here.len(), MAX_PEERS),
        ] {
            if came > room {
                return Err(Error::TooMany { what, came, room });
            }
        }
        if self.present == wanted {
            let peers: Vec<PeerId> = here.iter().filter_map(|guest| guest.peer).collect();
            let mut nonces: Vec<u64> = here.iter().map(|guest| guest.nonce).collect();
            nonces.sort_unstable();
            links.admit_only(&peers);
            peers.iter().for_each(|peer| links.send(*peer, &Message::Ready(nonces.clone())));
            self.others.retain(|peer, _| peers.contains(peer));
            self.bound = Some(nonces);
            self.deadline = Some(now.saturating_add(self.disconnect_timeout));
        }
        Ok(())
    }

    fn timeout(&self, links: &Links) -> Error {
        let wanted = usize::from(self.own.hello.seats) + usize::from(self.own.hello.spectators);
        let (mut silent, mut gone) = (Vec::new(), None);
        for peer in links.peers() {
            let is_silent = match self.others.get(&peer) {
                Some(Visitor { goodbye: Some(reason), .. }) => {
                    gone = Some(Error::PeerGone {
                        peer: self.name(peer, links),
                        reason: reason.clone(),
                    });
                    false
                }
                Some(visitor) if self.bound.is_some() => visitor.ready.is_none(),
                Some(_) => links.silence(peer) >= self.disconnect_timeout,
                None => {
                    let misfit = self.misfits.get(&peer).map(|(_, error)| error.clone());
                    let is_silent = misfit.is_none();
                    gone = misfit.or(gone);
                    is_silent
                }
            };
            silent.extend(is_silent.then(|| self.name(peer, links)));
        }
        let present = self.present.iter().sum();
        gone.filter(|_| silent.is_empty()).unwrap_or(Error::NeverStarted {
            silent,
            present,
            wanted,
        })
    }

    fn name(&self, peer: PeerId, links: &Links) -> String {
        self.others.get(&peer).map_or_else(|| links.describe(peer), |it| it.guest.name.to_string())
    }
}
