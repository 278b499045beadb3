//! The simulation's place in the schedules of an app that already uses bevy_ggrs.

use std::time::Duration;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_ggrs::ggrs::{Config, InputStatus, PlayerHandle, SessionState};
use bevy_ggrs::{
    ChecksumPart, ConfirmedFrameCount, GgrsSchedule, LoadWorld, LoadWorldSystems, PlayerInputs,
    ReadInputs, RollbackFrameCount, RollbackFrameRate, RunGgrsSystems, SaveWorld, SaveWorldSystems,
    Session as GgrsSession, SyncTestMismatch,
};
use retick::{Game, Seat};
use retick_p2p::Error;

use super::GgrsDriver;
use crate::driver::p2p::first_mismatched_frame;
use crate::driver::p2p::plugin::next_frame;
use crate::{BridgeSystems, ConnectionState, Session, SessionStatus};

/// Runs a [`GgrsDriver`] of game `G` under the app's own `GgrsPlugin<C>`, which must run in
/// `PreUpdate`, as it does by default. The simulation's CRC becomes a part of ggrs's checksum.
pub struct GgrsBridgePlugin<G: Game, C: Config> {
    convert: fn(&C::Input) -> G::Input,
}

/// The simulation's tick, in `GgrsSchedule`. Order a system that reads the
/// [simulation](GgrsDriver::simulation) before or after it.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StepSimulation;

impl<G: Game, C: Config> GgrsBridgePlugin<G, C> {
    /// `convert` gives the simulation its share of a player's ggrs input.
    pub fn new(convert: fn(&C::Input) -> G::Input) -> Self {
        Self { convert }
    }
}

impl<G: Game, C: Config> Plugin for GgrsBridgePlugin<G, C> {
    fn build(&self, app: &mut App) {
        let convert = self.convert;
        let seats = move |inputs: Res<PlayerInputs<C>>| {
            let seat = |(input, status): &(C::Input, InputStatus)| {
                (*status != InputStatus::Disconnected).then(|| convert(input))
            };
            inputs.iter().map(seat).collect::<Vec<_>>()
        };
        app.world_mut().spawn((Name::new("simulation's CRC"), Crc, ChecksumPart::default()));
        app.configure_sets(PreUpdate, RunGgrsSystems.before(BridgeSystems::Mirror))
            .add_systems(PreUpdate, follow::<G, C>.before(RunGgrsSystems))
            .add_systems(ReadInputs, confirm::<G>)
            .add_systems(SaveWorld, save::<G>.in_set(SaveWorldSystems::Checksum))
            .add_systems(LoadWorld, load::<G>.in_set(LoadWorldSystems::Data))
            .add_systems(GgrsSchedule, seats.pipe(advance::<G, C>).in_set(StepSimulation))
            .add_observer(note_mismatch::<G>);
    }
}

#[derive(Component)]
struct Crc;

#[derive(SystemParam)]
struct Follower<'w, G: Game>(Option<ResMut<'w, Session<G>>>);

impl<G: Game> Follower<'_, G> {
    fn get(&mut self) -> Option<&mut GgrsDriver<G>> {
        self.0.as_deref_mut()?.driver_mut()
    }
}

/// What a ggrs session of any kind says of itself.
struct Standing {
    players: usize,
    state: SessionState,
    local: Vec<PlayerHandle>,
    ping_ms: Option<u128>,
}

impl Standing {
    fn of<C: Config>(session: &GgrsSession<C>) -> Self {
        match session {
            GgrsSession::SyncTest(it) => Self {
                players: it.num_players(),
                state: SessionState::Running,
                local: (0..it.num_players()).collect(),
                ping_ms: None,
            },
            GgrsSession::P2P(it) => Self {
                players: it.num_players(),
                state: it.current_state(),
                local: it.local_player_handles(),
                ping_ms: (it.remote_player_handles().into_iter())
                    .filter_map(|handle| Some(it.network_stats(handle).ok()?.ping))
                    .max(),
            },
            GgrsSession::Spectator(it) => Self {
                players: it.num_players(),
                state: it.current_state(),
                local: Vec::new(),
                ping_ms: it.network_stats().ok().map(|stats| stats.ping),
            },
        }
    }
}

