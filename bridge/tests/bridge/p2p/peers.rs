//! The driver that meets its peers itself.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::sync::Arc;
use std::time::{Duration, Instant};

use bevy::prelude::*;
use retick::replay::Replay;
use retick::{Input, Seat, Tick};
use retick_bridge::ConnectionState::{Ended, Failed, Idle, Playing, Waiting};
use retick_bridge::p2p::{Conditioned, Conditions, GgrsConfig, Mesh, Peer, PeerOptions, Status};
use retick_bridge::*;

use super::{all_until, with_peer_plugin};
use crate::hops::{BEAT_TICKS, HAUNT, Hopper, Hops, JUMP, Pad, RUN, Sound};
use crate::player::{Player, TICK, offline, wait_for};

const NAMES: [&str; 2] = ["ada", "bob"];

fn named(name: &str) -> PeerOptions<Hops> {
    PeerOptions::new(PlayerName::new(name).unwrap(), 2).input_delay(0)
}

/// How many verdicts each event has had, and the desync reports.
#[derive(Resource, Default)]
struct Heard(BTreeMap<EventId, u32>, Vec<DesyncReported>);

fn listen(
    mut heard: ResMut<Heard>,
    mut events: MessageReader<GameEvent<Hops>>,
    mut confirmed: MessageReader<EventConfirmed<Hops>>,
    mut cancelled: MessageReader<EventCancelled<Hops>>,
    mut reports: MessageReader<DesyncReported>,
) {
    heard.0.extend(events.read().map(|it| (it.id, 0)));
    for id in confirmed.read().map(|it| it.id).chain(cancelled.read().map(|it| it.id)) {
        *heard.0.get_mut(&id).unwrap() += 1;
    }
    heard.1.extend(reports.read().cloned());
}

fn app() -> Player {
    let mut app = with_peer_plugin();
    app.init_resource::<Heard>()
        .add_systems(Update, listen)
        .interpolate(100.0, |it: &Hopper| Transform::from_xyz(it.x as f32, 0.0, 0.0));
    app
}

fn join(app: &mut Player, mesh: &Mesh, rtt_ms: u64, options: PeerOptions<Hops>) {
    let conditions = Conditions::new(rtt_ms as f64, 0.0, 0.0).unwrap();
    let network = Conditioned::new(mesh.join(), conditions);
    app.insert_resource(Session::new(PeerDriver::join(Hops, network, options)));
}

fn start(
    apps: &mut [Player; 2],
    rtt_ms: u64,
    adjust: impl Fn(PeerOptions<Hops>) -> PeerOptions<Hops>,
) {
    let mesh = Mesh::default();
    for (app, name) in apps.iter_mut().zip(NAMES) {
        join(app, &mesh, rtt_ms, adjust(named(name)));
    }
    all_until(apps, "the start", |it| it.status().state == Playing && it.tick().0 > 2);
}

fn finish(apps: &mut [Player], state: ConnectionState) {
    all_until(apps, "the end", |it| it.status().state.is_over());
    apps.iter().for_each(|it| assert_eq!(it.status().state, state, "{}", it.status().text));
}

fn simulated(app: &mut Player) -> Vec<Hopper> {
    let peer = app.driver::<PeerDriver<Hops>>().participant().unwrap();
    let hoppers = peer.simulation().unwrap().world().storage::<Hopper>();
    hoppers.iter().map(|(_, it)| it.clone()).collect()
}

#[test]
fn two_apps_end_on_one_crc_with_each_event_once_and_a_replay() {
    let (folder, mesh) = (tempfile::tempdir().unwrap(), Mesh::default());
    let mut apps = [app(), app()];
    for ((app, name), hat) in apps.iter_mut().zip(NAMES).zip([3, 4]) {
        let options = named(name).local_players([p2p::Player::person(hat)]);
        let replay = File::create(folder.path().join(name)).unwrap();
        join(app, &mesh, 40, options.stop_at(Tick(200)).replay(replay));
    }
    for round in 1..=5 {
        all_until(&mut apps, "ticks", |it| {
            it.world().get_resource::<Timeline>().is_some_and(|it| it.tick.0 >= round * 20)
        });
        for app in &mut apps {
            // Two readings, of which no tick takes the first alone.
            app.submit(0, JUMP);
            app.frame(Duration::ZERO);
            app.submit(0, Pad { run: round as i32, ..Pad::neutral() });
        }
    }
    finish(&mut apps, Ended);

    let end = apps[0].confirmed();
    assert!(apps.iter().any(|it| it.stats().rollbacks > 0 && !it.log().rewinds.is_empty()));
    for ((app, name), seat) in apps.iter_mut().zip(NAMES).zip(Seat::all(2)) {
        assert_eq!((app.confirmed(), end.tick), (end, Tick(200)));
        assert_eq!(app.stats().agreed.map(|it| (it.tick, it.crc)), Some((end.tick, end.crc)));
        assert_eq!(app.status().seats, [seat]);
        assert_eq!(app.each(Hopper::clone), simulated(app));
        assert_eq!(app.each(|it| (it.hat, it.jumps)), [(3, 5), (4, 5)]);
        let ticks: Vec<_> = app.log().confirmed.iter().map(|(it, _)| it.tick.0).collect();
        assert_eq!(ticks, (1..=200).collect::<Vec<_>>());
        let count = |sound| app.log().sounds.iter().filter(|it| **it == sound).count();
        assert!(Seat::all(2).all(|seat| count(Sound::Jump(seat)) == 5));
        assert!((1..=200 / BEAT_TICKS).all(|beat| count(Sound::Beat(beat * BEAT_TICKS)) == 1));
        let verdicts = &app.world().resource::<Heard>().0;
        assert_eq!(verdicts.values().collect::<Vec<_>>(), [&1; 30]);

        let replay = Replay::from_bytes(fs::read(folder.path().join(name)).unwrap()).unwrap();
        let mut playback = replay.play(&Arc::new(Hops)).unwrap();
        playback.seek(end.tick).unwrap();
        assert_eq!(playback.simulation().checksum(), end.crc);
    }
}

