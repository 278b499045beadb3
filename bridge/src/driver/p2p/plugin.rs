//! bevy_ggrs's schedules, for the drivers that bring their own ggrs session.

use std::marker::PhantomData;

use bevy::ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_ggrs::ggrs::{self, InputStatus, PlayerHandle};
use bevy_ggrs::{
    Checksum, ChecksumPlugin, GgrsPlugin, GgrsSchedule, LoadWorld, LoadWorldSystems, LocalInputs,
    LocalPlayers, PlayerInputs, ReadInputs, Rollback, RollbackFrameCount, RollbackFrameRate,
    RunGgrsSystems, SaveWorld, SaveWorldSystems, SyncTestMismatch,
};
use retick::Game;
use retick_p2p::{GgrsConfig, WireInput};

use super::first_mismatched_frame;
use crate::{BridgeSystems, LocalInput, PeerDriver, Session, SyncTestDriver};

pub(super) type GgrsSession<G> = bevy_ggrs::Session<GgrsConfig<G>>;

/// A driver that lends its ggrs session to bevy_ggrs in each frame, and answers ggrs's requests.
/// Between frames the driver has the session, so none of it outlasts the match in the world.
pub(super) trait Lender<G: Game> {
    /// With the game's tick rate.
    fn lend(&mut self) -> Option<(GgrsSession<G>, u32)>;
    fn take_back(&mut self, session: GgrsSession<G>);
    fn input(&mut self, handle: PlayerHandle) -> WireInput<G::Input>;
    fn checksum(&self) -> u128;
    fn load(&mut self, frame: ggrs::Frame);
    fn advance(&mut self, inputs: &[(WireInput<G::Input>, InputStatus)]);
}

/// Runs a [`PeerDriver`] or a [`SyncTestDriver`] through bevy_ggrs. Add it after the
/// [`BridgePlugin`](crate::BridgePlugin). The other drivers work as before.
///
/// It adds bevy_ggrs's `GgrsPlugin`, and rolls back only the simulation. An app that has a
/// `GgrsPlugin` and rolled-back components of its own takes the
/// [`GgrsBridgePlugin`](crate::GgrsBridgePlugin) instead.
pub struct PeerPlugin<G>(PhantomData<fn() -> G>);

impl<G> Default for PeerPlugin<G> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<G: Game> Plugin for PeerPlugin<G> {
    fn build(&self, app: &mut App) {
        assert!(
            !app.is_plugin_added::<ChecksumPlugin>(),
            "an app with a GgrsPlugin of its own takes GgrsBridgePlugin in place of PeerPlugin"
        );
        let around_ggrs = (
            lend::<G>.after(BridgeSystems::Input).before(RunGgrsSystems),
            take_back::<G>.after(RunGgrsSystems).before(BridgeSystems::Mirror),
        );
        app.add_plugins(GgrsPlugin::<GgrsConfig<G>>::default())
            .init_resource::<Loan>()
            .add_systems(PreUpdate, around_ggrs)
            .add_systems(ReadInputs, read_inputs::<G>)
            .add_systems(SaveWorld, save::<G>.after(ChecksumPlugin::update))
            .add_systems(LoadWorld, load::<G>)
            .add_systems(GgrsSchedule, advance::<G>)
            .add_observer(note_mismatch::<G>)
            .add_observer(warn_of_rollback);
        skip_snapshots(app);
    }
}

/// The simulation's history stands in for bevy_ggrs's snapshots. Those would be empty, and it
/// panics if one is missing, as when a peer stalls at the start with no input delay.
fn skip_snapshots(app: &mut App) {
    use LoadWorldSystems::{Data, DataFlush, Entity, EntityFlush, EntityResurrect, Mapping};
    let saving = (SaveWorldSystems::Checksum, SaveWorldSystems::Snapshot);
    let loading = (EntityResurrect, Entity, EntityFlush, Data, DataFlush, Mapping);
    app.configure_sets(SaveWorld, saving.run_if(|| false))
        .configure_sets(LoadWorld, loading.run_if(|| false));
    // Each has one system left, and may run hundreds of times in a frame.
    for label in
        [ReadInputs.intern(), SaveWorld.intern(), LoadWorld.intern(), GgrsSchedule.intern()]
    {
        app.edit_schedule(label, |it| _ = it.set_executor(SingleThreadedExecutor::new()));
    }
}