fn follow<G: Game, C: Config>(
    mut follower: Follower<G>,
    session: Option<Res<GgrsSession<C>>>,
    rate: Option<Res<RollbackFrameRate>>,
    mut count: ResMut<RollbackFrameCount>,
    mut confirmed: ResMut<ConfirmedFrameCount>,
) {
    let Some(driver) = follower.get() else { return };
    driver.plugin.note_plugin();
    let Some(session) = session else {
        if driver.status.state != ConnectionState::Connecting {
            driver.end(SessionStatus::new(ConnectionState::Ended, "the ggrs session is gone"));
        }
        return;
    };
    if count.set_if_neq(RollbackFrameCount(next_frame(&session))) {
        // The last match's figure would have bevy_ggrs discard the new one's snapshots.
        confirmed.0 = -1;
    }
    let Standing { players, state, mut local, ping_ms } = Standing::of(&session);
    let (simulation, rate) = (driver.simulation(), rate.map(|rate| *rate).unwrap_or_default());
    let must_be_equal = [
        ("the frame", count.0 as usize, driver.ggrs_frame() as usize),
        ("the number of players", players, simulation.seats().into()),
        ("the frame rate", rate.0, simulation.identity().tick_rate() as usize),
    ];
    if let Some((what, theirs, ours)) = must_be_equal.into_iter().find(|it| it.1 != it.2) {
        let text = format!("{what} is {theirs} in bevy_ggrs, and {ours} in the simulation");
        return driver.fail(Error::Usage(text));
    }
    local.sort_unstable();
    let seats = local.into_iter().map(|handle| Seat::new(handle as u8)).collect();
    let status = match (&*session, state) {
        (GgrsSession::SyncTest(_), _) => return driver.note_sync_test(seats),
        (_, SessionState::Running) => ConnectionState::Playing.into(),
        _ => SessionStatus::new(ConnectionState::Waiting, "synchronizing"),
    };
    driver.note(SessionStatus { is_peer_to_peer: true, ..status }, seats);
    driver.stats.rtt = ping_ms.map_or(driver.stats.rtt, |ms| Duration::from_millis(ms as u64));
}

/// `ReadInputs` runs between two of ggrs's lists of requests, so no rollback is under way.
fn confirm<G: Game>(mut follower: Follower<G>) {
    if let Some(driver) = follower.get() {
        driver.confirm(driver.confirmable);
    }
}

fn save<G: Game>(mut follower: Follower<G>, mut part: Single<&mut ChecksumPart, With<Crc>>) {
    // bevy_ggrs's own parts are 64 bits wide, so up there none of them can cancel this one.
    part.0 = follower.get().map_or(0, |driver| driver.checksum() << 64);
}

fn load<G: Game>(mut follower: Follower<G>, frame: Res<RollbackFrameCount>) {
    if let Some(driver) = follower.get() {
        driver.load(frame.0);
    }
}

fn advance<G: Game, C: Config>(
    In(seats): In<Vec<Option<G::Input>>>,
    mut follower: Follower<G>,
    session: Option<Res<GgrsSession<C>>>,
) {
    let Some(driver) = follower.get() else { return };
    driver.advance(seats);
    let frame = driver.ggrs_frame();
    match session.as_deref() {
        // This figure is ahead of the ticks that are still to be run again.
        Some(GgrsSession::P2P(it)) => driver.confirmable = frame.min(it.confirmed_frame() + 1),
        Some(GgrsSession::SyncTest(it)) => driver.confirm(frame - it.check_distance() as i32),
        Some(GgrsSession::Spectator(_)) => driver.confirm(frame),
        None => {}
    }
}

fn note_mismatch<G: Game>(mismatch: On<SyncTestMismatch>, mut follower: Follower<G>) {
    if let Some(driver) = follower.get() {
        driver.mismatch(first_mismatched_frame(&mismatch));
    }
}
