//! Whose each seat is, and the inputs that have arrived for it.

use std::time::Duration;

use retick::stream::ViewDelay;
use retick::{Input, Seat, Tick};

use super::owner::{Owner, Presence};
use super::saved::SavedOwner;
use crate::inputs::InputBytes;
use crate::wire::{Entry, InputRun, Malformed};
use crate::{Applicant, CloseKind, CloseReason, ConnectionId, Name, PublicKey};

/// The seats of people. Those of the fixed bots come after them, and need no record.
pub(super) struct Seats {
    owners: Vec<Option<Owner>>,
    reservation: Duration,
    /// Whether bots play the seats that nobody has.
    pub(super) bots_fill: bool,
    /// After how many missing inputs in a row a bot stands in, if bots do.
    stand_in_after: Option<u32>,
    /// A mask of those that a bot played in the last tick.
    borrowed: u64,
    pub(super) view_delay_cap: ViewDelay,
}

/// The seats that an applicant may take.
#[derive(Default)]
pub(super) struct Offer {
    /// One for each local player.
    pub(super) seats: Vec<Seat>,
    /// Those of its earlier local players that it has come back without.
    pub(super) surplus: Vec<Seat>,
    pub(super) returning: bool,
}

/// Who acts for a seat in one tick.
pub(super) enum Actor {
    Nobody,
    Bot,
    Person { entry: Entry, as_sent: bool },
}

impl Seats {
    pub(super) fn new(
        people: u8,
        reservation: Duration,
        bots_fill: bool,
        stand_in_after: Option<u32>,
        view_delay_cap: ViewDelay,
    ) -> Self {
        let owners = (0..people).map(|_| None).collect();
        Self { owners, reservation, bots_fill, stand_in_after, borrowed: 0, view_delay_cap }
    }

    pub(super) fn owner(&self, seat: Seat) -> Option<&Owner> {
        self.owners.get(seat.index())?.as_ref()
    }

    pub(super) fn owner_mut(&mut self, seat: Seat) -> Option<&mut Owner> {
        self.owners.get_mut(seat.index())?.as_mut()
    }

    /// The owner, unless it has gone for good.
    pub(super) fn holder(&self, seat: Seat) -> Option<&Owner> {
        self.owner(seat).filter(|owner| owner.presence != Presence::Gone)
    }

    pub(super) fn connected(&self) -> impl Iterator<Item = &Owner> + Clone {
        self.owners.iter().flatten().filter(|owner| owner.connection().is_some())
    }

    /// Whether the seat is a bot's until a person takes it.
    pub(super) fn is_for_bot(&self, seat: Seat) -> bool {
        seat.index() >= self.owners.len() || self.bots_fill && self.holder(seat).is_none()
    }

    /// Whether a bot plays it now, if only as a stand-in.
    pub(super) fn has_bot(&self, seat: Seat) -> bool {
        self.is_for_bot(seat) || self.borrowed >> seat.number() & 1 == 1
    }

    pub(super) fn borrowed(&self) -> u64 {
        self.borrowed
    }

    /// How many seats lack a connected player, and have no bot instead.
    pub(super) fn unfilled(&self) -> u8 {
        let seats = Seat::all(self.owners.len() as u8);
        seats.filter(|&seat| self.connection(seat).is_none() && !self.is_for_bot(seat)).count()
            as u8
    }

    pub(super) fn free(&self, now: Duration) -> u8 {
        let held = self.owners.iter().flatten().filter(|owner| owner.holds_seat(now));
        (self.owners.len() - held.count()) as u8
    }

    pub(super) fn any_held(&self, now: Duration) -> bool {
        self.owners.iter().flatten().any(|owner| owner.holds_seat(now))
    }

    /// Whether someone who was connected when the relay stopped has yet to come back.
    pub(super) fn any_awaited(&self) -> bool {
        let mut owners = self.owners.iter().flatten();
        owners.any(|owner| matches!(owner.presence, Presence::Away { is_awaited: true, .. }))
    }

    /// The key that has a claim on `name`, even if its player is away.
    pub(super) fn key_of(&self, now: Duration, name: &Name) -> Option<PublicKey> {
        let mut owners = self.owners.iter().flatten();
        owners.find(|owner| owner.name == *name && owner.holds_seat(now)).map(|owner| owner.key)
    }

    /// A seat for each of the applicant's local players, or none at all. Each gets its own back.
    pub(super) fn offer(&self, now: Duration, applicant: &Applicant) -> Result<Offer, CloseReason> {
        let (all, players) = (|| Seat::all(self.owners.len() as u8), applicant.local_players());
        let player_in = |seat| self.owner(seat).filter(|o| o.is(applicant)).map(|o| o.player);
        let own: Vec<_> = (0..players)
            .map(|player| all().find(|&seat| player_in(seat) == Some(player)))
            .collect();
        let is_held = |seat| self.owner(seat).is_some_and(|owner| owner.holds_seat(now));
        let mut free = all().filter(|&seat| !is_held(seat) && !own.contains(&Some(seat)));
        let seats: Vec<_> = own.iter().filter_map(|own| own.or_else(|| free.next())).collect();
        if seats.len() < own.len() {
            return Err(self.refusal(now, applicant, seats.len()));
        }
        let surplus = all().filter(|&seat| player_in(seat) >= Some(players)).collect();
        Ok(Offer { seats, surplus, returning: own.iter().any(Option::is_some) })
    }

