//! Whose each seat is, and the inputs that have arrived for it.

use std::collections::BTreeMap;
use std::time::Duration;

use retick::{Input, Seat, Tick};

use crate::inputs::{self, InputBytes};
use crate::limits::{MAX_INPUT_LEAD_TICKS, SEAT_RESERVATION};
use crate::wire::{Entry, InputRun, Malformed};
use crate::{Applicant, CloseKind, CloseReason, ConnectionId, Name, PublicKey};

/// The seats of people. Those of bots come after them, and need no record.
pub(super) struct Seats(Vec<Option<Owner>>);

struct Owner {
    name: Name,
    key: PublicKey,
    presence: Presence,
    /// Whether the game sees someone in the seat. A late joiner is seen from its first input on.
    playing: bool,
    /// Sanitized inputs for open ticks, each with whether it is still as it was sent.
    inputs: BTreeMap<Tick, (InputBytes, bool)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Presence {
    Connected(ConnectionId),
    Away { reserved_until: Duration },
}

impl Owner {
    fn holds_seat(&self, now: Duration) -> bool {
        !matches!(self.presence, Presence::Away { reserved_until } if reserved_until <= now)
    }
}

/// A seat that an applicant may take.
pub(super) struct Offer {
    pub(super) seat: Seat,
    pub(super) returning: bool,
}

impl Seats {
    pub(super) fn new(people: u8) -> Self {
        Self((0..people).map(|_| None).collect())
    }

    pub(super) fn is_bot(&self, seat: Seat) -> bool {
        seat.index() >= self.0.len()
    }

    pub(super) fn unowned(&self) -> u8 {
        self.0.iter().filter(|owner| owner.is_none()).count() as u8
    }

    pub(super) fn free(&self, now: Duration) -> u8 {
        let held = self.0.iter().flatten().filter(|owner| owner.holds_seat(now));
        (self.0.len() - held.count()) as u8
    }

    pub(super) fn any_held(&self, now: Duration) -> bool {
        self.0.iter().flatten().any(|owner| owner.holds_seat(now))
    }

    /// The key that has a claim on `name`, even if its player is away.
    pub(super) fn key_of(&self, now: Duration, name: &Name) -> Option<PublicKey> {
        let mut owners = self.0.iter().flatten();
        owners.find(|owner| owner.name == *name && owner.holds_seat(now)).map(|owner| owner.key)
    }

    pub(super) fn offer(&self, now: Duration, applicant: &Applicant) -> Result<Offer, CloseReason> {
        let is_own = |owner: &Owner| owner.name == applicant.name && owner.key == applicant.key;
        let own = self.0.iter().position(|owner| owner.as_ref().is_some_and(is_own));
        let is_free = |owner: &Option<Owner>| !owner.as_ref().is_some_and(|o| o.holds_seat(now));
        if let Some(index) = own.or_else(|| self.0.iter().position(is_free)) {
            return Ok(Offer { seat: Seat::new(index as u8), returning: own.is_some() });
        }
        let is_away = |owner: &&Owner| matches!(owner.presence, Presence::Away { .. });
        let kept = match self.0.iter().flatten().filter(is_away).count() {
            0 => String::new(),
            away => format!(" ({away} kept for a player who may come back)"),
        };
        let (room, seats) = (&applicant.room, self.0.len());
        let detail = format!("all {seats} player seats of \"{room}\" are taken{kept}");
        Err(CloseReason::with_detail(CloseKind::RoomFull, detail))
    }

    /// The connection that sits there now.
    pub(super) fn connection(&self, seat: Seat) -> Option<ConnectionId> {
        match self.owner(seat)?.presence {
            Presence::Connected(connection) => Some(connection),
            Presence::Away { .. } => None,
        }
    }

    /// Seats `applicant`. If it takes over from its own older connection, the game sees no gap.
    pub(super) fn take(&mut self, seat: Seat, connection: ConnectionId, applicant: &Applicant) {
        self.0[seat.index()] = Some(Owner {
            name: applicant.name.clone(),
            key: applicant.key,
            presence: Presence::Connected(connection),
            playing: self.owner(seat).is_some_and(|owner| owner.playing),
            inputs: BTreeMap::new(),
        });
    }

    /// Forgets the owner, as if it had never come.
    pub(super) fn release(&mut self, seat: Seat) {
        self.0[seat.index()] = None;
    }

    /// Empties the seat from the next tick on. Unless the player meant to go, it is kept for a while.
    pub(super) fn vacate(&mut self, now: Duration, seat: Seat, on_purpose: bool) {
        if let Some(owner) = &mut self.0[seat.index()] {
            let reserved_until = if on_purpose { now } else { now + SEAT_RESERVATION };
            owner.presence = Presence::Away { reserved_until };
            owner.playing = false;
            owner.inputs.clear();
        }
    }

    /// Everyone who is there at the start plays from the first tick.
    pub(super) fn start(&mut self) {
        self.0.iter_mut().flatten().for_each(|owner| owner.playing = true);
    }

    /// Keeps those inputs that are for open ticks within reach. The first for a tick stands.
    pub(super) fn store<I: Input>(&mut self, closed: Tick, run: InputRun) -> Result<(), Malformed> {
        let owner = self.0[run.seat.index()].as_mut().expect("the sender sits there");
        for (offset, sent) in (0..).zip(run.inputs) {
            let tick = run.first + offset;
            let in_reach = (1..=MAX_INPUT_LEAD_TICKS).contains(&tick.saturating_since(closed));
            if in_reach && !owner.inputs.contains_key(&tick) {
                let sanitized = inputs::encode(inputs::decode::<I>(&sent)?);
                let as_sent = sanitized == sent;
                owner.inputs.insert(tick, (sanitized, as_sent));
            }
        }
        Ok(())
    }

    /// The seat's inputs for the ticks after `closed`, up to the first gap.
    pub(super) fn held(&self, seat: Seat, closed: Tick) -> impl Iterator<Item = &InputBytes> {
        let inputs = self.owner(seat).into_iter().flat_map(|owner| &owner.inputs);
        (1..).zip(inputs).map_while(move |(offset, (&tick, (bytes, _)))| {
            (tick == closed + offset).then_some(bytes)
        })
    }

    /// What a person's seat does in the tick that is closing, and whether that is as it was sent.
    pub(super) fn close(&mut self, seat: Seat, tick: Tick) -> (Entry, bool) {
        let Some(owner) = &mut self.0[seat.index()] else { return (Entry::Empty, false) };
        match owner.inputs.remove(&tick) {
            Some((bytes, as_sent)) => {
                owner.playing = true;
                (Entry::Given(bytes), as_sent)
            }
            None if owner.playing => (Entry::Replaced, false),
            None => (Entry::Empty, false),
        }
    }

    fn owner(&self, seat: Seat) -> Option<&Owner> {
        self.0.get(seat.index())?.as_ref()
    }
}
