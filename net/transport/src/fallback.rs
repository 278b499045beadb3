//! Trying several transports, each with a head start over the next.

use std::future::poll_fn;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::task::{Poll, Waker};
use std::thread;
use std::time::{Duration, Instant};

use crate::connector::{CONNECT_TIMEOUT, MAX_CONNECT_TIMEOUT};
use crate::{ConnectError, Connecting, Connector, Link, Transport};

/// Long enough that a preferred transport which works, if slowly, is not passed over.
const MAX_HEAD_START: Duration = Duration::from_secs(2);

/// Tries connectors in order, and takes the first link that is made.
///
/// The next one starts as soon as the last has got no answer or is not available here, and otherwise
/// joins it after 2 seconds at most. They share 4.5 seconds, through [`Connector::connect_within`].
/// A wrong key or a refusal is final, once the connectors before that one have failed too. The
/// connector that last made a link is tried first the next time, also by clones.
#[derive(Clone, Debug)]
pub struct Fallback {
    choices: Vec<(Transport, Arc<dyn Connector>)>,
    last_worked: Arc<AtomicUsize>,
}

impl Fallback {
    /// Starts with the first choice. `transport` names it in errors.
    pub fn new(transport: Transport, connector: impl Connector + 'static) -> Self {
        Self { choices: vec![(transport, Arc::new(connector))], last_worked: Arc::default() }
    }

    /// Adds the next choice.
    #[must_use]
    pub fn or(mut self, transport: Transport, connector: impl Connector + 'static) -> Self {
        self.choices.push((transport, Arc::new(connector)));
        Self { last_worked: Arc::default(), ..self }
    }
}

impl Connector for Fallback {
    fn connect(&self) -> Connecting {
        self.connect_within(CONNECT_TIMEOUT)
    }

    fn connect_within(&self, timeout: Duration) -> Connecting {
        let first = self.last_worked.load(Ordering::Relaxed);
        if self.choices.len() == 1 {
            return self.choices[first].1.connect_within(timeout);
        }
        let mut race = Race {
            fallback: self.clone(),
            untried: (0..self.choices.len())
                .rev()
                .filter(|&it| it != first)
                .chain([first])
                .collect(),
            attempts: Vec::new(),
            deadline: Instant::now() + timeout.min(MAX_CONNECT_TIMEOUT),
            head_start: MAX_HEAD_START.min(timeout / self.choices.len() as u32),
            next_start: Instant::now(),
            alarm: None,
        };
        race.start_next();
        Connecting::new(poll_fn(move |context| race.poll(context.waker())))
    }
}

struct Race {
    fallback: Fallback,
    /// Places among the choices, the next one last.
    untried: Vec<usize>,
    /// In the order of their start.
    attempts: Vec<(usize, Result<Connecting, ConnectError>)>,
    deadline: Instant,
    head_start: Duration,
    next_start: Instant,
    alarm: Option<Alarm>,
}

impl Race {
    fn start_next(&mut self) {
        let (Some(place), now) = (self.untried.pop(), Instant::now()) else { return };
        let left = self.deadline.saturating_duration_since(now).max(self.head_start);
        self.attempts.push((place, Ok(self.fallback.choices[place].1.connect_within(left))));
        (self.next_start, self.alarm) = (now + self.head_start, None);
    }

    fn poll(&mut self, waker: &Waker) -> Poll<Result<Box<dyn Link>, ConnectError>> {
        loop {
            for (place, attempt) in &mut self.attempts {
                match attempt.as_mut().map(|connecting| connecting.poll(waker)) {
                    Ok(Poll::Ready(Ok(link))) => {
                        self.fallback.last_worked.store(*place, Ordering::Relaxed);
                        return Poll::Ready(Ok(link));
                    }
                    Ok(Poll::Ready(Err(error))) => *attempt = Err(error),
                    Ok(Poll::Pending) | Err(_) => {}
                }
            }
            let answered = (self.attempts.iter())
                .position(|(_, attempt)| attempt.as_ref().is_err_and(|it| !is_unanswered(it)));
            if let Some(answered) = answered {
                self.untried.clear();
                self.attempts.truncate(answered + 1);
            }
            let is_waiting = self.attempts.iter().any(|(_, attempt)| attempt.is_ok());
            match (self.untried.is_empty(), is_waiting) {
                (true, false) => return Poll::Ready(Err(self.failure())),
                (true, true) => return Poll::Pending,
                (false, true) if Instant::now() < self.next_start => {
                    if !self.alarm.as_ref().is_some_and(|alarm| alarm.waker.will_wake(waker)) {
                        self.alarm = Some(Alarm::at(self.next_start, waker));
                    }
                    return Poll::Pending;
                }
                (false, _) => self.start_next(),
            }
        }
    }

    fn failure(&mut self) -> ConnectError {
        let mut attempts = Vec::new();
        for (place, attempt) in self.attempts.drain(..) {
            match attempt.expect_err("all have ended") {
                error if is_unanswered(&error) => {
                    attempts.push((self.fallback.choices[place].0, error))
                }
                answer => return answer,
            }
        }
        ConnectError::NoTransport { attempts }
    }
}

/// Wakes a waker at a set time, unless it is dropped first.
struct Alarm {
    waker: Waker,
    _cancel_on_drop: mpsc::Sender<()>,
}

impl Alarm {
    fn at(due: Instant, waker: &Waker) -> Self {
        let ((cancel, cancelled), own) = (mpsc::channel(), waker.clone());
        // Without the thread, the next connector starts when the one before it gives up.
        let _ = thread::Builder::new().name("retick-fallback".to_owned()).spawn(move || {
            let wait = due.saturating_duration_since(Instant::now());
            if cancelled.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                own.wake();
            }
        });
        Self { waker: waker.clone(), _cancel_on_drop: cancel }
    }
}

fn is_unanswered(error: &ConnectError) -> bool {
    matches!(
        error,
        ConnectError::NoAnswer { .. }
            | ConnectError::Unreachable { .. }
            | ConnectError::Unavailable { .. }
            | ConnectError::Io { .. }
            | ConnectError::NoTransport { .. }
    )
}
