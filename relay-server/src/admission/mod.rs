//! Who may enter a room: passwords, connect tokens, and what stops their abuse.
//!
//! The relay has one [`Gate`], which all of its threads share, and each room has a [`RoomLock`].
//! The time is passed in. Whose a name or a seat is, is the room's own business.

mod journal;
mod lock;
mod refusal;
mod spent;
#[cfg(test)]
mod tests;
mod throttle;

use std::io;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use retick_connection::DataDir;
use retick_protocol::admission::{
    Claims, MAX_TOKEN_LIFETIME, Password, PasswordProof, RelayInfo, Token, TokenVerifier,
};
use retick_protocol::{Applicant, CloseReason};
use retick_transport::{Fingerprint, PeerAddress};

use self::journal::{Journal, Line};
pub(crate) use self::lock::RoomLock;
use self::refusal::Refusal;
use self::spent::{Spent, Use};
use self::throttle::Throttle;

/// How far the clock of a token's minter may be ahead of the relay's.
const MAX_CLOCK_SKEW: Duration = Duration::from_secs(300);

/// What a relay asks of its clients. By default, nothing.
#[derive(Clone, Debug, Default)]
pub(crate) struct Policy {
    /// Every room takes this password, and none has its own.
    pub(crate) password: Option<Password>,
    pub(crate) requires_token: bool,
    pub(crate) token_keys: Vec<TokenVerifier>,
}

/// Saved bytes that are damaged, or from a later release.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("its record of admissions is damaged, or needs a later release of Retick")]
pub(crate) struct Unreadable;

pub(crate) struct Gate {
    policy: Policy,
    fingerprint: Fingerprint,
    spent: Mutex<Spent>,
    journal: Option<Journal>,
    throttle: Mutex<Throttle>,
    last_lock_id: Mutex<u64>,
}

impl Gate {
    pub(crate) fn new(policy: Policy, fingerprint: Fingerprint) -> Self {
        let (spent, throttle, last_lock_id) = Default::default();
        Self { policy, fingerprint, spent, journal: None, throttle, last_lock_id }
    }

    /// A gate that also trusts the tokens which `retick-relay token` mints in `data_dir`.
    pub(crate) fn for_folder(
        mut policy: Policy,
        fingerprint: Fingerprint,
        data_dir: Option<&DataDir>,
    ) -> Result<Self, retick_connection::Error> {
        if let Some(data_dir) = data_dir {
            policy.token_keys.push(data_dir.token_signer()?.verifier());
            match (policy.requires_token, &policy.password) {
                (true, _) => tracing::info!("admission: by connect token only"),
                (false, Some(_)) => tracing::info!("admission: by the relay's password or a token"),
                (false, None) => tracing::info!("admission: open to all"),
            }
        }
        Ok(Self::new(policy, fingerprint))
    }

    /// Makes spent tokens outlast a restart. `record(now, keep_until, entry)` runs on a thread of
    /// its own, and must have stored the entry when it returns. `entries` are those stored before,
    /// in any order. Times are in seconds since 1970.
    pub(crate) fn with_journal(
        self,
        entries: &[Vec<u8>],
        record: impl FnMut(u64, u64, &[u8]) -> io::Result<()> + Send + 'static,
    ) -> io::Result<Self> {
        let spent = Spent::restore(entries).map_err(io::Error::other)?;
        let (last_lock_id, journal) = (spent.last_lock_id().into(), Some(Journal::start(record)?));
        Ok(Self { last_lock_id, journal, spent: spent.into(), ..self })
    }

    /// The lock for a room that `creator` wants to create, if it may. This spends nothing: the
    /// creator goes through [`admit`](Self::admit) like anyone else.
    pub(crate) fn open(
        &self,
        now: SystemTime,
        from: PeerAddress,
        creator: &Applicant,
    ) -> Result<RoomLock, CloseReason> {
        let now = since_1970(now);
        let own_password = creator.password().filter(|_| self.policy.password.is_none());
        let mut lock = RoomLock::new(self.next_lock_id(now), own_password);
        if own_password.is_some() {
            lock.remember(creator, None);
        }
        let claims = self.check(now, from, creator, &mut lock)?;
        // Whoever comes back to a match that is gone should hear that, and not that its token is spent.
        if let Some(claims) = claims.filter(|_| creator.may_create()) {
            hold(&self.spent).check(now.as_secs(), &claims, &Use::of(creator, &lock))?;
            if creator.password().is_some() {
                // It must not believe that its room has a password which it does not have.
                self.check_password(now, from, creator, &mut lock)?;
            }
        }
        Ok(lock)
    }

