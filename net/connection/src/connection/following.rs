//! From the predictor's events and status to the connection's.

use std::fmt;
use std::time::Duration;

use retick::Game;
use retick::desync::Report;
use retick_protocol::limits::MAX_QUEUED_EVENTS;
use retick_protocol::{ClientEvent, Mode, SnapshotCause, Status as LinkStatus};

use super::Connection;
use crate::{Error, Status};

impl<G: Game> Connection<G> {
    pub(super) fn follow_predictor(&mut self, now: Duration) {
        let current_match = self.predictor.match_id().map(|current| current.id);
        if self.played_match.is_some() && self.played_match != current_match {
            return self.end(Status::Failed(Error::MatchGone));
        }
        while let Some(event) = self.predictor.poll_event() {
            log(&event);
            match &event {
                ClientEvent::Admitted { .. } => self.outage = None,
                ClientEvent::Started => self.played_match = current_match,
                ClientEvent::Desync(_) => self.desynced_at = Some(now),
                ClientEvent::SnapshotLoaded { tick, cause: SnapshotCause::Healed, .. } => {
                    let millis = (now - self.desynced_at.take().unwrap_or(now)).as_millis();
                    tracing::info!("healed in {millis} ms, from the relay's tick {}", tick.0);
                }
                ClientEvent::SnapshotLoaded {
                    tick, cause: SnapshotCause::MovedToStream, ..
                } => {
                    (self.expects_stream, self.desynced_at) = (true, None);
                    tracing::warn!(
                        "moved to streaming at tick {}: this client keeps desyncing",
                        tick.0
                    );
                }
                ClientEvent::Report(report) => {
                    self.reports.add(Report::clone(report), &self.name, &self.waker);
                }
                _ => {}
            }
            if self.events.len() == MAX_QUEUED_EVENTS {
                self.events.pop_front();
            }
            self.events.push_back(event);
        }
        self.stats = self.predictor.stats();
        if self.stats.mode == Mode::Stream && !std::mem::replace(&mut self.expects_stream, true) {
            tracing::info!("streamed without asking, as in a stream-only room");
        }
        match self.predictor.status().clone() {
            LinkStatus::Waiting { present, seats, .. } => {
                self.status = Status::Waiting { present, seats };
            }
            LinkStatus::Playing => self.status = Status::Playing,
            LinkStatus::Finished(checkpoint) => self.end(Status::Finished(checkpoint)),
            LinkStatus::Closed(reason) => self.link_ended(now, reason),
            _ => {}
        }
    }
}

fn log<O: fmt::Display>(event: &ClientEvent<O>) {
    match event {
        ClientEvent::Admitted { seat: Some(seat), .. } => tracing::info!("joined in {seat}"),
        ClientEvent::Admitted { seat: None, .. } => tracing::info!("joined as a spectator"),
        ClientEvent::SnapshotLoaded { tick, cause, .. } => {
            tracing::debug!("loaded a snapshot of tick {} ({cause:?})", tick.0);
        }
        ClientEvent::Started => tracing::info!("the match is running"),
        ClientEvent::Desync(desync) => tracing::warn!("{desync}"),
        ClientEvent::RoundEnded { round, tick, outcome, .. } => {
            tracing::info!("round {round} ended at tick {}: {outcome}", tick.0);
        }
        _ => {}
    }
}
