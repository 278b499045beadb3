//! What the connection's thread does for the app between frames.

use std::collections::VecDeque;
use std::time::Duration;

use bevy::platform::time::Instant;
use retick::{Game, Input, Tick};
use retick_connection::{ClientEvent, Connection, SnapshotCause};

use crate::{Backlog, Notice};

/// After this long without a frame, the players' hands count as off the controls.
const MAX_HOLD_WITHOUT_FRAME: Duration = Duration::from_secs(1);
/// Of each kind. Past this the oldest are forgotten.
const MAX_WAITING_NOTICES: usize = 1024;

pub(super) struct Watch<G: Game> {
    /// `None` until admitted.
    pub(super) backlog: Option<Backlog<G>>,
    pub(super) reset: Option<Tick>,
    pub(super) lobby_changed: bool,
    /// Apart, so that they never crowd out a result.
    pub(super) rewinds: VecDeque<Notice<G>>,
    pub(super) results: VecDeque<Notice<G>>,
    /// `None` before the first frame, and once the controls have been released.
    pub(super) last_frame: Option<Instant>,
}

impl<G: Game> Watch<G> {
    pub(super) fn new() -> Self {
        Self {
            backlog: None,
            reset: None,
            lobby_changed: false,
            rewinds: VecDeque::new(),
            results: VecDeque::new(),
            last_frame: None,
        }
    }

    pub(super) fn after_poll(&mut self, connection: &mut Connection<G>) {
        while let Some(event) = connection.poll_event() {
            self.note(event);
        }
        if let (Some(backlog), Some(simulation), Some(confirmed)) =
            (&mut self.backlog, connection.simulation(), connection.confirmed_tick())
        {
            backlog.collect(simulation, confirmed);
        }
        if self.last_frame.take_if(|at| at.elapsed() > MAX_HOLD_WITHOUT_FRAME).is_some() {
            for player in 0..connection.seats().len() {
                connection.submit_for(player, G::Input::neutral());
            }
        }
    }

    /// Whether a snapshot has put `confirmed` behind ticks of this timeline that were confirmed
    /// already. The relay has those ticks, so it passes; and a new timeline has a new backlog.
    pub(super) fn is_catching_up(&self, confirmed: Option<Tick>) -> bool {
        self.backlog.as_ref().zip(confirmed).is_some_and(|(backlog, tick)| tick < backlog.through())
    }

    fn note(&mut self, event: ClientEvent<G::Outcome>) {
        match event {
            ClientEvent::SnapshotLoaded { tick, cause, .. } => self.note_snapshot(tick, cause),
            ClientEvent::LobbyChanged => self.lobby_changed = true,
            ClientEvent::Rewound { from, to, .. } => {
                queue(&mut self.rewinds, Notice::Rewound { from, to });
            }
            ClientEvent::RoundEnded { round, tick, outcome, .. } => {
                queue(&mut self.results, Notice::RoundEnded { round, tick, outcome });
            }
            _ => {}
        }
    }

    fn note_snapshot(&mut self, tick: Tick, cause: SnapshotCause) {
        let is_new_timeline = matches!(cause, SnapshotCause::Joined | SnapshotCause::Resumed);
        match &mut self.backlog {
            Some(backlog) if !is_new_timeline => backlog.skip_to(tick),
            backlog => self.reset = backlog.replace(Backlog::after(tick)).map(|_| tick),
        }
    }
}

fn queue<G: Game>(notices: &mut VecDeque<Notice<G>>, notice: Notice<G>) {
    if notices.len() == MAX_WAITING_NOTICES {
        notices.pop_front();
    }
    notices.push_back(notice);
}
