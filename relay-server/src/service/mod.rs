//! The relay's work, as passes over its listeners, handshakes and rooms.
//!
//! The [`Reception`] has one thread, for all that can be slow: handshakes, signatures and setting
//! up rooms. It hands each link to a [`Worker`], whose thread does little but tick its rooms.
//! Time is passed in, so tests run all of this in virtual time.

mod bell;
mod census;
mod company;
mod directory;
mod door;
mod founder;
mod guest;
mod handle;
mod hosted;
mod log;
mod mailbox;
mod meter;
mod pace;
mod parting;
mod pulse;
mod reception;
mod shared;
mod tally;
#[cfg(test)]
pub(crate) mod tests;
mod threads;
mod throttle;
mod worker;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Waker;
use std::time::Duration;

use retick::{Game, Identity};
use retick_protocol::{CloseKind, CloseReason, Name};
use retick_transport::Listener;

use self::founder::Founder;
pub use self::handle::{RelayHandle, RelayStatus};
use self::mailbox::Mailbox;
use self::reception::Reception;
use self::shared::Shared;
pub(crate) use self::threads::Threads;
pub(crate) use self::throttle::Throttle;
use self::worker::Worker;
use crate::RelayOptions;
use crate::admission::Gate;
use crate::ports::Counters;
use crate::storage::Storage;

/// The time since the relay started. It is read anew for each room, as the ones before took time.
type Clock<'a> = &'a dyn Fn() -> Duration;

/// What a service is made from.
pub(crate) struct Parts<G> {
    pub(crate) game: Arc<G>,
    pub(crate) identity: Identity,
    pub(crate) options: RelayOptions,
    pub(crate) listeners: Vec<Box<dyn Listener>>,
    pub(crate) counters: Counters,
    pub(crate) gate: Gate,
    pub(crate) storage: Option<Storage>,
}

/// Each waker is woken whenever its part has something to do in another pass.
fn assemble<G: Game>(
    parts: Parts<G>,
    reception: Waker,
    workers: Vec<Waker>,
) -> (Reception<G>, Vec<Worker<G>>) {
    let Parts { game, identity, options, listeners, counters, gate, storage } = parts;
    let notices = Arc::new(Mailbox::new(reception.clone()));
    let (limits, disk) = (options.limits.clone(), storage.as_ref().map(Storage::meter));
    let shared =
        Shared::new(limits, identity.tick_rate(), gate, (counters, disk), (reception, workers));
    let shared = Arc::new(shared);
    let worker = |pulse: &Arc<_>| Worker::new(shared.clone(), Arc::clone(pulse), notices.clone());
    let workers: Vec<_> = shared.workers.iter().map(worker).collect();
    let mailboxes = workers.iter().map(Worker::mailbox).collect();
    let founder = Founder::new(shared.clone(), game, options, storage);
    (Reception::new(shared, identity, listeners, founder, mailboxes, notices), workers)
}

/// Turns a panic into a reason. Its text stays in the log, since it may reveal hidden state.
fn contain<T>(
    shared: &Shared,
    now: Duration,
    room: &Name,
    work: impl FnOnce() -> T,
) -> Result<T, CloseReason> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        shared.log.panicked(now, room, text);
        shared.metrics.panics.inc();
        CloseReason::with_detail(CloseKind::Internal, "the game crashed in this room on the relay")
    })
}

fn random<const BYTES: usize>() -> Result<[u8; BYTES], CloseReason> {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).map_err(|error| {
        let detail = format!("the relay's system gives no random numbers: {error}");
        CloseReason::with_detail(CloseKind::Internal, detail)
    })?;
    Ok(bytes)
}

/// No lock is held over the game's code, so what it guards is whole even after a panic.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
