//! Going on without a peer.
//!
//! Those who are left may each have a different number of its inputs. So each stops listening to
//! it, and sends the others what it has. When all of them have named the same peers as gone, all
//! hold the longest of those runs, and the seats are empty after it. Nobody has confirmed a tick
//! beyond that run, so nothing that was confirmed changes.
//!
//! A silent peer may only be cut off, and be giving up the others in turn. So only a majority goes
//! on, and a match never splits in two.

use std::collections::BTreeSet;
use std::time::Duration;

use retick::{Game, Tick};

use super::comparing::INQUIRY_TIMEOUT;
use super::{Partner, Play};
use crate::link::Links;
use crate::message::{Message, Parting, Remains, one_line};
use crate::{Error, PeerEvent};

/// For how many disconnect time-outs a peer that still answers may hold the match up.
const MAX_STALL_TIMEOUTS: u32 = 9;

impl<G: Game> Play<G> {
    pub(super) fn hear_goodbye(
        &mut self,
        index: usize,
        parting: Parting,
        reason: &str,
    ) -> Result<(), Error> {
        let (peer, reason) = (self.name(index), one_line(reason));
        tracing::info!("{peer} says goodbye: {reason}");
        let partner = &mut self.partners[index];
        (partner.goodbye, partner.has_stopped) = (Some(reason.clone()), true);
        if !partner.is_player || self.desync.is_some() {
            return Ok(());
        }
        let is_alone =
            !self.partners.iter().any(|it| it.is_player && !it.is_gone && !it.has_stopped);
        match parting {
            // This peer may have yet to find it too, and owe another its half of an inquiry.
            Parting::Desync(tick) => {
                self.desync = Some((tick, peer, self.now + INQUIRY_TIMEOUT));
                Ok(())
            }
            Parting::ForeignDesync(tick) => Err(Error::ForeignDesync { peer, tick }),
            // This peer was the one that went missing, so the match is not its to go on with.
            Parting::LostContact if is_alone => Err(Error::PeerGone { peer, reason }),
            Parting::LostContact | Parting::Plain => Ok(()),
        }
    }

    pub(super) fn check_progress(&mut self, now: Duration, links: &mut Links) -> Result<(), Error> {
        let tick = self.stats.confirmed.tick;
        if tick != self.progress.0 || !self.has_started {
            self.progress = (tick, now);
        }
        let patience = self.disconnect_timeout.saturating_mul(MAX_STALL_TIMEOUTS);
        if now.saturating_sub(self.progress.1) < patience {
            return Ok(());
        }
        let holds_up = |partner: &Partner<G>| {
            let known = links.gate(partner.peer).map_or(0, |gate| gate.known_frames());
            let lacks_input = partner.is_player && u64::from(known) <= tick.0;
            let lacks_crc = self.stop_at == Some(tick) && !partner.comparison.is_through(tick);
            !partner.is_gone && (lacks_input || lacks_crc)
        };
        match self.partners.iter().position(holds_up) {
            Some(index) => Err(Error::Stalled { peer: self.name(index), tick }),
            None => Ok(()),
        }
    }

    pub(super) fn follow_departures(&mut self, links: &mut Links) -> Result<(), Error> {
        let gone_before = self.gone_players();
        for index in 0..self.partners.len() {
            let partner = &self.partners[index];
            let is_silent = links.silence(partner.peer) >= self.disconnect_timeout;
            if partner.is_gone || !is_silent && !partner.has_stopped {
                continue;
            }
            // ggrs cannot start without it, and a spectator has no other source of inputs.
            if !partner.is_synchronized && !self.has_started || !self.plays() {
                let reason = partner.goodbye.clone().unwrap_or_else(|| "it fell silent".to_owned());
                return Err(Error::PeerGone { peer: self.name(index), reason });
            }
            self.give_up(index, links);
        }
        if self.gone_players() != gone_before {
            self.tell_of_gone(links);
        }
        self.settle(links)
    }