    /// Runs `join` if the applicant may enter. Its token is recorded as spent first, and is given
    /// back if that fails.
    pub(crate) fn admit(
        &self,
        now: SystemTime,
        from: PeerAddress,
        applicant: &Applicant,
        lock: &mut RoomLock,
        join: impl FnOnce() -> Result<(), CloseReason>,
    ) -> Result<(), CloseReason> {
        let now = since_1970(now);
        let Some(claims) = self.check(now, from, applicant, lock)? else {
            join()?;
            if self.password_for(applicant, lock).is_some() {
                lock.remember(applicant, None);
            }
            return Ok(());
        };
        if lock.has_admitted(applicant, Some(claims.id)) {
            return join();
        }
        if self.journal.as_ref().is_some_and(Journal::is_stalled) {
            return Err(Refusal::CannotRecord.into());
        }
        // The mutex is held neither over the write nor over `join`, which runs the game's code.
        let (held, line) =
            hold(&self.spent).reserve(now.as_secs(), &claims, &Use::of(applicant, lock))?;
        let joined = match self.journal.as_ref().is_none_or(|journal| journal.write(Some(line))) {
            true => join(),
            false => Err(Refusal::CannotRecord.into()),
        };
        match joined {
            Ok(()) => lock.remember(applicant, Some(claims.id)),
            Err(_) => self.write_later([hold(&self.spent).release(now.as_secs(), held)]),
        }
        joined
    }

    /// Takes note that the room has left its lobby, which binds its tokens to it for good.
    pub(crate) fn note_started(&self, now: SystemTime, lock: &mut RoomLock) {
        if lock.start() {
            self.write_later(hold(&self.spent).bind(since_1970(now).as_secs(), lock.id()));
        }
    }

    /// Says what the relay asks for. One that is not open shows its rooms to nobody.
    pub(crate) fn describe(&self, info: &mut RelayInfo) {
        info.needs_token = self.policy.requires_token;
        info.needs_password = self.policy.password.is_some() && !info.needs_token;
        if info.needs_token || info.needs_password {
            (info.rooms, info.unlisted_rooms) = (Vec::new(), 0);
        }
    }

    /// Everything but whether a token is spent or expired. Returns its claims, if there is one.
    fn check(
        &self,
        now: Duration,
        from: PeerAddress,
        applicant: &Applicant,
        lock: &mut RoomLock,
    ) -> Result<Option<Claims>, Refusal> {
        match applicant.token() {
            Some(token) => self.check_token(now, applicant, token).map(Some),
            None if self.policy.requires_token => Err(Refusal::NoToken),
            None => self.check_password(now, from, applicant, lock).map(|()| None),
        }
    }

    /// Nobody can guess a signature, so a bad token counts against no address.
    fn check_token(
        &self,
        now: Duration,
        applicant: &Applicant,
        text: &str,
    ) -> Result<Claims, Refusal> {
        let token: Token = text.parse().map_err(Refusal::NotAToken)?;
        let claims = token.claims().clone();
        let lifetime = Duration::from_secs(claims.expires_at).saturating_sub(now);
        if claims.fingerprint != *self.fingerprint.as_bytes() {
            Err(Refusal::OtherRelay { named: claims.fingerprint.into(), ours: self.fingerprint })
        } else if !self.policy.token_keys.contains(&token.signer()) {
            Err(Refusal::UnknownSigner(token.signer()))
        } else if claims.name != *applicant.name() {
            Err(Refusal::OtherName(claims.name))
        } else if claims.room != *applicant.room() {
            Err(Refusal::OtherRoom(claims.room))
        } else if lifetime > MAX_TOKEN_LIFETIME + MAX_CLOCK_SKEW {
            Err(Refusal::LastsTooLong)
        } else {
            Ok(claims)
        }
    }

    fn check_password(
        &self,
        now: Duration,
        from: PeerAddress,
        applicant: &Applicant,
        lock: &mut RoomLock,
    ) -> Result<(), Refusal> {
        let room = || self.policy.password.is_none().then(|| applicant.room().clone());
        let (expected, shown) = match (self.password_for(applicant, lock), applicant.password()) {
            // It meant to have a private room, and someone else has made an open one.
            (None, Some(_)) if applicant.may_create() && !applicant.is_returning() => {
                return Err(Refusal::RoomIsOpen(applicant.room().clone()));
            }
            (None, _) => return Ok(()),
            (Some(_), None) => return Err(Refusal::NoPassword(room())),
            (Some(expected), Some(shown)) => (expected, shown),
        };
        // A throttled address is refused the right password too, or it could go on guessing.
        // Whoever sets the password, or has given it before, has nothing to guess.
        let mut throttle = hold(&self.throttle);
        if !lock.has_admitted(applicant, None) {
            throttle.check(now, from).map_err(Refusal::Throttled)?;
        }
        if shown == expected {
            return Ok(());
        }
        throttle.count_wrong_guess(now, from);
        lock.forget_password_of(applicant);
        Err(Refusal::WrongPassword(room()))
    }

    fn password_for(&self, applicant: &Applicant, lock: &RoomLock) -> Option<PasswordProof> {
        let proof =
            |password: &Password| password.proof(*self.fingerprint.as_bytes(), applicant.room());
        lock.password().or_else(|| self.policy.password.as_ref().map(proof))
    }

    fn write_later(&self, lines: impl IntoIterator<Item = Line>) {
        if let Some(journal) = &self.journal {
            lines.into_iter().for_each(|line| journal.write_later(line));
        }
    }

    /// Rises within a run and from one run to the next.
    fn next_lock_id(&self, now: Duration) -> u64 {
        let mut last = hold(&self.last_lock_id);
        *last = (*last + 1).max(now.as_micros() as u64);
        *last
    }
}

fn since_1970(now: SystemTime) -> Duration {
    now.duration_since(UNIX_EPOCH).unwrap_or_default()
}

/// One room's panic must not shut the gate on the others.
fn hold<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
