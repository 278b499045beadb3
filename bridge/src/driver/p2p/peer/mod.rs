//! A match between peers.

mod attendant;
mod roll;

use std::collections::VecDeque;
use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use bevy_ggrs::ggrs::{self, InputStatus, PlayerHandle};
use retick::Game;
use retick::ecs::Touched;
use retick_connection::ClientStats;
use retick_p2p::{Error, Network, Participant, PeerOptions, Status, WireInput};

use self::attendant::Attendant;
use self::roll::Roll;
use super::notice_of;
use super::plugin::{GgrsSession, Lender};
use super::progress::{Overstep, PluginWatch};
use crate::{ConnectionState, Driver, Frame, Notice, SessionError, SessionStatus};

/// Plays or watches peer to peer. The app needs the [`PeerPlugin`](crate::PeerPlugin).
///
/// Ticks run in Bevy's frames, so the slowest peer sets the pace. A thread keeps the links alive
/// between frames. Whatever goes wrong arrives as a [`SessionError`].
pub struct PeerDriver<G: Game> {
    /// `None` if it could not start.
    attendant: Option<Attendant<G>>,
    touched: Touched,
    overstep: Overstep,
    plugin: PluginWatch,
    roll: Roll,
    status: SessionStatus,
    notices: VecDeque<Notice<G>>,
}

impl<G: Game> PeerDriver<G> {
    /// Begins at once to meet the others on `network`. `options` says who plays here, if anyone.
    pub fn join(game: G, network: impl Network, options: PeerOptions<G>) -> Self {
        let participant = Participant::new(Arc::new(game), network, options);
        let mut driver = Self {
            attendant: None,
            touched: Touched::default(),
            overstep: Overstep::default(),
            plugin: PluginWatch::default(),
            roll: Roll::default(),
            status: ConnectionState::Connecting.into(),
            notices: VecDeque::new(),
        };
        match participant.and_then(Attendant::start) {
            Ok(attendant) => driver.attendant = Some(attendant),
            Err(error) => {
                driver.status = SessionStatus::new(ConnectionState::Failed, &error);
                driver.notices.push_back(Notice::Error(error.into()));
            }
        }
        driver
    }

    /// The agreement, the simulation, the reports and the rest, unless the options were refused.
    /// The network waits until this is dropped.
    pub fn participant(&self) -> Option<impl Deref<Target = Participant<G>>> {
        self.attendant.as_ref().map(Attendant::lock)
    }

    fn with<T: Default>(&self, act: impl FnOnce(&mut Participant<G>) -> T) -> T {
        self.attendant.as_ref().map(|it| act(&mut it.lock().post().participant)).unwrap_or_default()
    }
}

impl<G: Game> Driver<G> for PeerDriver<G> {
    fn submit(&mut self, player: usize, input: G::Input) {
        self.with(|participant| participant.submit_for(player, input));
    }

    fn frame(&mut self, elapsed: Duration, show: &mut dyn FnMut(Frame<'_, G>)) {
        let Some(attendant) = &self.attendant else { return };
        let mut guard = attendant.lock();
        let post = guard.post();
        if self.plugin.is_missing() {
            post.participant
                .fail(Error::Usage("a PeerDriver needs the PeerPlugin in the app".to_owned()));
        }
        post.note_frame();
        post.tend();

        let participant = &mut post.participant;
        self.touched.clear();
        participant.drain_touched(&mut self.touched);
        if let Some((simulation, terms)) = participant.simulation().zip(participant.terms()) {
            let frame = Frame::new(simulation, &self.touched)
                .confirmed(participant.confirmed_tick())
                .overstep(self.overstep.after(elapsed, simulation))
                .seats(terms.local().seats.iter().copied());
            show(frame.backlog(&post.backlog));
        }
        post.backlog.clear();

        while let Some(event) = participant.poll_event() {
            self.roll.note(&event);
            self.notices.extend(notice_of(event));
        }
        self.notices.extend(self.roll.news(participant).map(Box::new).map(Notice::Lobby));
        let state = match participant.status() {
            Status::Meeting { .. } | Status::Synchronizing => ConnectionState::Waiting,
            Status::Playing => ConnectionState::Playing,
            Status::Failed(error) => {
                if self.status.state != ConnectionState::Failed {
                    self.notices.push_back(Notice::Error(SessionError::Peer(error.clone())));
                }
                ConnectionState::Failed
            }
            status if status.is_over() => ConnectionState::Ended,
            _ => self.status.state,
        };
        self.status = SessionStatus::new(state, participant.status());
    }

    fn poll_notice(&mut self) -> Option<Notice<G>> {
        self.notices.pop_front()
    }

    fn status(&self) -> SessionStatus {
        SessionStatus { is_peer_to_peer: true, ..self.status.clone() }
    }

    fn stats(&self) -> Option<ClientStats> {
        Some(self.participant()?.stats().into())
    }

    fn leave(&mut self) {
        self.with(Participant::leave);
    }
}

impl<G: Game> Lender<G> for PeerDriver<G> {
    fn lend(&mut self) -> Option<(GgrsSession<G>, u32)> {
        self.plugin.note_plugin();
        let mut guard = self.attendant.as_ref()?.lock();
        Some((guard.post().session.take()?, guard.game().tick_rate()))
    }

    fn take_back(&mut self, session: GgrsSession<G>) {
        if let Some(attendant) = &self.attendant {
            attendant.lock().post().session = Some(session);
        }
    }

    fn input(&mut self, handle: PlayerHandle) -> WireInput<G::Input> {
        self.with(|participant| participant.local_input(handle))
    }

    fn checksum(&self) -> u128 {
        self.with(|participant| participant.checksum())
    }

    fn load(&mut self, frame: ggrs::Frame) {
        self.with(|participant| participant.load(frame));
    }

    fn advance(&mut self, inputs: &[(WireInput<G::Input>, InputStatus)]) {
        self.with(|participant| participant.advance(inputs));
    }
}
