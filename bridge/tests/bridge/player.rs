//! An app that shows [`Hops`] with the same view code under every driver.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use retick::{Seat, Setup, Tick};
use retick_bridge::*;

use crate::hops::{Hopper, Hops, Pad, Sound};

pub(crate) const TICK: Duration = Duration::from_millis(20);
const PATIENCE: Duration = Duration::from_secs(90);

/// What a user's systems saw.
#[derive(Resource, Default)]
pub(crate) struct Log {
    pub(crate) sounds: Vec<Sound>,
    pub(crate) errors: Vec<SessionError>,
    pub(crate) rounds: Vec<(u32, Seat)>,
    pub(crate) resets: Vec<Tick>,
    pub(crate) rewinds: Vec<Rewound>,
    pub(crate) states: Vec<ConnectionState>,
    /// With the seats that pressed jump in it.
    pub(crate) confirmed: Vec<(ConfirmedTick, Vec<Seat>)>,
}

fn note_messages(
    mut log: ResMut<Log>,
    mut sounds: MessageReader<GameEvent<Hops>>,
    mut errors: MessageReader<SessionError>,
    mut rounds: MessageReader<RoundEnded<Hops>>,
    mut resets: MessageReader<TimelineReset>,
    mut rewinds: MessageReader<Rewound>,
    mut states: MessageReader<StateTransitionEvent<ConnectionState>>,
) {
    log.sounds.extend(sounds.read().map(|it| it.event));
    log.errors.extend(errors.read().cloned());
    log.rounds.extend(rounds.read().map(|it| (it.round, it.outcome)));
    log.resets.extend(resets.read().map(|it| it.tick));
    log.rewinds.extend(rewinds.read().copied());
    log.states.extend(states.read().filter(|it| it.exited.is_some()).filter_map(|it| it.entered));
}

fn note_tick(mut log: ResMut<Log>, tick: Res<ConfirmedTick>, step: Res<ConfirmedStep<Hops>>) {
    let jumpers = step.inputs.occupied().filter(|(_, pad)| pad.jump).map(|(seat, _)| seat);
    log.confirmed.push((*tick, jumpers.collect()));
}

fn dress(hoppers: Query<Entity, Added<Sim<Hopper>>>, mut commands: Commands) {
    for hopper in &hoppers {
        commands.entity(hopper).with_child(Name::new("model"));
    }
}

pub(crate) fn offline(seats: u8, jumps_to_win: u32) -> LocalDriver<Hops> {
    LocalDriver::start(Hops, Setup::new(seats, 7, jumps_to_win)).unwrap()
}

pub(crate) fn wait_for(what: &str, mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !condition() {
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(4));
    }
}

#[derive(Deref, DerefMut)]
pub(crate) struct Player(App);

impl Player {
    pub(crate) fn new() -> Self {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, BridgePlugin::<Hops>::default()))
            .mirror::<Hopper>()
            .init_resource::<Log>()
            .add_systems(Update, (note_messages, dress))
            .add_systems(ConfirmedUpdate, note_tick);
        Self(app)
    }

    pub(crate) fn of(driver: impl Driver<Hops>) -> Self {
        let mut player = Self::new();
        player.enter(driver);
        player
    }

    pub(crate) fn enter(&mut self, driver: impl Driver<Hops>) {
        self.insert_resource(Session::new(driver));
        self.frame(Duration::ZERO);
    }

    pub(crate) fn quit(&mut self) {
        self.world_mut().remove_resource::<Session<Hops>>();
        self.update();
    }

    pub(crate) fn frame(&mut self, elapsed: Duration) {
        self.insert_resource(TimeUpdateStrategy::ManualDuration(elapsed));
        self.update();
    }

    /// Runs frames until `condition` holds.
    pub(crate) fn until(&mut self, what: &str, mut condition: impl FnMut(&mut Self) -> bool) {
        wait_for(what, || {
            self.frame(TICK);
            condition(self)
        });
    }

    pub(crate) fn reach(&mut self, state: ConnectionState) {
        self.until(&state.to_string(), |it| {
            let status = it.status();
            assert!(status.state == state || !status.state.is_over(), "{}", status.text);
            *it.world().resource::<State<ConnectionState>>() == state
        });
    }

    /// Runs frames until this many ticks after the predicted one are confirmed.
    pub(crate) fn settle(&mut self, ticks: u64) {
        let goal = self.tick() + ticks;
        self.until("ticks to be confirmed", |it| it.confirmed().tick >= goal);
    }

    pub(crate) fn submit(&mut self, player: usize, pad: Pad) {
        self.world_mut().resource_mut::<LocalInput<Hops>>().submit_for(player, pad);
    }

    pub(crate) fn session(&mut self) -> &mut Session<Hops> {
        self.world_mut().resource_mut::<Session<Hops>>().into_inner()
    }

    pub(crate) fn driver<D: Driver<Hops>>(&mut self) -> &mut D {
        self.session().driver_mut().unwrap()
    }

    pub(crate) fn lobby(&mut self) -> &mut MatchLobby<Hops> {
        self.world_mut().resource_mut::<MatchLobby<Hops>>().into_inner()
    }

    pub(crate) fn log(&self) -> &Log {
        self.world().resource()
    }

    pub(crate) fn status(&self) -> &SessionStatus {
        self.world().resource()
    }

    pub(crate) fn stats(&self) -> &NetworkStats {
        self.world().resource()
    }

    pub(crate) fn confirmed(&self) -> ConfirmedTick {
        *self.world().resource()
    }

    pub(crate) fn tick(&self) -> Tick {
        self.world().resource::<Timeline>().tick
    }

    /// One value of each mirrored hopper, in the order of the seats.
    pub(crate) fn each<T>(&mut self, value: impl Fn(&Hopper) -> T) -> Vec<T> {
        let mut query = self.world_mut().query_filtered::<&Sim<Hopper>, Without<Vanished>>();
        let mut hoppers: Vec<&Hopper> = query.iter(self.world()).map(|it| &**it).collect();
        hoppers.sort_by_key(|hopper| hopper.seat);
        hoppers.into_iter().map(value).collect()
    }

    pub(crate) fn jumps(&mut self) -> Vec<u32> {
        self.each(|hopper| hopper.jumps)
    }
}
