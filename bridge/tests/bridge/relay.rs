use bevy::prelude::*;
use retick_bridge::{RelayDriver, RelayOptions, Session};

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
