//! Which peers can be reached.

use std::collections::BTreeMap;
use std::time::Duration;

use matchbox_socket::PeerId as MatchboxId;

use crate::PeerId;

/// From an introduction to an open channel. It usually takes a second.
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(15);
/// A peer that has left the room may only have lost the signalling server. It counts as gone while
/// it has also been silent for this long.
const SILENCE_AFTER_LEAVING: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct Roster {
    handshakes: BTreeMap<MatchboxId, Handshake>,
    links: BTreeMap<MatchboxId, Link>,
    links_made: u64,
}

struct Handshake {
    began: Duration,
    was_there_first: bool,
}

struct Link {
    peer: PeerId,
    last_heard: Duration,
    is_in_room: bool,
}

impl Roster {
    pub(super) fn introduced(&mut self, id: MatchboxId, was_there_first: bool, now: Duration) {
        if !self.links.contains_key(&id) {
            self.handshakes.insert(id, Handshake { began: now, was_there_first });
        }
    }

    pub(super) fn connected(&mut self, id: MatchboxId, now: Duration) {
        self.handshakes.remove(&id);
        let peer = PeerId(self.links_made);
        self.links_made += 1;
        self.links.insert(id, Link { peer, last_heard: now, is_in_room: true });
    }

    pub(super) fn disconnected(&mut self, id: MatchboxId) {
        self.links.remove(&id);
    }

    pub(super) fn left_room(&mut self, id: MatchboxId) {
        self.handshakes.remove(&id);
        self.links.entry(id).and_modify(|link| link.is_in_room = false);
    }

    pub(super) fn heard(&mut self, id: MatchboxId, now: Duration) -> Option<PeerId> {
        let link = self.links.get_mut(&id)?;
        link.last_heard = now;
        Some(link.peer)
    }

    pub(super) fn id_of(&self, peer: PeerId) -> Option<MatchboxId> {
        self.links.iter().find(|(_, link)| link.peer == peer).map(|(&id, _)| id)
    }

    pub(super) fn present(&self, now: Duration) -> Vec<PeerId> {
        let is_present =
            |link: &&Link| link.is_in_room || now < link.last_heard + SILENCE_AFTER_LEAVING;
        self.links.values().filter(is_present).map(|link| link.peer).collect()
    }

    pub(super) fn has_handshakes(&self) -> bool {
        !self.handshakes.is_empty()
    }

    pub(super) fn has_had_company(&self) -> bool {
        self.links_made > 0
    }

    /// Gives up on a handshake that is overdue, and says whether that peer was in the room first.
    pub(super) fn next_unreachable(&mut self, now: Duration) -> Option<bool> {
        let overdue = self.handshakes.iter().find(|(_, it)| now >= it.began + HANDSHAKE_TIMEOUT);
        let id = *overdue?.0;
        self.handshakes.remove(&id).map(|handshake| handshake.was_there_first)
    }
}
