//! The tokens that have been used, each kept until it expires.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use retick::ecs::State;
use retick_protocol::Applicant;
use retick_protocol::admission::Claims;

use super::{Refusal, RoomLock, Unreadable};

const FORMAT_VERSION: u8 = 1;
/// With this many spent tokens yet to expire, new ones are refused.
pub(super) const MAX_SPENT_TOKENS: usize = 65_536;

type Journal = Box<dyn FnMut(u64, u64, &[u8]) -> io::Result<()> + Send>;
/// A token's expiry and id. In this order, the next to expire comes first.
type TokenKey = (u64, [u8; 16]);

#[derive(Default)]
pub(super) struct Spent {
    tokens: BTreeMap<TokenKey, Spending>,
    /// The latest expiry among the tokens that have been dropped. A clock that is set back must
    /// not revive them.
    forgotten_until: u64,
    journal: Option<Journal>,
    /// What the journal has failed to take. Until it has, no new token is accepted.
    unrecorded: BTreeSet<TokenKey>,
}

/// Of two records of one token, the greater is the later.
#[derive(State, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Spending {
    has_played: bool,
    lock_id: u64,
    key: [u8; 32],
}

#[derive(State, Clone)]
struct Entry {
    expires_at: u64,
    id: [u8; 16],
    spending: Spending,
}

/// One attempt to use a token.
pub(super) struct Use {
    spending: Spending,
    is_returning: bool,
}

impl Use {
    pub(super) fn of(applicant: &Applicant, lock: &RoomLock) -> Self {
        let key = applicant.key().to_bytes();
        let spending = Spending { has_played: lock.has_started(), lock_id: lock.id(), key };
        Self { spending, is_returning: applicant.is_returning() }
    }

    /// A lobby is lost when it empties or the relay restarts, and its clients then make it anew.
    /// Nothing was played in it, so that is still the one match which the token pays for.
    fn continues(&self, earlier: &Spending) -> bool {
        let is_same_room = earlier.lock_id == self.spending.lock_id;
        earlier.key == self.spending.key
            && (is_same_room || self.is_returning && !earlier.has_played)
    }
}

/// A token that nobody else can use until it is committed or released.
#[must_use]
pub(super) struct Reservation {
    token: TokenKey,
    earlier: Option<Spending>,
}

impl Spent {
    pub(super) fn restore(entries: &[Vec<u8>], journal: Journal) -> Result<Self, Unreadable> {
        let mut tokens = BTreeMap::new();
        for bytes in entries {
            let body = bytes.strip_prefix(&[FORMAT_VERSION]).ok_or(Unreadable)?;
            let Entry { expires_at, id, spending } =
                Entry::from_bytes(body).map_err(|_| Unreadable)?;
            let latest = tokens.entry((expires_at, id)).or_insert(spending);
            *latest = spending.max(*latest);
        }
        Ok(Self { tokens, journal: Some(journal), ..Self::default() })
    }

    pub(super) fn last_lock_id(&self) -> u64 {
        self.tokens.values().map(|spending| spending.lock_id).max().unwrap_or_default()
    }

    pub(super) fn check(
        &mut self,
        now: u64,
        claims: &Claims,
        attempt: &Use,
    ) -> Result<(), Refusal> {
        while let Some(first) = self.tokens.first_entry().filter(|first| first.key().0 <= now) {
            self.forgotten_until = self.forgotten_until.max(first.remove_entry().0.0);
        }
        if claims.expires_at <= now.max(self.forgotten_until) {
            return Err(Refusal::Expired { seconds_ago: now.saturating_sub(claims.expires_at) });
        }
        self.record(now);
        match self.tokens.get(&(claims.expires_at, claims.id)) {
            Some(earlier) if attempt.continues(earlier) => Ok(()),
            Some(earlier) if earlier.key == attempt.spending.key => Err(Refusal::SpentEarlier),
            Some(_) => Err(Refusal::SpentByAnother),
            None if self.tokens.len() >= MAX_SPENT_TOKENS => Err(Refusal::TooManyTokens),
            None if !self.unrecorded.is_empty() => Err(Refusal::CannotRecord),
            None => Ok(()),
        }
    }

    pub(super) fn reserve(
        &mut self,
        now: u64,
        claims: &Claims,
        attempt: &Use,
    ) -> Result<Reservation, Refusal> {
        self.check(now, claims, attempt)?;
        let token = (claims.expires_at, claims.id);
        Ok(Reservation { token, earlier: self.tokens.insert(token, attempt.spending) })
    }

    pub(super) fn commit(&mut self, now: u64, reservation: Reservation) {
        self.record_all(now, [reservation.token]);
    }

    pub(super) fn release(&mut self, Reservation { token, earlier }: Reservation) {
        match earlier {
            Some(earlier) => self.tokens.insert(token, earlier),
            None => self.tokens.remove(&token),
        };
    }

    /// The tokens that were spent in this room's lobby open no other from now on.
    pub(super) fn bind(&mut self, now: u64, lock_id: u64) {
        let mut bound = Vec::new();
        for (&token, spending) in self.tokens.iter_mut().filter(|(_, it)| it.lock_id == lock_id) {
            spending.has_played = true;
            bound.push(token);
        }
        self.record_all(now, bound);
    }

    fn record_all(&mut self, now: u64, tokens: impl IntoIterator<Item = TokenKey>) {
        let was_failing = !self.unrecorded.is_empty();
        self.unrecorded.extend(tokens);
        if let Some(error) = self.record(now).filter(|_| !was_failing) {
            tracing::error!("cannot record a spent token, so new ones are refused: {error}");
        }
    }

    /// Returns what stopped it, if anything did.
    fn record(&mut self, now: u64) -> Option<io::Error> {
        while let Some(&token @ (expires_at, id)) = self.unrecorded.first() {
            if let (Some(journal), Some(&spending)) = (&mut self.journal, self.tokens.get(&token)) {
                let entry = [vec![FORMAT_VERSION], Entry { expires_at, id, spending }.to_bytes()];
                if let Err(error) = journal(now, expires_at, &entry.concat()) {
                    return Some(error);
                }
            }
            self.unrecorded.remove(&token);
        }
        None
    }
}
