//! A bevy_ggrs game of its own making, which has moved its running and jumping into a simulation.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use bevy::prelude::*;
use bevy_ggrs::ggrs::{self, DesyncDetection, GgrsEvent, PlayerType, SessionBuilder};
use bevy_ggrs::{
    GgrsConfig, GgrsPlugin, GgrsSchedule, LocalInputs, LocalPlayers, PlayerInputs, ReadInputs,
    Rollback, RollbackApp, RollbackFrameCount, RollbackFrameRate,
};
use retick::{Seat, Setup};
use retick_bridge::ConnectionState::{Ended, Failed, Playing};
use retick_bridge::{GgrsBridgePlugin, GgrsDriver, Session, SessionError, StepSimulation};

use super::all_until;
use crate::hops::{HAUNT, Hopper, Hops, Pad, Sound, stray_number};
use crate::player::{Player, TICK};

/// A player's input is a byte of buttons.
type MyConfig = GgrsConfig<u8, usize>;

const RUN: u8 = 1;
const JUMP: u8 = 2;
const COIN: u8 = 4;
const BREAK_OURS: u8 = 8;
const BREAK_THEIRS: u8 = 16;

/// The part of the game that is still Bevy's.
#[derive(Component, Clone, Copy, Debug, Default, Hash, PartialEq)]
struct Purse {
    coins: i32,
}

/// Buttons to hold in the next frame of ggrs, besides the scripted ones.
#[derive(Resource, Default)]
struct Extra(u8);

fn pad(buttons: &u8) -> Pad {
    let pad = Pad { run: i32::from(buttons & RUN != 0), jump: buttons & JUMP != 0, ..default() };
    if buttons & BREAK_OURS == 0 { pad } else { HAUNT }
}

/// A coin is worth as much as its player has run.
fn collect_coins(
    session: Res<Session<Hops>>,
    inputs: Res<PlayerInputs<MyConfig>>,
    mut purse: Single<&mut Purse>,
) {
    let Some(driver) = session.driver::<GgrsDriver<Hops>>() else { return };
    for (_, hopper) in driver.simulation().world().storage::<Hopper>().iter() {
        if inputs[hopper.seat.index()].0 & COIN != 0 {
            purse.coins += hopper.x;
        }
    }
}

fn break_the_purse(inputs: Res<PlayerInputs<MyConfig>>, mut purse: Single<&mut Purse>) {
    if inputs.iter().any(|(buttons, _)| buttons & BREAK_THEIRS != 0) {
        purse.coins += stray_number();
    }
}

/// For 60 frames, each player runs in two of three, and jumps for a coin in each tenth.
fn script(frame: i32) -> u8 {
    let buttons = (RUN * u8::from(frame % 3 != 0)) | ((JUMP | COIN) * u8::from(frame % 10 == 9));
    if frame < 60 { buttons } else { 0 }
}

fn read_buttons(
    (players, frame): (Res<LocalPlayers>, Res<RollbackFrameCount>),
    extra: Res<Extra>,
    mut commands: Commands,
) {
    let inputs = players.0.iter().map(|&handle| (handle, script(frame.0) | extra.0));
    commands.insert_resource(LocalInputs::<MyConfig>(inputs.collect()));
}

fn mixed_app() -> Player {
    let mut app = Player::new();
    app.add_plugins(GgrsPlugin::<MyConfig>::default())
        .insert_resource(RollbackFrameRate(50))
        .rollback_component_with_copy::<Purse>()
        .checksum_component_with_hash::<Purse>()
        .add_systems(ReadInputs, read_buttons)
        .add_plugins(GgrsBridgePlugin::<Hops, MyConfig>::new(pad))
        .add_systems(GgrsSchedule, collect_coins.after(StepSimulation));
    app.init_resource::<Extra>().add_systems(GgrsSchedule, break_the_purse.after(collect_coins));
    app.world_mut().spawn((Purse::default(), Rollback));
    app
}

fn begin(app: &mut App, ggrs_session: bevy_ggrs::Session<MyConfig>) {
    let driver = GgrsDriver::start(Hops, Setup::new(2, 7, 0)).unwrap();
    app.insert_resource(ggrs_session).insert_resource(Session::new(driver));
}

fn sync_test(players: usize) -> bevy_ggrs::Session<MyConfig> {
    let builder = SessionBuilder::new().with_num_players(players).unwrap().with_check_distance(3);
    bevy_ggrs::Session::SyncTest(builder.start_synctest_session().unwrap())
}

/// Each message with the polls that it has yet to wait for.
type Inbox = VecDeque<(u8, ggrs::Message)>;

/// One end of a link that holds each message back until it has been polled so many times.
struct Wire {
    other: usize,
    inboxes: Arc<Mutex<[Inbox; 2]>>,
}