fn warn_of_rollback(_: On<Add, Rollback>) {
    warn_once!("PeerPlugin rolls back no Bevy entity. For that, use GgrsBridgePlugin");
}

/// The id of the [`Session`] whose ggrs session is in the world. A system of the app may replace
/// the one while the other runs.
#[derive(Resource, Default)]
struct Loan(Option<u64>);

#[derive(SystemParam)]
struct Owner<'w, G: Game> {
    session: Option<ResMut<'w, Session<G>>>,
    loan: Res<'w, Loan>,
}

impl<G: Game> Owner<'_, G> {
    fn get(&mut self) -> Option<&mut dyn Lender<G>> {
        self.session.as_deref_mut().filter(|it| self.loan.0 == Some(it.id)).and_then(lender)
    }
}

fn lender<G: Game>(session: &mut Session<G>) -> Option<&mut dyn Lender<G>> {
    if session.driver::<PeerDriver<G>>().is_some() {
        Some(session.driver_mut::<PeerDriver<G>>()?)
    } else {
        Some(session.driver_mut::<SyncTestDriver<G>>()?)
    }
}

fn lend<G: Game>(world: &mut World) {
    world.resource_scope(|world, mut inputs: Mut<LocalInput<G>>| {
        let Some(mut session) = world.get_resource_mut::<Session<G>>() else { return };
        let Some((lent, tick_rate)) = lender(&mut session).and_then(Lender::lend) else { return };
        // The bridge would pass them on only after this frame's ticks.
        for (player, input) in inputs.take_all() {
            session.driver.submit(player, input);
        }
        let loan = Loan(Some(session.id));
        world.insert_resource(loan);
        world.insert_resource(RollbackFrameRate(tick_rate as usize));
        world.insert_resource(RollbackFrameCount(next_frame(&lent)));
        world.insert_resource(lent);
    });
}

fn take_back<G: Game>(world: &mut World) {
    let Some(id) = world.resource_mut::<Loan>().0.take() else { return };
    let lent = world.remove_resource::<GgrsSession<G>>();
    let session = world.get_resource_mut::<Session<G>>().filter(|session| session.id == id);
    if let Some((lender, lent)) = session.map(Mut::into_inner).and_then(lender).zip(lent) {
        lender.take_back(lent);
    }
}

/// The frame that `session` runs next. bevy_ggrs counts on from the last match, unless a tick
/// passes with no session.
pub(super) fn next_frame<C: ggrs::Config>(session: &bevy_ggrs::Session<C>) -> ggrs::Frame {
    match session {
        bevy_ggrs::Session::SyncTest(session) => session.current_frame(),
        bevy_ggrs::Session::P2P(session) => session.current_frame(),
        bevy_ggrs::Session::Spectator(session) => session.current_frame() + 1,
    }
}

fn read_inputs<G: Game>(mut owner: Owner<G>, players: Res<LocalPlayers>, mut commands: Commands) {
    let mut input = |handle| owner.get().map(|lender| lender.input(handle)).unwrap_or_default();
    let inputs = players.0.iter().map(|&handle| (handle, input(handle)));
    commands.insert_resource(LocalInputs::<GgrsConfig<G>>(inputs.collect()));
}

/// It replaces bevy_ggrs's checksum, so that a peer without Bevy has the same.
fn save<G: Game>(mut owner: Owner<G>, mut checksum: ResMut<Checksum>) {
    if let Some(lender) = owner.get() {
        checksum.0 = lender.checksum();
    }
}

fn load<G: Game>(mut owner: Owner<G>, frame: Res<RollbackFrameCount>) {
    if let Some(lender) = owner.get() {
        lender.load(frame.0);
    }
}

fn advance<G: Game>(mut owner: Owner<G>, inputs: Res<PlayerInputs<GgrsConfig<G>>>) {
    if let Some(lender) = owner.get() {
        lender.advance(&inputs);
    }
}

fn note_mismatch<G: Game>(mismatch: On<SyncTestMismatch>, session: Option<ResMut<Session<G>>>) {
    let session = session.map(ResMut::into_inner);
    if let Some(driver) = session.and_then(Session::driver_mut::<SyncTestDriver<G>>) {
        driver.mismatch(first_mismatched_frame(&mismatch));
    }
}
