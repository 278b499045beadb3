use retick::replay::RecorderOptions;
use retick::{MAX_SEATS, Tick};

use crate::MatchId;
use crate::close::one_line;
use crate::limits::{DEFAULT_MAX_SPECTATORS, MAX_LABEL_BYTES};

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
        }
    }

    /// Makes the room the next epoch of an earlier match. Clients that were in that match drop
    /// what they had, count no desync, and report the timeline as resumed.
    pub fn next_epoch_of(mut self, earlier: MatchId) -> Self {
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
}
