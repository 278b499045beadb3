//! The tokens that have been used, each kept until it expires.

use std::collections::BTreeMap;

use retick::ecs::State;
use retick_protocol::Applicant;
use retick_protocol::admission::Claims;

use super::journal::Line;
use super::{Refusal, RoomLock, Unreadable};

const FORMAT_VERSION: u8 = 1;
/// With this many spent tokens yet to expire, new ones are refused.
pub(super) const MAX_SPENT_TOKENS: usize = 65_536;
/// Each attempt takes room in the journal, and a refused one twice, so one token gets only so many.
pub(super) const MAX_TOKEN_ATTEMPTS: u8 = 32;

/// A token's expiry and id. In this order, the next to expire comes first.
type TokenKey = (u64, [u8; 16]);

#[derive(Default)]
pub(super) struct Spent {
    tokens: BTreeMap<TokenKey, Record>,
    /// The latest expiry among the tokens that have been dropped. A clock that is set back must
    /// not revive them.
    forgotten_until: u64,
}

#[derive(State, Clone, Copy, Default)]
struct Record {
    /// Of two records of one token, the one with the higher revision holds.
    revision: u8,
    /// Without one, every attempt so far was refused.
    spending: Option<Spending>,
}

#[derive(State, Clone, Copy, PartialEq)]
struct Spending {
    has_played: bool,
    lock_id: u64,
    key: [u8; 32],
}

#[derive(State, Clone)]
struct Entry {
    expires_at: u64,
    id: [u8; 16],
    record: Record,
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
        is_same_room || self.is_returning && !earlier.has_played
    }
}

/// A token that nobody else can use unless it is released.
#[must_use]
pub(super) struct Reservation {
    token: TokenKey,
    earlier: Option<Spending>,
}

impl Spent {
    pub(super) fn restore(entries: &[Vec<u8>]) -> Result<Self, Unreadable> {
        let mut tokens = BTreeMap::new();
        for bytes in entries {
            let body = bytes.strip_prefix(&[FORMAT_VERSION]).ok_or(Unreadable)?;
            let Entry { expires_at, id, record } =
                Entry::from_bytes(body).map_err(|_| Unreadable)?;
            let latest = tokens.entry((expires_at, id)).or_insert(record);
            if record.revision > latest.revision {
                *latest = record;
            }
        }
        Ok(Self { tokens, forgotten_until: 0 })
    }

    pub(super) fn last_lock_id(&self) -> u64 {
        let spendings = self.tokens.values().filter_map(|record| record.spending);
        spendings.map(|spending| spending.lock_id).max().unwrap_or_default()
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
        let Some(record) = self.tokens.get(&(claims.expires_at, claims.id)) else {
            let has_space = self.tokens.len() < MAX_SPENT_TOKENS;
            return has_space.then_some(()).ok_or(Refusal::TooManyTokens);
        };
        match record.spending {
            Some(earlier) if earlier.key != attempt.spending.key => Err(Refusal::SpentByAnother),
            Some(earlier) if !attempt.continues(&earlier) => Err(Refusal::SpentEarlier),
            _ if record.revision >= 2 * MAX_TOKEN_ATTEMPTS => Err(Refusal::TriedTooOften),
            _ => Ok(()),
        }
    }

    /// Spends the token. The line must be stored before its holder is let in.
    pub(super) fn reserve(
        &mut self,
        now: u64,
        claims: &Claims,
        attempt: &Use,
    ) -> Result<(Reservation, Line), Refusal> {
        self.check(now, claims, attempt)?;
        let token = (claims.expires_at, claims.id);
        let earlier = self.tokens.get(&token).and_then(|record| record.spending);
        Ok((Reservation { token, earlier }, self.revise(now, token, Some(attempt.spending))))
    }

    pub(super) fn release(
        &mut self,
        now: u64,
        Reservation { token, earlier }: Reservation,
    ) -> Line {
        self.revise(now, token, earlier)
    }

    /// The tokens that were spent in this room's lobby open no other from now on.
    pub(super) fn bind(&mut self, now: u64, lock_id: u64) -> Vec<Line> {
        let spent = self.tokens.iter().filter_map(|(&token, it)| Some((token, it.spending?)));
        let here: Vec<_> = spent.filter(|(_, spending)| spending.lock_id == lock_id).collect();
        let bind = |(token, it): (_, Spending)| {
            self.revise(now, token, Some(Spending { has_played: true, ..it }))
        };
        here.into_iter().map(bind).collect()
    }

    fn revise(&mut self, now: u64, (expires_at, id): TokenKey, spending: Option<Spending>) -> Line {
        let record = self.tokens.entry((expires_at, id)).or_default();
        *record = Record { revision: record.revision.saturating_add(1), spending };
        let entry = Entry { expires_at, id, record: *record };
        Line {
            now,
            keep_until: expires_at,
            bytes: [vec![FORMAT_VERSION], entry.to_bytes()].concat(),
        }
    }
}