#[test]
fn a_press_while_stalled_counts_once_and_a_correction_is_smoothed() {
    let mut apps = [app(), app()];
    start(&mut apps, 0, |options| options);
    let [ada, bob] = &mut apps;
    let stalled = ada.stats().stalled_ticks;
    ada.until("the prediction limit", |it| it.stats().stalled_ticks > stalled + 2);
    ada.submit(0, JUMP);
    ada.frame(TICK * 3);
    bob.submit(0, RUN);
    bob.frame(TICK * 10);

    let drawn = |app: &mut Player| {
        let mut hoppers = app.world_mut().query::<(&Sim<Hopper>, &Transform)>();
        let (hopper, at) = hoppers.iter(app.world()).find(|it| it.0.seat.index() == 1).unwrap();
        (hopper.x as f32, at.translation.x)
    };
    ada.until("the correction", |it| drawn(it).0 > 0.0);
    let (real, shown) = drawn(ada);
    assert!(real >= 10.0 && shown < real / 2.0, "{shown} is shown for {real}");
    let corrections = ada.world().resource::<Corrections>();
    assert!(corrections.max() >= 9.0 && corrections.snapped() == 0, "{corrections:?}");

    let goal = ada.tick() + 40;
    all_until(&mut apps, "ticks", |it| it.confirmed().tick > goal);
    let (real, shown) = drawn(&mut apps[0]);
    assert!((real - 1.01..=real).contains(&shown), "{shown} is shown for {real}");
    apps.iter_mut().for_each(|app| assert_eq!(app.jumps(), [1, 0]));
}

#[cfg(feature = "overlay")]
#[test]
fn the_overlay_shows_what_peers_measure_and_nothing_else() {
    let row = |app: &mut Player, label: &str| {
        let mut texts = app.world_mut().query::<(&Text, &ChildOf)>();
        let world = app.world();
        let (_, child_of) = texts.iter(world).find(|(text, _)| text.0 == label).unwrap();
        world.get::<Text>(world.get::<Children>(child_of.parent()).unwrap()[1]).unwrap().0.clone()
    };
    let mut apps = [app(), app()];
    apps.iter_mut().for_each(|app| _ = app.add_plugins(OverlayPlugin::default()));
    start(&mut apps, 40, |options| options);
    all_until(&mut apps, "the figures", |app| {
        let ping = row(app, "ping").trim_end_matches(" ms").parse().unwrap_or(0);
        ping >= 39 && row(app, "agreed CRC").contains(" at ")
    });
    let bob = &mut apps[1];
    let rows = ["state", "seat", "input delay", "desyncs", "loss up/down", "relay tick"];
    assert_eq!(rows.map(|it| row(bob, it)), ["playing", "1", "0 ticks", "0", "-", "-"]);
}

#[test]
fn a_planted_desync_reaches_both_with_its_field() {
    let folder = tempfile::tempdir().unwrap();
    let mut apps = [app(), app()];
    start(&mut apps, 20, |options| options.data_dir(DataDir::new(folder.path())));
    let planted = apps[0].tick().next();
    apps[0].submit(0, HAUNT);
    finish(&mut apps, Failed);
    for app in &apps {
        let [saved] = &app.world().resource::<Heard>().1[..] else { panic!("not one report") };
        let finding = &saved.report.findings[0];
        assert_eq!((finding.component.as_str(), finding.field.as_str()), ("Hopper", "x"));
        // If ada was stalled, ggrs had its input for the next tick already.
        assert!((planted..=planted.next()).contains(&saved.report.tick));
        assert!(saved.path.as_ref().unwrap().is_file());
        assert!(matches!(app.log().errors[..], [SessionError::Peer(p2p::Error::Desync { .. })]));
        assert_eq!(app.stats().desyncs, 1);
    }
}