    fn refusal(&self, now: Duration, applicant: &Applicant, available: usize) -> CloseReason {
        let is_kept =
            |o: &&Owner| o.holds_seat(now) && o.connection().is_none() && !o.is(applicant);
        let kept = match self.owners.iter().flatten().filter(is_kept).count() {
            0 => String::new(),
            away => format!(" ({away} kept for a player who may come back)"),
        };
        let (room, seats, players) =
            (&applicant.room, self.owners.len(), applicant.local_players());
        let detail = match available {
            0 => format!("all {seats} player seats of \"{room}\" are taken{kept}"),
            _ => format!("\"{room}\" has a seat for {available} of {players} local players{kept}"),
        };
        CloseReason::with_detail(CloseKind::RoomFull, detail)
    }

    /// The connection that sits there now.
    pub(super) fn connection(&self, seat: Seat) -> Option<ConnectionId> {
        self.owner(seat)?.connection()
    }

    /// Seats `applicant`'s local players. One whose seat was kept keeps its choices too, and if it
    /// takes over from its own older connection, the game sees no gap.
    pub(super) fn take(
        &mut self,
        seats: &[Seat],
        connection: ConnectionId,
        applicant: &Applicant,
        loadouts: Vec<Vec<u8>>,
    ) {
        let arrival =
            self.owners.iter().flatten().map(|owner| owner.arrival + 1).max().unwrap_or(0);
        let mut is_ready = None;
        for ((player, seat), loadout) in (0..).zip(seats).zip(loadouts) {
            let place = &mut self.owners[seat.index()];
            let earlier = place.take().filter(|owner| owner.is(applicant));
            let owner = place.insert(match earlier {
                Some(own) if own.presence != Presence::Gone && own.player == player => own,
                // Leaving and joining again changes no loadout in mid-round.
                own => {
                    let first_tick = own.and_then(|own| own.first_tick);
                    Owner::new(applicant, player, arrival, loadout, first_tick)
                }
            });
            owner.is_ready = *is_ready.get_or_insert(owner.is_ready);
            owner.connect(connection);
        }
    }

    /// Forgets the owner, as if it had never come.
    pub(super) fn release(&mut self, seat: Seat) {
        self.owners[seat.index()] = None;
    }

    /// Empties the seat from the next tick on. Unless the player meant to go, it is kept for a while.
    pub(super) fn vacate(&mut self, now: Duration, seat: Seat, on_purpose: bool) {
        let away =
            Presence::Away { until: now.saturating_add(self.reservation), is_awaited: false };
        if let Some(owner) = self.owner_mut(seat) {
            owner.disconnect(if on_purpose { Presence::Gone } else { away });
        }
    }

    /// Ends the reservations that have run out, and says whether there was one.
    pub(super) fn expire(&mut self, now: Duration) -> bool {
        let held =
            self.owners.iter_mut().flatten().filter(|owner| owner.presence != Presence::Gone);
        held.filter(|owner| !owner.holds_seat(now))
            .map(|owner| owner.disconnect(Presence::Gone))
            .count()
            > 0
    }

    /// Everyone who is connected when the clock starts plays from its first tick.
    pub(super) fn start(&mut self) {
        self.owners.iter_mut().flatten().for_each(Owner::start);
    }

    pub(super) fn release_all(&mut self) {
        self.owners.fill_with(|| None);
    }

    /// Readiness is for one round, and someone who has left comes to the next as a newcomer.
    pub(super) fn begin_round(&mut self) {
        for owner in self.owners.iter_mut().flatten() {
            owner.is_ready = false;
            if owner.presence == Presence::Gone {
                owner.first_tick = None;
            }
        }
    }

    /// Returns how many of the inputs had their view delay cut.
    pub(super) fn store<I: Input>(
        &mut self,
        closed: Tick,
        run: InputRun,
    ) -> Result<u64, Malformed> {
        let cap = self.view_delay_cap;
        self.owner_mut(run.seat).expect("the sender sits there").store::<I>(closed, run, cap)
    }

    /// The seat's inputs for the ticks after `closed`, up to the first gap.
    pub(super) fn held(&self, seat: Seat, closed: Tick) -> impl Iterator<Item = &InputBytes> {
        self.owner(seat).into_iter().flat_map(move |owner| owner.held(closed))
    }

    /// Who acts for the seat in the tick that is closing.
    pub(super) fn close(&mut self, seat: Seat, tick: Tick, was_occupied: bool) -> Actor {
        let stand_in_after = self.stand_in_after;
        let person = self.owner_mut(seat).and_then(|owner| owner.close(tick, stand_in_after));
        let is_unplayed = self.holder(seat).is_none_or(|owner| owner.first_tick.is_none());
        let actor = match person {
            Some((entry, as_sent)) => Actor::Person { entry, as_sent },
            None if seat.index() >= self.owners.len() => return Actor::Bot,
            None if self.bots_fill && is_unplayed => Actor::Bot,
            None if stand_in_after.is_some() && was_occupied => Actor::Bot,
            None => Actor::Nobody,
        };
        self.borrowed &= !(1 << seat.number());
        self.borrowed |= u64::from(matches!(actor, Actor::Bot)) << seat.number();
        actor
    }

    pub(super) fn save(&self) -> Vec<Option<SavedOwner>> {
        Seat::all(self.owners.len() as u8).map(|seat| self.holder(seat).map(Owner::save)).collect()
    }

    /// Keeps each seat for its owner. `None` if they do not fit these seats.
    pub(super) fn restore(
        &mut self,
        now: Duration,
        closed: Tick,
        saved: Vec<Option<SavedOwner>>,
    ) -> Option<()> {
        let until = now.saturating_add(self.reservation);
        (saved.len() == self.owners.len()).then_some(())?;
        for (place, owner) in self.owners.iter_mut().zip(saved) {
            if let Some(owner) = owner {
                *place = Some(Owner::restore(owner, closed, until)?);
            }
        }
        Some(())
    }
}
