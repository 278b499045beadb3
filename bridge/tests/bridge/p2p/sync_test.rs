//! ggrs's SyncTest, through bevy_ggrs.

use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use retick::{Round, Seat, Setup};
use retick_arena::{Arena, Config};
use retick_bridge::ConnectionState::{Failed, Playing};
use retick_bridge::*;

use super::with_peer_plugin;
use crate::hops::{HAUNT, Hops, JUMP, Sound};
use crate::player::{Player, TICK};

fn hops() -> SyncTestDriver<Hops> {
    SyncTestDriver::start(Hops, Setup::new(2, 7, 0), 4).unwrap()
}

#[test]
fn the_arena_passes_for_10_000_ticks() -> Result<(), p2p::Error> {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, BridgePlugin::<Arena>::default()))
        .add_plugins(PeerPlugin::<Arena>::default())
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(250)));
    let mut config = Config::default();
    config.seconds = 60;
    let driver = SyncTestDriver::start(Arena::default(), Setup::new(4, 7, config), 2)?;
    app.insert_resource(Session::new(driver.with_local_players(0)));
    for _ in 0..670 {
        app.update();
        let status = app.world().resource::<SessionStatus>();
        assert_eq!(status.state, Playing, "{}", status.text);
    }
    let stats = app.world().resource::<NetworkStats>();
    assert!(stats.last_tick.0 > 10_000 && stats.rollbacks > 10_000, "{stats:?}");
    let driver = app.world().resource::<Session<Arena>>().driver::<SyncTestDriver<Arena>>();
    assert!(driver.unwrap().simulation().world().resource::<Round>().unwrap().number > 2);
    Ok(())
}

#[test]
fn a_press_counts_once_and_a_broken_tick_is_named() {
    let mut app = with_peer_plugin();
    app.enter(hops());
    app.submit(0, JUMP);
    app.settle(20);
    assert_eq!(app.jumps(), [1, 0]);
    let jumps = app.log().sounds.iter().filter(|it| **it == Sound::Jump(Seat::new(0)));
    assert_eq!(jumps.count(), 1);

    let broken = app.tick().next();
    app.submit(0, HAUNT);
    app.reach(Failed);
    app.frame(TICK * 5);
    let errors = &app.log().errors;
    let is_named =
        matches!(errors[..], [SessionError::NotDeterministic { tick, .. }] if tick == broken);
    assert!(is_named, "{errors:?}, at {broken}");
}

#[test]
fn a_distance_that_checks_nothing_and_a_missing_plugin_are_errors() {
    let refused = SyncTestDriver::start(Hops, Setup::new(2, 7, 0), 1).err().unwrap();
    assert!(refused.to_string().contains("from 2 to"));
    let mut app = Player::of(hops());
    app.reach(Failed);
    assert!(app.status().text.contains("needs the PeerPlugin"));
}
