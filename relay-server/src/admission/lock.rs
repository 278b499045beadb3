//! What the gate knows of one room.

use retick::ecs::State;
use retick_protocol::Applicant;
use retick_protocol::admission::PasswordProof;

use super::Unreadable;

const FORMAT_VERSION: u8 = 1;
/// How many players a lock remembers, and how many spectators. They are counted apart, so that
/// spectators who come and go push out no player.
pub(super) const MAX_REMEMBERED_ENTRANTS: usize = 256;

/// A room's password, and who has come in by a password or a token. Keep it with the room.
pub(crate) struct RoomLock {
    saved: Saved,
    changed: bool,
}

#[derive(State, Clone)]
struct Saved {
    /// Tells this room from others of its name.
    id: u64,
    password: Option<PasswordProof>,
    has_started: bool,
    /// Oldest first.
    entrants: Vec<Entrant>,
}

#[derive(State, Clone)]
struct Entrant {
    key: [u8; 32],
    /// Without one, it gave the password.
    token: Option<[u8; 16]>,
    spectates: bool,
}

impl Entrant {
    fn is(&self, applicant: &Applicant, token: Option<[u8; 16]>) -> bool {
        self.key == applicant.key().to_bytes() && self.token == token
    }
}

impl RoomLock {
    pub(super) fn new(id: u64, password: Option<PasswordProof>) -> Self {
        let saved = Saved { id, password, has_started: false, entrants: Vec::new() };
        Self { saved, changed: true }
    }

    /// Whether the room has a password of its own.
    pub(crate) fn needs_password(&self) -> bool {
        self.saved.password.is_some()
    }

    /// Whether it is new, or has changed since the last call.
    pub(crate) fn take_changed(&mut self) -> bool {
        std::mem::take(&mut self.changed)
    }

    /// These bytes open the room, so they belong in an owner-only file.
    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        [vec![FORMAT_VERSION], self.saved.to_bytes()].concat()
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Result<Self, Unreadable> {
        let body = bytes.strip_prefix(&[FORMAT_VERSION]).ok_or(Unreadable)?;
        Ok(Self { saved: Saved::from_bytes(body).map_err(|_| Unreadable)?, changed: false })
    }

    pub(super) fn id(&self) -> u64 {
        self.saved.id
    }

    pub(super) fn password(&self) -> Option<PasswordProof> {
        self.saved.password
    }

    pub(super) fn has_started(&self) -> bool {
        self.saved.has_started
    }

    /// Returns whether that is news.
    pub(super) fn start(&mut self) -> bool {
        let is_news = !std::mem::replace(&mut self.saved.has_started, true);
        self.changed |= is_news;
        is_news
    }

    /// Whether the applicant's key has come in by this token, or with `None` by the password.
    pub(super) fn has_admitted(&self, applicant: &Applicant, token: Option<[u8; 16]>) -> bool {
        self.saved.entrants.iter().any(|entrant| entrant.is(applicant, token))
    }

    pub(super) fn remember(&mut self, applicant: &Applicant, token: Option<[u8; 16]>) {
        if self.has_admitted(applicant, token) {
            return;
        }
        let (entrants, spectates) = (&mut self.saved.entrants, applicant.spectates());
        let is_alike = |entrant: &Entrant| entrant.spectates == spectates;
        if entrants.iter().filter(|entrant| is_alike(entrant)).count() >= MAX_REMEMBERED_ENTRANTS
            && let Some(oldest) = entrants.iter().position(is_alike)
        {
            entrants.remove(oldest);
        }
        entrants.push(Entrant { key: applicant.key().to_bytes(), token, spectates });
        self.changed = true;
    }

    /// After a wrong guess, the applicant is a stranger again.
    pub(super) fn forget_password_of(&mut self, applicant: &Applicant) {
        self.changed |= self.has_admitted(applicant, None);
        self.saved.entrants.retain(|entrant| !entrant.is(applicant, None));
    }
}
