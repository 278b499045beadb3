use std::time::Duration;

use retick::replay::RecorderOptions;
use retick::stream::ViewDelay;
use retick::{MAX_SEATS, Tick};

use crate::MatchId;
use crate::close::one_line;
use crate::limits::{
    DEFAULT_IDLE_LIMIT, DEFAULT_MAX_INPUTS_PER_SECOND, DEFAULT_MAX_SNAPSHOTS_PER_MINUTE,
    DEFAULT_MAX_SPECTATORS, DEFAULT_MAX_VIEW_DELAY, DEFAULT_STREAM_AFTER_DESYNCS,
    DEFAULT_STREAM_BYTES_PER_SECOND, MAX_LABEL_BYTES, MAX_SPECTATOR_DELAY,
    MIN_STREAM_BYTES_PER_TICK, SEAT_RESERVATION,
};
use crate::wire::Wishes;

/// What the relay, rather than the room's creator, decides about a [`Room`](crate::Room).
#[derive(Clone, Debug)]
#[must_use]
pub struct RoomOptions {
    pub(super) match_id: MatchId,
    pub(super) seed: u64,
    pub(super) start_tick: Tick,
    pub(super) max_seats: u8,
    pub(super) max_spectators: usize,
    pub(super) label: String,
    pub(super) recording: Option<RecorderOptions>,
    pub(super) max_inputs_per_second: u32,
    pub(super) max_snapshots_per_minute: u32,
    pub(super) seat_reservation: Duration,
    pub(super) idle_limit: Duration,
    min_spectator_delay: Duration,
    pub(super) is_stream_only: bool,
    stream_bytes_per_second: u32,
    max_view_delay: Duration,
    pub(super) stream_after_desyncs: Option<u32>,
    pub(super) stopwatch: fn() -> Duration,
}

impl RoomOptions {
    /// `entropy` must be fresh for each room. It gives the match its id, and its seed if the
    /// creator chose none.
    pub fn new(entropy: [u8; 16]) -> Self {
        let entropy = u128::from_le_bytes(entropy);
        Self {
            match_id: MatchId { id: entropy as u64, epoch: 0 },
            seed: (entropy >> 64) as u64,
            start_tick: Tick::ZERO,
            max_seats: MAX_SEATS,
            max_spectators: DEFAULT_MAX_SPECTATORS,
            label: String::new(),
            recording: None,
            max_inputs_per_second: DEFAULT_MAX_INPUTS_PER_SECOND,
            max_snapshots_per_minute: DEFAULT_MAX_SNAPSHOTS_PER_MINUTE,
            seat_reservation: SEAT_RESERVATION,
            idle_limit: DEFAULT_IDLE_LIMIT,
            min_spectator_delay: Duration::ZERO,
            is_stream_only: false,
            stream_bytes_per_second: DEFAULT_STREAM_BYTES_PER_SECOND,
            max_view_delay: DEFAULT_MAX_VIEW_DELAY,
            stream_after_desyncs: Some(DEFAULT_STREAM_AFTER_DESYNCS),
            stopwatch: || Duration::ZERO,
        }
    }

    /// Makes the room the next epoch of an earlier match. Clients that were in that match drop
    /// what they had, count no desync, and report the timeline as resumed.
    #[cfg(test)]
    pub(crate) fn next_epoch_of(mut self, earlier: MatchId) -> Self {
        self.match_id = MatchId { id: earlier.id, epoch: earlier.epoch.wrapping_add(1) };
        self
    }

    /// The tick of the set-up. The default is 0.
    pub fn start_tick(mut self, tick: Tick) -> Self {
        self.start_tick = tick;
        self
    }

    /// The most seats that a creator may ask for, whatever the game allows.
    pub fn max_seats(mut self, seats: u8) -> Self {
        self.max_seats = seats;
        self
    }

    /// What the [`Roster`](crate::Roster) calls the relay's machine. The default is empty.
    pub fn label(mut self, label: &str) -> Self {
        self.label = one_line(label, MAX_LABEL_BYTES);
        self
    }

    /// Records the match from its start. Take the bytes with
    /// [`Room::poll_replay`](crate::Room::poll_replay). By default nothing is recorded.
    pub fn record(mut self, options: RecorderOptions) -> Self {
        self.recording = Some(options);
        self
    }

