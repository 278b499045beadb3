//! The links of one room.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use retick::Game;
use retick_protocol::{Applicant, ConnectionId, Name, PublicKey, Room, Transmit};
use retick_transport::{PeerAddress, Received, Transport};

use super::bell::Bell;
use super::guest::Guest;
use super::parting::Parting;
use crate::limits::{MAX_LINK_PER_PASS_READS, MAX_REMEMBERED_ADDRESSES};

#[derive(Default)]
pub(super) struct Company {
    members: BTreeMap<ConnectionId, Member>,
    /// Where each member came from, and the latest of those who have gone.
    addresses: BTreeMap<ConnectionId, PeerAddress>,
    /// Since they were last taken for the metrics.
    pub(super) received_bytes: u64,
    pub(super) sent_bytes: u64,
}

struct Member {
    guest: Guest,
    who: (Name, PublicKey),
    /// Why the relay itself is ending the connection. The room knows only the client's reason.
    parting: Option<Parting>,
}

impl Company {
    pub(super) fn address(&self, id: ConnectionId) -> Option<PeerAddress> {
        self.addresses.get(&id).copied()
    }

    pub(super) fn transport(&self, id: ConnectionId) -> Option<Transport> {
        self.members.get(&id).map(|member| member.guest.transport)
    }

    /// The connection that the applicant would displace.
    pub(super) fn older_self(&mut self, applicant: &Applicant) -> Option<&mut Guest> {
        let is_it =
            |(name, key): &(Name, PublicKey)| name == applicant.name() && *key == applicant.key();
        self.members.values_mut().find(|member| is_it(&member.who)).map(|member| &mut member.guest)
    }

    pub(super) fn add(&mut self, mut guest: Guest, applicant: &Applicant) {
        if guest.slot.is_err()
            && let Some(older) = self.older_self(applicant)
        {
            std::mem::swap(&mut guest.slot, &mut older.slot);
        }
        if self.addresses.len() >= MAX_REMEMBERED_ADDRESSES
            && let Some(&gone) = self.addresses.keys().find(|id| !self.members.contains_key(id))
        {
            self.addresses.remove(&gone);
        }
        self.addresses.insert(guest.id, guest.address());
        let who = (applicant.name().clone(), applicant.key());
        self.members.insert(guest.id, Member { guest, who, parting: None });
    }

    /// Rings `bell` if it leaves something unread.
    pub(super) fn read<G: Game>(&mut self, now: Duration, room: &mut Room<G>, bell: &Bell) {
        let (start, mut lost) = (Instant::now(), Vec::new());
        'members: for (&id, Member { guest, .. }) in &mut self.members {
            for _ in 0..MAX_LINK_PER_PASS_READS {
                let length = match guest.receive() {
                    Ok(Some((Received::Datagram(bytes), arrival))) => {
                        // The client takes the time that it waited here out of its round trip.
                        let waited = start.saturating_duration_since(arrival);
                        room.handle_datagram(now.saturating_sub(waited), id, &bytes);
                        bytes.len()
                    }
                    Ok(Some((Received::Message(bytes), _))) => {
                        room.handle_message(now, id, &bytes);
                        bytes.len()
                    }
                    Ok(None) => continue 'members,
                    Err(parting) => {
                        room.handle_closed(now, id, parting.reason.clone());
                        lost.push((id, parting));
                        continue 'members;
                    }
                };
                self.received_bytes += length as u64;
            }
            bell.ring();
        }
        lost.into_iter().for_each(|(id, parting)| self.dismiss(id, parting));
    }

    pub(super) fn send<G: Game>(&mut self, now: Duration, room: &mut Room<G>) {
        while let Some((id, transmit)) = room.poll_transmit() {
            let Some(member) = self.members.get_mut(&id) else { continue };
            let (length, sent) = match transmit {
                Transmit::Datagram(bytes) => (bytes.len(), member.guest.send_datagram(&bytes)),
                Transmit::Message(bytes) => (bytes.len(), member.guest.send_message(bytes)),
                Transmit::Close(reason) => {
                    self.dismiss(id, reason.into());
                    continue;
                }
            };
            match sent {
                Ok(()) => self.sent_bytes += length as u64,
                Err(parting) => member.expel(now, room, parting),
            }
        }
    }

    pub(super) fn review<G: Game>(&mut self, now: Duration, room: &mut Room<G>) {
        let ids: Vec<_> = self.members.keys().copied().collect();
        for id in ids {
            if let Some(member) = self.members.get_mut(&id)
                && let Err(parting) = member.guest.review()
            {
                member.expel(now, room, parting);
                // At once, since its going may bring the relay back within its limit.
                self.send(now, room);
            }
        }
    }

    pub(super) fn dismiss_all(&mut self, parting: &Parting) {
        std::mem::take(&mut self.members).into_values().for_each(|m| m.guest.dismiss(parting));
    }

    fn dismiss(&mut self, id: ConnectionId, parting: Parting) {
        if let Some(member) = self.members.remove(&id) {
            member.guest.dismiss(&member.parting.unwrap_or(parting));
        }
    }
}

impl Member {
    fn expel<G: Game>(&mut self, now: Duration, room: &mut Room<G>, parting: Parting) {
        room.disconnect(now, self.guest.id, parting.reason.clone());
        self.parting.get_or_insert(parting);
    }
}
