//! Making a link, and making another when it is lost.

use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use retick::Game;
use retick_protocol::{ClientEvent, CloseKind, CloseReason};
use retick_transport::{Connecting, Link};

use super::Connection;
use crate::bandwidth::Bandwidth;
use crate::retry::{self, Outage};
use crate::{Error, Status, wire};

pub(super) enum Stage {
    Pausing {
        until: Duration,
    },
    Dialling(Connecting),
    Linked(Box<dyn Link>),
    /// The link, if there was one, may still be saying goodbye.
    Over(Option<Box<dyn Link>>),
}

impl<G: Game> Connection<G> {
    /// Does what is due: connects, receives, corrects, runs ticks, checks CRCs and sends. `now` is
    /// the time since any origin, and must not go backwards.
    pub fn poll(&mut self, now: Duration) {
        let gap = now.saturating_sub(std::mem::replace(&mut self.last_poll, now));
        if let Some(outage) = &mut self.outage {
            outage.excuse(gap);
        }
        if matches!(self.stage, Stage::Pausing { until } if until <= now) {
            self.stage = Stage::Dialling(self.connector.connect());
        }
        if let Stage::Dialling(attempt) = &mut self.stage {
            match attempt.poll(&self.waker) {
                Poll::Pending => {}
                Poll::Ready(Ok(mut link)) => {
                    link.set_waker(self.waker.clone());
                    self.predictor.handle_connected(now, *link.relay_fingerprint().as_bytes());
                    self.bandwidth = Bandwidth::new(now, link.stats());
                    self.transport = Some(link.transport());
                    self.stage = Stage::Linked(link);
                }
                Poll::Ready(Err(error)) => {
                    let is_transient = error.is_transient();
                    self.attempt_failed(now, error.into(), is_transient);
                }
            }
        }
        if let Stage::Linked(link) = &mut self.stage {
            if wire::receive(now, &mut **link, &mut self.predictor) {
                self.waker.wake_by_ref();
            }
            self.predictor.seats().clone_into(&mut self.seats);
            self.predictor.poll(now, |simulation, seat| {
                let player = self.seats.iter().position(|&own| own == seat);
                self.controls[player.expect("only local seats are asked")].next(simulation, seat)
            });
            wire::send(&mut **link, &mut self.predictor);
            self.bandwidth.update(now, || link.stats());
            self.follow_predictor(now);
        }
        self.reports.poll(false);
        let mut hooks = std::mem::take(&mut self.poll_hooks);
        hooks.iter_mut().for_each(|hook| hook(self));
        self.poll_hooks = hooks;
    }

    /// When to [`poll`](Self::poll) next, at the latest. It may already have passed. With `None`,
    /// wait for the waker.
    pub fn next_deadline(&self) -> Option<Duration> {
        match self.stage {
            Stage::Pausing { until } => Some(until),
            Stage::Linked(_) => self.predictor.next_deadline(),
            Stage::Dialling(_) | Stage::Over(_) => None,
        }
    }

    pub(super) fn link_ended(&mut self, now: Duration, reason: CloseReason) {
        if self.outage.is_some() || self.predictor.match_id().is_none() {
            if self.played_match.is_some() && reason.kind() == CloseKind::NoSuchRoom {
                return self.end(Status::Failed(Error::MatchGone));
            }
            let may_pass = retry::may_pass(&reason);
            return self.attempt_failed(now, Error::Refused(reason), may_pass);
        }
        let is_accident = retry::is_accident(&reason);
        let mut outage = Outage::new(now, reason.clone(), self.reconnect_window);
        match outage.next_attempt(now).filter(|_| is_accident) {
            Some(until) => {
                self.status = Status::Reconnecting { cause: reason };
                tracing::warn!("{}", self.status);
                (self.stage, self.outage) = (Stage::Pausing { until }, Some(outage));
            }
            None => self.end(Status::Failed(Error::Closed(reason))),
        }
    }

    fn attempt_failed(&mut self, now: Duration, error: Error, is_transient: bool) {
        let Some(outage) = &mut self.outage else { return self.end(Status::Failed(error)) };
        tracing::debug!("an attempt to reconnect failed: {error}");
        match outage.next_attempt(now).filter(|_| is_transient) {
            Some(until) => self.stage = Stage::Pausing { until },
            None => {
                let lost = Error::Lost { cause: outage.cause.clone(), last: Arc::new(error) };
                self.end(Status::Failed(lost));
            }
        }
    }

    pub(crate) fn end(&mut self, status: Status) {
        if self.status.is_over() {
            return;
        }
        self.status = status;
        if let Stage::Linked(mut link) = std::mem::replace(&mut self.stage, Stage::Over(None)) {
            self.predictor.leave();
            wire::send(&mut *link, &mut self.predictor);
            self.stage = Stage::Over(Some(link));
        }
        // Leaving ends an open diagnosis, with what this side knows.
        while let Some(event) = self.predictor.poll_event() {
            if let ClientEvent::Report(report) = event {
                self.reports.add(*report, &self.name, &self.waker);
            }
        }
        self.reports.poll(true);
    }
}