    /// Takes another player's word that peers are gone, and its inputs of theirs.
    pub(super) fn hear_of(
        &mut self,
        teller: usize,
        gone: Vec<Remains>,
        links: &mut Links,
    ) -> Result<(), Error> {
        let gone_before = self.gone_players();
        for Remains { member, said_goodbye, first_frame, frames } in gone {
            let is_it =
                |partner: &Partner<G>| partner.is_player && partner.place == usize::from(member);
            let Some(index) = self.partners.iter().position(is_it).filter(|it| *it != teller)
            else {
                return Err(self.broke(teller, "gave up a peer that it cannot give up"));
            };
            self.partners[index].has_stopped |= said_goodbye;
            self.give_up(index, links);
            let gate = links.gate(self.partners[index].peer);
            if !gate.is_some_and(|gate| gate.extend(first_frame, frames)) {
                return Err(self.broke(teller, "has inputs of a lost peer that do not fit"));
            }
            self.partners[teller].gave_up.insert(member.into());
        }
        if self.gone_players() != gone_before {
            self.tell_of_gone(links);
        }
        Ok(())
    }

    pub(super) fn give_up(&mut self, index: usize, links: &mut Links) {
        let partner = &mut self.partners[index];
        if std::mem::replace(&mut partner.is_gone, true) {
            return;
        }
        if let Some(gate) = links.gate(partner.peer) {
            gate.close();
        }
        // A player is told only once it is clear that the match goes on without it.
        if !partner.is_player && !partner.has_stopped {
            links.send(partner.peer, &Message::Dropped);
        }
    }

    fn gone_players(&self) -> BTreeSet<usize> {
        self.partners.iter().filter(|it| it.is_player && it.is_gone).map(|it| it.place).collect()
    }

    fn tell_of_gone(&self, links: &mut Links) {
        let players = || self.partners.iter().filter(|partner| partner.is_player);
        let remains = players().filter(|partner| partner.is_gone).filter_map(|partner| {
            let (first_frame, frames) = links.gate(partner.peer)?.remains();
            let (member, said_goodbye) = (partner.place as u8, partner.has_stopped);
            Some(Remains { member, said_goodbye, first_frame, frames })
        });
        let message = Message::Gone(remains.collect());
        players().filter(|it| !it.is_gone).for_each(|partner| links.send(partner.peer, &message));
    }

    fn settle(&mut self, links: &mut Links) -> Result<(), Error> {
        let is_open = |it: &Partner<G>| it.is_player && it.is_gone && !it.is_settled;
        if !self.partners.iter().any(is_open) {
            return Ok(());
        }
        let gone = self.gone_players();
        let others = || self.partners.iter().filter(|it| it.is_player && !it.is_gone);
        if others().any(|partner| partner.gave_up != gone) {
            return Ok(());
        }
        let silent = self.partners.iter().filter(|it| is_open(it) && !it.has_stopped);
        let peers: Vec<String> =
            silent.map(|partner| self.terms.members[partner.place].name.to_string()).collect();
        if peers.len() > others().count() {
            return Err(Error::LostContact { peers, tick: self.stats.confirmed.tick });
        }
        for partner in self.partners.iter_mut().filter(|partner| is_open(partner)) {
            partner.is_settled = true;
            if !partner.has_stopped {
                links.send(partner.peer, &Message::Dropped);
            }
            let Some(gate) = links.gate(partner.peer) else { continue };
            gate.seal();
            let member = &self.terms.members[partner.place];
            let last_tick = Tick(gate.known_frames().into());
            let last_tick = member.stop_at.map_or(last_tick, |stop| stop.min(last_tick));
            // Peers that finish together have not gone early.
            if self.stop_at.is_some_and(|stop| stop <= last_tick) {
                continue;
            }
            let (name, seats) = (member.name.clone(), member.seats.clone());
            tracing::info!("{name} has gone; its seats are empty after tick {last_tick}");
            self.stepper.announce(PeerEvent::PeerGone { name, seats, last_tick });
        }
        Ok(())
    }
}
