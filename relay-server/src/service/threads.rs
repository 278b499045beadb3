//! The service in real time.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use retick::Game;
use retick_transport::Parker;

use super::pulse::Pulse;
use super::{Clock, Parts, RelayHandle, assemble};

/// How often to look whether a thread that is to stop is stuck instead.
const STOP_POLL_INTERVAL: Duration = Duration::from_millis(100);

/// The reception's thread and the rooms' threads. Dropping it tells every client and ends them.
pub(crate) struct Threads {
    pub(crate) handle: RelayHandle,
    reception: Option<Running>,
    workers: Vec<Running>,
}

struct Running {
    thread: JoinHandle<Epilogue>,
    pulse: Arc<Pulse>,
    stop: Arc<AtomicBool>,
    /// Disconnects when the thread ends. In a mutex only so that a relay can be shared.
    ended: Mutex<Receiver<()>>,
}

/// What is left to do once every thread has stopped.
type Epilogue = Box<dyn FnOnce(Duration) + Send>;

struct EndOnDrop(Arc<Pulse>);

impl Drop for EndOnDrop {
    fn drop(&mut self) {
        self.0.end();
    }
}

impl Threads {
    pub(crate) fn start<G: Game>(parts: Parts<G>, count: usize) -> io::Result<Self> {
        let (door, parkers) = (Parker::new(), Vec::from_iter((0..count).map(|_| Parker::new())));
        let resumes = parts.options.resumes;
        let wakers = parkers.iter().map(Parker::waker).collect();
        let (mut reception, workers) = assemble(parts, door.waker(), wakers);
        let (shared, origin) = (reception.shared.clone(), Instant::now());
        let handle = RelayHandle { shared: shared.clone(), origin };
        let mut this = Self { handle, reception: None, workers: Vec::new() };
        for (index, (mut worker, parker)) in workers.into_iter().zip(parkers).enumerate() {
            let (name, pulse) = (format!("retick-rooms-{index}"), shared.workers[index].clone());
            this.workers.push(Running::spawn(name, pulse, move |stop| {
                repeat(stop, &parker, origin, |clock| worker.pass(clock));
                worker.shut_down(&|| origin.elapsed());
                Box::new(|_| ())
            })?);
        }
        if resumes {
            reception.resume(&|| origin.elapsed());
        }
        let name = "retick-relay".to_owned();
        this.reception = Some(Running::spawn(name, shared.door.clone(), move |stop| {
            repeat(stop, &door, origin, |clock| reception.pass(clock));
            Box::new(|now| reception.shut_down(now))
        })?);
        Ok(this)
    }
}

impl Drop for Threads {
    fn drop(&mut self) {
        // Nobody is let in while the rooms close, and the port outlasts their farewells.
        self.reception.iter().for_each(Running::ask_to_stop);
        let epilogue = self.reception.take().and_then(|running| running.join(&self.handle));
        self.workers.iter().for_each(Running::ask_to_stop);
        self.workers.drain(..).for_each(|running| drop(running.join(&self.handle)));
        epilogue.into_iter().for_each(|finish| finish(self.handle.origin.elapsed()));
    }
}

impl Running {
    fn spawn(
        name: String,
        pulse: Arc<Pulse>,
        work: impl FnOnce(&AtomicBool) -> Epilogue + Send + 'static,
    ) -> io::Result<Self> {
        let (stop, (alive, ended)) = (Arc::new(AtomicBool::new(false)), mpsc::channel());
        let (told_to_stop, guards) = (stop.clone(), (alive, EndOnDrop(pulse.clone())));
        let thread = thread::Builder::new().name(name).spawn(move || {
            let _guards = guards;
            work(&told_to_stop)
        })?;
        Ok(Self { thread, pulse, stop, ended: ended.into() })
    }

    fn ask_to_stop(&self) {
        self.stop.store(true, Ordering::Release);
        self.pulse.waker.wake_by_ref();
    }

    /// Leaves behind a thread that the game holds up, since nothing can end that.
    fn join(self, relay: &RelayHandle) -> Option<Epilogue> {
        let (ended, patience) = (super::lock(&self.ended), relay.shared.limits.stuck_after);
        while ended.recv_timeout(STOP_POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
            if !self.pulse.is_moving(relay.origin.elapsed(), patience) && !self.pulse.has_ended() {
                tracing::error!("stopping without a thread that the game holds up");
                return None;
            }
        }
        // The panic hook has already reported any panic.
        self.thread.join().ok()
    }
}

fn repeat(
    stop: &AtomicBool,
    parker: &Parker,
    origin: Instant,
    mut pass: impl FnMut(Clock) -> Option<Duration>,
) {
    while !stop.load(Ordering::Acquire) {
        match pass(&|| origin.elapsed()) {
            Some(deadline) => drop(parker.park_until(origin + deadline)),
            None => parker.park(),
        }
    }
}
