//! What a driver has to say besides its picture, as Bevy's state, resources and messages.

use bevy::prelude::*;
use retick::{Game, Seat};
use retick_connection::ClientStats;

use crate::{
    ConfirmedTick, ConnectionState, DesyncReported, Driver, MatchLobby, NetworkStats, Notice,
    Rewound, RoundEnded, SessionError, SessionStatus, Timeline, TimelineReset, ViewChanged,
};

pub(crate) fn register<G: Game>(app: &mut App) {
    app.init_state::<ConnectionState>()
        .init_resource::<SessionStatus>()
        .init_resource::<NetworkStats>()
        .init_resource::<MatchLobby<G>>()
        .add_message::<SessionError>()
        .add_message::<RoundEnded<G>>()
        .add_message::<TimelineReset>()
        .add_message::<Rewound>()
        .add_message::<ViewChanged>()
        .add_message::<DesyncReported>();
}

/// Removes what was published about a session that is gone.
pub(crate) fn retract<G: Game>(world: &mut World) {
    world.remove_resource::<Timeline>();
    world.remove_resource::<ConfirmedTick>();
    world.resource_mut::<NetworkStats>().set_if_neq(default());
    world.resource_mut::<MatchLobby<G>>().lobby = None;
    world.insert_resource(SessionStatus::default());
    world.resource_mut::<NextState<ConnectionState>>().set(ConnectionState::Idle);
}

pub(crate) struct Bulletin<G: Game> {
    status: SessionStatus,
    stats: Option<ClientStats>,
    notices: Vec<Notice<G>>,
}

impl<G: Game> Bulletin<G> {
    pub(crate) fn of(driver: &mut dyn Driver<G>) -> Self {
        let notices = std::iter::from_fn(|| driver.poll_notice()).collect();
        Self { status: driver.status(), stats: driver.stats(), notices }
    }

    pub(crate) fn is_over(&self) -> bool {
        self.status.state.is_over()
    }

    /// `seats` is `None` if the driver showed nothing.
    pub(crate) fn publish(self, world: &mut World, seats: Option<Vec<Seat>>) {
        let Self { mut status, stats, notices } = self;
        status.seats = seats.unwrap_or_else(|| world.resource::<SessionStatus>().seats.clone());
        let stats = stats.unwrap_or_else(|| without_network(world, &status));
        world.resource_mut::<NetworkStats>().set_if_neq(NetworkStats(stats));
        if status.state != world.resource::<SessionStatus>().state {
            world.resource_mut::<NextState<ConnectionState>>().set(status.state);
        }
        world.resource_mut::<SessionStatus>().set_if_neq(status);
        notices.into_iter().for_each(|notice| announce(world, notice));
    }
}

fn without_network(world: &World, status: &SessionStatus) -> ClientStats {
    let mut stats = ClientStats::default();
    stats.seat = status.seats.first().copied();
    if let Some(confirmed) = world.get_resource::<ConfirmedTick>() {
        (stats.last_tick, stats.crc) = (confirmed.tick, confirmed.crc);
    }
    stats
}

fn announce<G: Game>(world: &mut World, notice: Notice<G>) {
    match notice {
        Notice::Error(error) => {
            // A new game does not read the message yet.
            warn!("{error}");
            world.write_message(error);
        }
        Notice::RoundEnded { round, tick, outcome } => {
            world.write_message(RoundEnded::<G> { round, tick, outcome });
        }
        Notice::Rewound { from, to } => _ = world.write_message(Rewound { from, to }),
        Notice::Desync(report) => _ = world.write_message(DesyncReported(*report)),
        Notice::Lobby(lobby) => world.resource_mut::<MatchLobby<G>>().lobby = Some(*lobby),
    }
}
