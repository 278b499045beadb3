//! One app goes through every driver, and the system is asked what is left.

use std::process::Command;
use std::{env, fs};

use bevy::ecs::resource::IsResource;
use bevy::prelude::*;
use retick_bridge::{
    ConfirmedTick, ConnectionState, Driver, RelayDriver, ReplayDriver, Session, Timeline,
};

use crate::hops::{Hops, RUN};
use crate::network::{Home, against_a_bot, on_loopback, relay};
use crate::player::{Player, offline, wait_for};
use crate::replay::recording;

/// Set in the process that makes the tour, where no other test has threads or sockets.
const ALONE: &str = "RETICK_TOUR_ALONE";

#[derive(Debug, PartialEq)]
struct Census {
    entities: usize,
    threads: usize,
    sockets: usize,
}

fn census(app: &mut Player) -> Census {
    let files = fs::read_dir("/proc/self/fd").unwrap();
    let files = files.filter_map(|file| fs::read_link(file.ok()?.path()).ok());
    let mut entities = app.world_mut().query_filtered::<Entity, Without<IsResource>>();
    Census {
        entities: entities.iter(app.world()).count(),
        threads: fs::read_dir("/proc/self/task").unwrap().count(),
        sockets: files.filter(|file| file.to_string_lossy().starts_with("socket:")).count(),
    }
}

fn visit(app: &mut Player, driver: impl Driver<Hops>, seats: usize) {
    app.enter(driver);
    app.reach(ConnectionState::Playing);
    app.until("the hopper to run", |it| {
        it.submit(0, RUN);
        it.each(|hopper| hopper.x)[0] >= 5
    });
    assert_eq!(app.jumps().len(), seats);
}

#[test]
fn offline_host_client_and_replay_leave_nothing_behind() {
    if env::var_os(ALONE).is_none() {
        let name = "tour::offline_host_client_and_replay_leave_nothing_behind";
        let mut child = Command::new(env::current_exe().unwrap());
        let output = child.args(["--exact", name]).env(ALONE, "1").output().unwrap();
        let text = String::from_utf8_lossy(&output.stdout);
        assert!(output.status.success() && text.contains("1 passed"), "{text}");
        return;
    }
    let home = Home::new();
    let file = home.data_dir().path().join("match.replay");
    fs::write(&file, recording(200, None)).unwrap();
    let (_other, address) = relay();
    let mut app = Player::new();
    app.update();
    let before = census(&mut app);

    visit(&mut app, offline(3, 0), 3);
    visit(&mut app, RelayDriver::host(Hops, on_loopback(), against_a_bot()), 2);
    visit(&mut app, home.join(address, against_a_bot()), 2);
    visit(&mut app, ReplayDriver::open(Hops, &file), 1);
    app.quit();
    wait_for("all to be as before", || census(&mut app) == before);
    assert!(app.log().errors.is_empty());
    assert_eq!(*app.world().resource::<State<ConnectionState>>(), ConnectionState::Idle);
    assert!(!app.world().contains_resource::<Timeline>());
    assert!(!app.world().contains_resource::<ConfirmedTick>());

    // The census does see a leak of each kind.
    visit(&mut app, RelayDriver::host(Hops, on_loopback(), against_a_bot()), 2);
    let leaked = app.world_mut().remove_resource::<Session<Hops>>();
    app.world_mut().spawn(Name::new("stray"));
    app.update();
    let after = census(&mut app);
    assert_eq!(after.entities, before.entities + 1);
    assert!(after.threads > before.threads && after.sockets > before.sockets, "{after:?}");
    drop(leaked);
}
