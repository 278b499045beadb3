//! Who is in a peer-to-peer match, in the form of a relay's lobby.

use retick::{Game, Round, Seat};
use retick_connection::{Lobby, LobbySeat, Name, RoomPhase};
use retick_p2p::{Event, Participant};

#[derive(Default)]
pub(super) struct Roll {
    has_started: bool,
    last_ended: Option<u32>,
    gone: Vec<Seat>,
    /// The phase, the round and the number of empty seats that the app has been told.
    told: Option<(RoomPhase, u32, usize)>,
}

impl Roll {
    pub(super) fn note<O>(&mut self, event: &Event<O>) {
        match event {
            Event::Started => self.has_started = true,
            Event::RoundEnded { round, .. } => self.last_ended = Some(*round),
            Event::PeerGone { seats, .. } => self.gone.extend(seats),
            _ => {}
        }
    }

    /// The lobby, if the match has started and it has changed.
    pub(super) fn news<G: Game>(
        &mut self,
        participant: &Participant<G>,
    ) -> Option<Lobby<G::Config, G::Loadout>> {
        let agreement = participant.agreement().filter(|_| self.has_started)?;
        let round = participant.simulation()?.world().resource::<Round>()?.number;
        let phase = match self.last_ended {
            _ if participant.status().is_over() => RoomPhase::Ended,
            Some(ended) if ended == round => RoomPhase::Results,
            _ => RoomPhase::Playing,
        };
        let now = (phase, round, self.gone.len());
        if self.told.replace(now) == Some(now) {
            return None;
        }
        let mut lobby = Lobby::new(phase, round, Vec::new());
        for member in &agreement.members {
            lobby.spectators.extend(member.seats.is_empty().then(|| member.name.clone()));
            for (place, seat) in member.seats.iter().enumerate() {
                let loadout = agreement.loadouts.get(seat.index()).cloned();
                let mut taken = LobbySeat::taken(numbered(&member.name, place), loadout);
                taken.is_connected = !self.gone.contains(seat);
                lobby.seats.push(taken);
            }
        }
        Some(lobby)
    }
}

/// As a relay names a machine's further players, unless that makes the name too long.
fn numbered(name: &Name, place: usize) -> Name {
    let further = (place > 0).then(|| Name::new(&format!("{name} ({})", place + 1)).ok());
    further.flatten().unwrap_or_else(|| name.clone())
}
