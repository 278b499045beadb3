use bevy::prelude::*;
use retick::Tick;
use retick_bridge::{ConfirmedTick, NetworkStats, RelayDriver, RelayOptions, Session};

use crate::game::{Marbles, Orders};
use crate::network::against_a_bot;
use crate::player::wait_for;
use crate::viewer::Viewer;

#[test]
fn each_desync_report_arrives_once_as_a_message() {
    let driver = RelayDriver::host(Marbles, RelayOptions::in_memory(), against_a_bot());
    let mut viewer = Viewer::new().showing(driver);
    wait_for("a desync", || {
        viewer.submit(Orders { haunt: true, ..default() });
        viewer.update();
        !viewer.seen().desyncs.is_empty()
    });
    viewer.world_mut().resource_mut::<Session<Marbles>>().leave();
    (0..3).for_each(|_| viewer.update());

    let driver: &RelayDriver<Marbles> =
        viewer.world().resource::<Session<Marbles>>().driver().unwrap();
    let seen: Vec<_> = viewer.seen().desyncs.iter().map(|message| message.0.clone()).collect();
    assert_eq!(seen, driver.connection().unwrap().lock().reports());
    assert_eq!(seen[0].report.findings[0].component, "Jumps");
}

#[test]
fn the_picture_goes_on_after_a_healing_snapshot_and_its_confirmed_tick_never_goes_back() {
    let driver = RelayDriver::host(Marbles, RelayOptions::in_memory(), against_a_bot());
    let mut viewer = Viewer::new().showing(driver);
    let (mut confirmed, mut healed_at) = (Tick::ZERO, None);
    wait_for("ticks after a healing snapshot", || {
        viewer.submit(Orders { haunt: healed_at.is_none(), ..default() });
        viewer.update();
        let now = viewer.world().get_resource::<ConfirmedTick>().map_or(Tick::ZERO, |it| it.tick);
        assert!(now >= confirmed, "{now} after {confirmed}");
        confirmed = now;
        if viewer.world().resource::<NetworkStats>().snapshots > 1 {
            healed_at.get_or_insert(now);
        }
        healed_at.is_some_and(|tick| now > tick + 20)
    });
}