impl ggrs::NonBlockingSocket<usize> for Wire {
    fn send_to(&mut self, message: &ggrs::Message, to: &usize) {
        self.inboxes.lock().unwrap()[*to].push_back((6, message.clone()));
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, ggrs::Message)> {
        let inbox = &mut self.inboxes.lock().unwrap()[1 - self.other];
        inbox.iter_mut().for_each(|(polls, _)| *polls -= 1);
        let due = inbox.iter().take_while(|(polls, _)| *polls == 0).count();
        inbox.drain(..due).map(|(_, message)| (self.other, message)).collect()
    }
}

fn two_peers() -> [Player; 2] {
    let inboxes = Arc::default();
    [0, 1].map(|own| {
        let wire = Wire { other: 1 - own, inboxes: Arc::clone(&inboxes) };
        let session = SessionBuilder::new()
            .with_input_delay(1)
            .with_disconnect_timeout(std::time::Duration::from_secs(60))
            .with_desync_detection_mode(DesyncDetection::On { interval: 5 })
            .add_player(PlayerType::Local, own)
            .and_then(|it| it.add_player(PlayerType::Remote(1 - own), 1 - own))
            .and_then(|it| it.start_p2p_session(wire));
        let mut app = mixed_app();
        begin(&mut app, bevy_ggrs::Session::P2P(session.unwrap()));
        app
    })
}

fn coins(app: &mut Player) -> i32 {
    app.world_mut().query::<&Purse>().single(app.world()).unwrap().coins
}

/// Takes the session's events, which are the app's to read.
fn has_found_desync(app: &mut Player) -> bool {
    let mut session = app.world_mut().resource_mut::<bevy_ggrs::Session<MyConfig>>();
    let bevy_ggrs::Session::P2P(session) = &mut *session else { unreachable!() };
    session.events().any(|event| matches!(event, GgrsEvent::DesyncDetected { .. }))
}

fn assert_script_was_played(app: &mut Player) {
    let run_by = |last| (0..=last).filter(|frame| script(*frame) & RUN != 0).count() as i32;
    assert_eq!(app.each(|it| (it.x, it.jumps)), [(40, 6); 2]);
    assert_eq!(coins(app), 2 * (9..60).step_by(10).map(run_by).sum::<i32>());
}

#[test]
fn between_peers_both_worlds_roll_back_together() {
    let mut apps = two_peers();
    all_until(&mut apps, "the script", |it| it.confirmed().tick.0 > 90);
    assert!(apps.iter().any(|app| app.stats().rollbacks > 10));
    let confirmed = apps[0].log().confirmed[..90].to_vec();
    for (app, seat) in apps.iter_mut().zip(Seat::all(2)) {
        assert_script_was_played(app);
        assert!(!has_found_desync(app));
        assert_eq!(app.log().confirmed[..90], confirmed);
        assert_eq!((app.status().state, &app.status().seats[..]), (Playing, &[seat][..]));
        assert_eq!(app.log().sounds.iter().filter(|it| **it == Sound::Jump(seat)).count(), 6);
    }
}

#[test]
fn a_fault_in_either_world_is_caught_between_peers_and_by_a_sync_test() {
    for fault in [BREAK_OURS, BREAK_THEIRS] {
        let mut apps = two_peers();
        all_until(&mut apps, "the script", |it| it.confirmed().tick.0 > 62);
        assert!(!apps.iter_mut().any(has_found_desync));
        // The script is over, so no coin carries our fault into their world.
        apps[0].insert_resource(Extra(fault));
        let [ada, bob] = &mut apps;
        bob.until("ggrs to notice", |bob| {
            ada.frame(TICK);
            has_found_desync(bob)
        });

        let mut app = mixed_app();
        begin(&mut app, sync_test(2));
        app.until("the script", |it| it.confirmed().tick.0 > 62);
        app.insert_resource(Extra(fault));
        app.reach(Failed);
        assert!(matches!(app.log().errors[..], [SessionError::NotDeterministic { .. }]));
    }
}

#[test]
fn a_second_match_starts_from_frame_0_and_a_session_that_does_not_fit_is_refused() {
    let mut app = mixed_app();
    for _ in 0..2 {
        *app.world_mut().query::<&mut Purse>().single_mut(app.world_mut()).unwrap() = default();
        begin(&mut app, sync_test(2));
        app.until("the script", |it| it.confirmed().tick.0 > 62);
        assert_script_was_played(&mut app);
    }
    let running = app.world_mut().remove_resource::<bevy_ggrs::Session<MyConfig>>().unwrap();
    app.reach(Ended);
    assert!(app.log().errors.is_empty());

    for (session, cause) in [(sync_test(3), "number of players is 3"), (running, "the frame is")] {
        begin(&mut app, session);
        app.frame(std::time::Duration::ZERO);
        assert!(app.status().text.contains(cause), "{}", app.status().text);
    }
}