#[test]
fn slow_frames_a_peer_without_bevy_and_a_spectator_with_no_frames_agree() {
    let (mesh, [mut ada, mut eve]) = (Mesh::default(), [app(), app()]);
    let options = |name| named(name).spectators(1).stop_at(Tick(100));
    join(&mut ada, &mesh, 0, options("ada"));
    join(&mut eve, &mesh, 0, options("eve").spectate(true));
    let bot = options("bob").local_players([p2p::Player::bot(1)]);
    let (mut bob, began) = (Peer::new(Arc::new(Hops), mesh.join(), bot).unwrap(), Instant::now());
    let mut last_frame = began;
    wait_for("the end", || {
        bob.poll(began.elapsed());
        if last_frame.elapsed() > Duration::from_millis(500) {
            ada.frame(std::mem::replace(&mut last_frame, Instant::now()).elapsed());
        }
        bob.status().is_over() && ada.status().state.is_over()
    });
    let Status::Finished(end) = *bob.status() else { panic!("{}", bob.status()) };
    let mut apps = [ada, eve];
    finish(&mut apps, Ended);
    for app in &mut apps {
        assert_eq!((app.confirmed().tick, app.confirmed().crc), (Tick(100), end.crc));
        assert_eq!((app.each(|it| it.x), app.log().confirmed.len()), (vec![0, 100], 100));
    }
    assert!(apps[1].status().seats.is_empty());
    assert_eq!(apps[1].lobby().get().unwrap().spectators, [PlayerName::new("eve").unwrap()]);
}

#[test]
fn rounds_follow_one_another_and_a_peer_that_leaves_is_shown_as_gone() {
    let mut apps = [app(), app()];
    start(&mut apps, 0, |options| options.config(1).round_pause(TICK * 5));
    apps[1].submit(0, JUMP);
    all_until(&mut apps, "the next round", |it| {
        it.lobby().get().is_some_and(|it| it.round == 2) && !it.log().rounds.is_empty()
    });
    apps.iter().for_each(|app| assert_eq!(app.log().rounds, [(1, Seat::new(1))]));
    let [ada, bob] = &mut apps;
    bob.quit();
    ada.until("the news", |it| !it.lobby().get().unwrap().seats[1].is_connected);
    ada.settle(30);
    assert_eq!(ada.status().state, Playing);
}

#[test]
fn a_match_leaves_nothing_behind_for_the_next() {
    let mut apps = [app(), app()];
    for _ in 0..2 {
        // The second match replaces the first with no frame between them.
        start(&mut apps, 10, |options| options);
        apps[0].submit(0, JUMP);
        // Far enough for ggrs to compare checksums of its own.
        all_until(&mut apps, "ticks", |it| it.stats().checked_ticks > 70);
        apps.iter_mut().for_each(|app| assert_eq!(app.jumps(), [1, 0]));
    }
    let [ada, bob] = &mut apps;
    ada.quit();
    assert_eq!((ada.status().state, ada.jumps()), (Idle, Vec::new()));
    assert!(!ada.world().contains_resource::<bevy_ggrs::Session<GgrsConfig<Hops>>>());
    assert!(ada.lobby().get().is_none() && ada.log().errors.is_empty());
    assert!(ada.world().resource::<Heard>().0.values().all(|verdicts| *verdicts == 1));

    bob.enter(offline(3, 0));
    bob.frame(TICK * 5);
    assert_eq!((bob.tick(), bob.jumps()), (Tick(5), vec![0; 3]));
    bob.enter(SyncTestDriver::start(Hops, retick::Setup::new(1, 7, 0), 2).unwrap());
    bob.settle(10);
    assert_eq!((bob.status().state, bob.jumps()), (Playing, vec![0]));
}

#[test]
fn what_keeps_a_match_from_starting_is_said_once() {
    let mut alone = app();
    join(&mut alone, &Mesh::default(), 0, named("ada"));
    alone.reach(Waiting);
    assert!(alone.status().text.contains("1 of 2"));

    let cases = [
        (app(), named("ada").meeting_timeout(Duration::ZERO), "did not start"),
        (app(), named("ada").input_delay(99), "input delay"),
        (Player::new(), named("ada"), "needs the PeerPlugin"),
    ];
    for (mut app, options, cause) in cases {
        join(&mut app, &Mesh::default(), 0, options);
        app.reach(Failed);
        app.frame(TICK);
        let [error] = &app.log().errors[..] else { panic!("{:?}", app.log().errors) };
        assert!(error.to_string().contains(cause) && app.status().text.contains(cause), "{error}");
    }
}
