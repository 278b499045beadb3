//! Setting up new rooms, and those of a relay that was killed.

use std::sync::Arc;
use std::time::Duration;

use retick::Game;
use retick::replay::RecorderOptions;
use retick_protocol::{Applicant, CloseReason, Room, RoomOptions};

use super::hosted::HostedRoom;
use super::shared::Shared;
use super::{Clock, contain, random};
use crate::admission::RoomLock;
use crate::storage::{SavedMatch, Storage};
use crate::{RelayOptions, metrics};

pub(super) struct Founder<G> {
    shared: Arc<Shared>,
    game: Arc<G>,
    options: RelayOptions,
    storage: Option<Storage>,
}

impl<G: Game> Founder<G> {
    pub(super) fn new(
        shared: Arc<Shared>,
        game: Arc<G>,
        options: RelayOptions,
        storage: Option<Storage>,
    ) -> Self {
        Self { shared, game, options, storage }
    }

    pub(super) fn create(
        &self,
        now: Duration,
        creator: &Applicant,
        lock: RoomLock,
    ) -> Result<HostedRoom<G>, CloseReason> {
        let (name, options) = (creator.room().clone(), self.room_options()?);
        let create = || Room::new(self.game.clone(), creator, options);
        let room = contain(&self.shared, now, &name, create)??;
        self.shared.log.opened(now, &name, &room);
        let files = self.storage.as_ref().map(|storage| storage.for_room(name.clone()));
        Ok(HostedRoom::new(self.shared.clone(), name, room, lock, files))
    }

    pub(super) fn saved_matches(&self) -> impl Iterator<Item = SavedMatch> + use<G> {
        let storage = self.storage.as_ref().filter(|_| self.options.records);
        storage.map(Storage::saved_matches).into_iter().flatten()
    }

    /// A match that cannot be resumed is set aside, so that no later start trips over it again.
    pub(super) fn resume(&self, clock: Clock, saved: SavedMatch) -> Option<HostedRoom<G>> {
        match self.rebuild(clock(), &saved) {
            Ok((room, lock)) => {
                let name = saved.room.clone();
                self.shared.log.resumed(&name, &room);
                self.shared.metrics.resumed_matches.inc();
                Some(HostedRoom::new(self.shared.clone(), name, room, lock, Some(saved.resume())))
            }
            Err(why) => {
                saved.set_aside(&why);
                None
            }
        }
    }

    fn rebuild(
        &self,
        now: Duration,
        saved: &SavedMatch,
    ) -> Result<(Room<G>, RoomLock), Box<dyn std::error::Error>> {
        let (lock, options) = (RoomLock::from_bytes(&saved.admission)?, self.room_options()?);
        let resume = || Room::resume(self.game.clone(), now, &saved.state, &saved.replay, options);
        Ok((contain(&self.shared, now, &saved.room, resume)??, lock))
    }

    fn room_options(&self) -> Result<RoomOptions, CloseReason> {
        let limits = &self.options.limits;
        let options = RoomOptions::new(random()?)
            .max_seats(self.options.max_players)
            .max_spectators(limits.spectators)
            .max_inputs_per_second(limits.inputs_per_second)
            .max_snapshots_per_minute(limits.snapshots_per_minute)
            .seat_reservation(limits.seat_reservation)
            .idle_limit(limits.idle_limit)
            .min_spectator_delay(limits.min_spectator_delay)
            .stream_only(self.options.is_stream_only)
            .stream_bytes_per_second(limits.stream_bytes_per_second as u32)
            .max_view_delay(limits.view_delay)
            .stream_after_desyncs(self.options.stream_after_desyncs)
            .stopwatch(metrics::thread_time);
        let records = self.options.records && self.storage.is_some();
        Ok(if records { options.record(RecorderOptions::default()) } else { options })
    }
}