    /// How many may watch.
    pub fn max_spectators(mut self, spectators: usize) -> Self {
        self.max_spectators = spectators;
        self
    }

    /// How many datagrams and messages one client may send, before it is closed with
    /// [`TooFast`](crate::CloseKind::TooFast). What an honest client sends is always allowed: two
    /// packets for each tick and 40 more, and ten seconds' worth at once after a stall.
    pub fn max_inputs_per_second(mut self, packets: u32) -> Self {
        self.max_inputs_per_second = packets;
        self
    }

    /// How many snapshots one connection may ask for, before it is closed with
    /// [`TooFast`](crate::CloseKind::TooFast). A client that keeps desyncing asks for up to 15.
    pub fn max_snapshots_per_minute(mut self, requests: u32) -> Self {
        self.max_snapshots_per_minute = requests;
        self
    }

    /// How long a seat is kept for a player whose connection failed, or after the match is resumed.
    pub fn seat_reservation(mut self, time: Duration) -> Self {
        self.seat_reservation = time;
        self
    }

    /// How long the room waits for its match or for a rematch, or shows its creator a match with
    /// no players, before it closes everyone with [`Idle`](crate::CloseKind::Idle).
    pub fn idle_limit(mut self, time: Duration) -> Self {
        self.idle_limit = time;
        self
    }

    /// Keeps spectators at least this far behind the match, whatever the creator wishes, up to
    /// [`MAX_SPECTATOR_DELAY`]. A room with a delay steps a second world.
    pub fn min_spectator_delay(mut self, delay: Duration) -> Self {
        self.min_spectator_delay = delay;
        self
    }

    /// Whether the room is [stream-only](crate::RoomRequest::stream_only) even if neither its
    /// creator nor the game says so.
    pub fn stream_only(mut self, is_stream_only: bool) -> Self {
        self.is_stream_only = is_stream_only;
        self
    }

    /// The budget of each streamed client, the protocol's headers included. The default is
    /// [`DEFAULT_STREAM_BYTES_PER_SECOND`], and the least is
    /// [`MIN_STREAM_BYTES_PER_TICK`] for each tick.
    pub fn stream_bytes_per_second(mut self, bytes: u32) -> Self {
        self.stream_bytes_per_second = bytes;
        self
    }

    /// The longest [view delay](retick::Input::view_delay) that an input is confirmed with. A longer
    /// one is cut to this. The default is [`DEFAULT_MAX_VIEW_DELAY`].
    pub fn max_view_delay(mut self, delay: Duration) -> Self {
        self.max_view_delay = delay;
        self
    }

    /// After how many desyncs within [`DESYNC_MEMORY`](crate::limits::DESYNC_MEMORY) a simulating
    /// client is moved to streaming, if the game can be streamed. `None` is never. The default is
    /// [`DEFAULT_STREAM_AFTER_DESYNCS`].
    pub fn stream_after_desyncs(mut self, desyncs: Option<u32>) -> Self {
        self.stream_after_desyncs = desyncs;
        self
    }

    /// A clock by which to measure [`RoomStats::step_time`](crate::RoomStats::step_time) and
    /// [`view_time`](crate::RoomStats::view_time). Nothing else depends on it. The default one
    /// stands still.
    pub fn stopwatch(mut self, stopwatch: fn() -> Duration) -> Self {
        self.stopwatch = stopwatch;
        self
    }

    pub(super) fn stream_budget(&self, tick_rate: u32) -> u32 {
        self.stream_bytes_per_second.max(MIN_STREAM_BYTES_PER_TICK * tick_rate)
    }

    pub(super) fn view_delay_cap(&self, tick_rate: u32) -> ViewDelay {
        let sixteenths = self.max_view_delay.saturating_mul(16 * tick_rate).as_secs();
        ViewDelay::from_sixteenths(sixteenths.try_into().unwrap_or(u16::MAX))
    }

    pub(super) fn delay(&self, wishes: &Wishes) -> Duration {
        let wished = Duration::from_millis(wishes.spectator_delay_ms.into());
        wished.max(self.min_spectator_delay).min(MAX_SPECTATOR_DELAY)
    }

    pub(super) fn delay_ticks(&self, wishes: &Wishes, tick_rate: u32) -> u64 {
        (self.delay(wishes) * tick_rate).as_millis().div_ceil(1000) as u64
    }
}
