//! The person whom a seat belongs to.

use std::collections::BTreeMap;
use std::time::Duration;

use retick::stream::ViewDelay;
use retick::{Input, Tick};

use super::saved::SavedOwner;
use crate::inputs::{self, InputBytes};
use crate::limits::MAX_INPUT_LEAD_TICKS;
use crate::wire::{Entry, InputRun, Malformed};
use crate::{Applicant, ConnectionId, Name, PublicKey};

pub(super) struct Owner {
    pub(super) name: Name,
    pub(super) key: PublicKey,
    /// Which of its client's local players it is.
    pub(super) player: u8,
    pub(super) presence: Presence,
    /// Lower for those who came earlier.
    pub(super) arrival: u64,
    /// Sanitized. The world gets it with the first tick, and then with each new round.
    pub(super) loadout: Vec<u8>,
    pub(super) is_ready: bool,
    /// The first in which the game saw it.
    pub(super) first_tick: Option<Tick>,
    /// Whether the game sees it in the seat. A late joiner is seen from its first input on.
    playing: bool,
    missed_in_a_row: u32,
    /// Sanitized inputs for open ticks, each with whether it is still as it was sent.
    inputs: BTreeMap<Tick, (InputBytes, bool)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Presence {
    Connected(ConnectionId),
    /// A resumed match waits for those who are awaited.
    Away {
        until: Duration,
        is_awaited: bool,
    },
    /// Anyone may have the seat.
    Gone,
}

impl Owner {
    pub(super) fn new(
        applicant: &Applicant,
        player: u8,
        arrival: u64,
        loadout: Vec<u8>,
        first_tick: Option<Tick>,
    ) -> Self {
        Self {
            name: applicant.name.clone(),
            key: applicant.key,
            player,
            presence: Presence::Gone,
            arrival,
            loadout,
            is_ready: false,
            first_tick,
            playing: false,
            missed_in_a_row: 0,
            inputs: BTreeMap::new(),
        }
    }

    pub(super) fn save(&self) -> SavedOwner {
        SavedOwner {
            name: self.name.to_string(),
            key: self.key.0,
            player: self.player,
            is_awaited: !matches!(self.presence, Presence::Away { is_awaited: false, .. }),
            arrival: self.arrival,
            loadout: self.loadout.clone(),
            is_ready: self.is_ready,
            first_tick: self.first_tick,
        }
    }

    pub(super) fn restore(saved: SavedOwner, closed: Tick, until: Duration) -> Option<Self> {
        Some(Self {
            name: Name::new(&saved.name).ok()?,
            key: PublicKey(saved.key),
            player: saved.player,
            presence: Presence::Away { until, is_awaited: saved.is_awaited },
            arrival: saved.arrival,
            loadout: saved.loadout,
            is_ready: saved.is_ready,
            // Its arrival may be among the ticks that were lost.
            first_tick: saved.first_tick.filter(|&first| first <= closed),
            playing: false,
            missed_in_a_row: 0,
            inputs: BTreeMap::new(),
        })
    }

    pub(super) fn is(&self, applicant: &Applicant) -> bool {
        self.name == applicant.name && self.key == applicant.key
    }

    pub(super) fn holds_seat(&self, now: Duration) -> bool {
        match self.presence {
            Presence::Connected(_) => true,
            Presence::Away { until, .. } => now < until,
            Presence::Gone => false,
        }
    }

    pub(super) fn connection(&self) -> Option<ConnectionId> {
        match self.presence {
            Presence::Connected(connection) => Some(connection),
            _ => None,
        }
    }

    pub(super) fn connect(&mut self, connection: ConnectionId) {
        self.presence = Presence::Connected(connection);
        self.inputs.clear();
    }

    pub(super) fn disconnect(&mut self, presence: Presence) {
        (self.presence, self.playing) = (presence, false);
        self.inputs.clear();
    }

    pub(super) fn start(&mut self) {
        self.playing = self.connection().is_some();
        if let Presence::Away { is_awaited, .. } = &mut self.presence {
            *is_awaited = false;
        }
    }

    /// Keeps those inputs that are for open ticks within reach. The first for a tick stands.
    /// Returns how many had a view delay over `cap`.
    pub(super) fn store<I: Input>(
        &mut self,
        closed: Tick,
        run: InputRun,
        cap: ViewDelay,
    ) -> Result<u64, Malformed> {
        let mut clamped = 0;
        for (offset, sent) in (0..).zip(run.inputs) {
            let tick = run.first + offset;
            let in_reach = (1..=MAX_INPUT_LEAD_TICKS).contains(&tick.saturating_since(closed));
            if in_reach && !self.inputs.contains_key(&tick) {
                let mut input = inputs::decode::<I>(&sent)?;
                clamped += u64::from(inputs::clamp_view_delay(&mut input, cap));
                let sanitized = inputs::encode(input);
                let as_sent = sanitized == sent;
                self.inputs.insert(tick, (sanitized, as_sent));
            }
        }
        Ok(clamped)
    }

    pub(super) fn held(&self, closed: Tick) -> impl Iterator<Item = &InputBytes> {
        (1..).zip(&self.inputs).map_while(move |(offset, (&tick, (bytes, _)))| {
            (tick == closed + offset).then_some(bytes)
        })
    }

    /// What it does in the tick that is closing, if it plays, and whether that is as it was sent.
    pub(super) fn close(
        &mut self,
        tick: Tick,
        stand_in_after: Option<u32>,
    ) -> Option<(Entry, bool)> {
        let action = match self.inputs.remove(&tick) {
            Some((bytes, as_sent)) => {
                (self.playing, self.missed_in_a_row) = (true, 0);
                (Entry::Given(bytes), as_sent)
            }
            None => {
                self.missed_in_a_row = self.missed_in_a_row.saturating_add(u32::from(self.playing));
                self.playing &= stand_in_after.is_none_or(|most| self.missed_in_a_row <= most);
                self.playing.then_some((Entry::Replaced, false))?
            }
        };
        self.first_tick.get_or_insert(tick);
        Some(action)
    }
}
