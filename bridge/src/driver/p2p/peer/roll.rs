//! Who is in a peer-to-peer match, in the form of a relay's lobby.

use retick::{Game, Inputs, Round, Seat, Simulation, Tick};
use retick_connection::{Lobby, LobbySeat, Name, RoomPhase};
use retick_p2p::{Participant, PeerEvent};

#[derive(Default)]
pub(super) struct Roll {
    has_started: bool,
    last_ended: Option<u32>,
    /// The phase, the round and the number of empty seats that the app has been told.
    told: Option<(RoomPhase, u32, usize)>,
}

impl Roll {
    pub(super) fn note<O>(&mut self, event: &PeerEvent<O>) {
        match event {
            PeerEvent::Started => self.has_started = true,
            PeerEvent::RoundEnded { round, .. } => self.last_ended = Some(*round),
            _ => {}
        }
    }

    /// The lobby, if the match has started and it has changed.
    pub(super) fn news<G: Game>(
        &mut self,
        participant: &Participant<G>,
    ) -> Option<Lobby<G::Config, G::Loadout>> {
        let terms = participant.terms().filter(|_| self.has_started)?;
        let round = participant.simulation()?.world().resource::<Round>()?.number;
        let phase = match self.last_ended {
            _ if participant.status().is_over() => RoomPhase::Ended,
            Some(ended) if ended == round => RoomPhase::Results,
            _ => RoomPhase::Playing,
        };
        let gone = empty_seats(participant);
        let now = (phase, round, gone.len());
        if self.told.replace(now) == Some(now) {
            return None;
        }
        let mut lobby = Lobby::new(phase, round, Vec::new());
        for member in &terms.members {
            lobby.spectators.extend(member.seats.is_empty().then(|| member.name.clone()));
            for (place, seat) in member.seats.iter().enumerate() {
                let loadout = terms.loadouts.get(seat.index()).cloned();
                let mut taken = LobbySeat::taken(numbered(&member.name, place), loadout);
                taken.is_connected = !gone.contains(seat);
                lobby.seats.push(taken);
            }
        }
        Some(lobby)
    }
}

/// Read from the confirmed inputs, since nobody tells a spectator who has gone.
fn empty_seats<G: Game>(participant: &Participant<G>) -> Vec<Seat> {
    let tick = participant.confirmed_tick();
    let read = |simulation: &Simulation<G>| {
        let past = simulation.world().at(tick).ok()?;
        let inputs = past.resource::<Inputs<G::Input>>()?;
        Some(Seat::all(simulation.seats()).filter(|seat| !inputs.is_occupied(*seat)).collect())
    };
    participant.simulation().filter(|_| tick > Tick::ZERO).and_then(read).unwrap_or_default()
}

/// As a relay names a machine's further players, unless that makes the name too long.
fn numbered(name: &Name, place: usize) -> Name {
    let further = (place > 0).then(|| Name::new(&format!("{name} ({})", place + 1)).ok());
    further.flatten().unwrap_or_else(|| name.clone())
}
