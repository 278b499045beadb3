//! A connection on its thread, as each frame sees it.

use std::collections::{BTreeMap, VecDeque};
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bevy::platform::time::Instant;
use retick::ecs::Touched;
use retick::{Game, Input};
use retick_connection::{ChoiceError, ClientStats, Connection, ConnectionThread, Status};
#[cfg(feature = "host")]
use retick_relay::Relay;

use super::watch::Watch;
use crate::{Backlog, Choice, ConnectionState, Frame, Notice, SessionError, SessionStatus};

pub(super) struct Running<G: Game> {
    connection: ConnectionThread<G>,
    /// Never held while waiting for the connection's lock.
    watch: Arc<Mutex<Watch<G>>>,
    touched: Touched,
    /// What each player was last seen holding.
    held: BTreeMap<usize, G::Input>,
    stats: ClientStats,
    reports_given: usize,
    has_failed: bool,
    join_addresses: Vec<SocketAddr>,
    /// Dropped after the connection, which says goodbye to it.
    #[cfg(feature = "host")]
    relay: Option<Relay>,
}

impl<G: Game> Running<G> {
    pub(super) fn start(connection: Connection<G>) -> Result<Self, SessionError> {
        let watch = Arc::new(Mutex::new(Watch::new()));
        let shared = watch.clone();
        let connection = connection.on_poll(move |it| lock(&shared).after_poll(it)).spawn()?;
        Ok(Self {
            connection,
            watch,
            touched: Touched::default(),
            held: BTreeMap::new(),
            stats: ClientStats::default(),
            reports_given: 0,
            has_failed: false,
            join_addresses: Vec::new(),
            #[cfg(feature = "host")]
            relay: None,
        })
    }

    #[cfg(feature = "host")]
    pub(super) fn hosting(self, relay: Relay) -> Self {
        Self { join_addresses: relay.join_addresses(), relay: Some(relay), ..self }
    }

    #[cfg(feature = "host")]
    pub(super) fn relay(&self) -> Option<&Relay> {
        self.relay.as_ref()
    }

    pub(super) fn connection(&self) -> &ConnectionThread<G> {
        &self.connection
    }

    pub(super) fn stats(&self) -> ClientStats {
        self.stats
    }

    pub(super) fn choose(&self, choice: Choice<G>) -> Result<(), ChoiceError> {
        match choice {
            Choice::Loadout { player, loadout } => {
                self.connection.set_loadout_for(player, &loadout)?;
            }
            Choice::Config(config) => self.connection.set_config(&config)?,
            Choice::Ready(is_ready) => self.connection.set_ready(is_ready),
            Choice::StartNow => self.connection.start_now(),
        }
        Ok(())
    }

    /// Call it once in each frame, even with no readings.
    pub(super) fn submit(&mut self, readings: Vec<(usize, G::Input)>) {
        let was_released = lock(&self.watch).last_frame.replace(Instant::now()).is_none();
        if was_released {
            // An app that submits only changes would not say again what is still held.
            let is_silent = |player: &usize| readings.iter().all(|(whose, _)| whose != player);
            for (player, held) in self.held.iter().filter(|(player, _)| is_silent(player)) {
                self.connection.submit_for(*player, held.clone());
            }
        }
        for (player, reading) in readings {
            self.held.insert(player, Input::repeat(&reading));
            self.connection.submit_for(player, reading);
        }
    }

    pub(super) fn frame(
        &mut self,
        show: &mut dyn FnMut(Frame<'_, G>),
        notices: &mut VecDeque<Notice<G>>,
    ) -> SessionStatus {
        let mut connection = self.connection.lock();
        let mut watch = lock(&self.watch);
        // The last picture stays until the ticks after a healing snapshot have been run again.
        if !watch.is_catching_up(connection.confirmed_tick()) {
            self.touched.clear();
            connection.drain_touched(&mut self.touched);
            let reset = watch.reset.take();
            if let (Some(simulation), Some(confirmed), Some(backlog)) =
                (connection.simulation(), connection.confirmed_tick(), &watch.backlog)
            {
                let frame = Frame::new(simulation, &self.touched).confirmed(confirmed).reset(reset);
                let frame = frame.overstep(connection.tick_fraction()).backlog(backlog);
                show(frame.seats(connection.seats().iter().copied()));
            }
            watch.backlog.iter_mut().for_each(Backlog::clear);
        }

        notices.append(&mut watch.rewinds);
        notices.append(&mut watch.results);
        if std::mem::take(&mut watch.lobby_changed) {
            notices.extend(connection.lobby().map(|lobby| Notice::Lobby(Box::new(lobby.clone()))));
        }
        let reports = &connection.reports()[self.reports_given..];
        notices.extend(reports.iter().map(|report| Notice::Desync(Box::new(report.clone()))));
        self.reports_given += reports.len();
        if let Status::Failed(error) = connection.status()
            && !std::mem::replace(&mut self.has_failed, true)
        {
            notices.push_back(Notice::Error(error.clone().into()));
        }
        self.stats = connection.stats();
        let status = SessionStatus::new(state_of(connection.status()), connection.status());
        SessionStatus { join_addresses: self.join_addresses.clone(), ..status }
    }
}

fn state_of(status: &Status) -> ConnectionState {
    match status {
        Status::Waiting { .. } => ConnectionState::Waiting,
        Status::Playing => ConnectionState::Playing,
        Status::Reconnecting { .. } => ConnectionState::Reconnecting,
        Status::Failed(_) => ConnectionState::Failed,
        status if status.is_over() => ConnectionState::Ended,
        _ => ConnectionState::Connecting,
    }
}

/// A panic of the game's code leaves the queues whole.
fn lock<G: Game>(watch: &Mutex<Watch<G>>) -> MutexGuard<'_, Watch<G>> {
    watch.lock().unwrap_or_else(PoisonError::into_inner)
}
