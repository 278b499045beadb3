//! The app's checksum on a session's confirmed ticks.

use std::time::Duration;

use bevy::prelude::*;
use retick::{Seat, Tick};
use retick_bridge::{
    AppChecksumPlugin, AppChecksums, ChecksumApp, ChecksumComparison, ChecksumKey, ConfirmedStep,
    ConfirmedUpdate, LocalDriver,
};
use serde::Serialize;

use crate::game::{Marbles, Orders};
use crate::viewer::{Scripted, TICK, Viewer, marbles};

fn roll(roll: i32) -> Orders {
    Orders { roll, ..default() }
}

#[derive(Component, Serialize)]
struct Odometer(i32);

fn count_distance(step: Res<ConfirmedStep<Marbles>>, mut odometer: Single<&mut Odometer>) {
    odometer.0 += step.inputs.get(Seat::new(0)).roll;
}

fn counting() -> Viewer {
    let mut app = Viewer::new();
    app.add_plugins(AppChecksumPlugin::confirmed_ticks())
        .checksum::<Odometer>("Odometer")
        .add_systems(ConfirmedUpdate, count_distance);
    app.world_mut().spawn((ChecksumKey::new("seat 0"), Odometer(0)));
    app
}

fn compare(ours: &Viewer, theirs: &Viewer) -> ChecksumComparison {
    let theirs = theirs.world().resource::<AppChecksums>();
    ours.world().resource::<AppChecksums>().compare(theirs.records())
}

/// Each tick is first guessed wrong, and takes a frame of its own.
fn mispredicting(mut viewer: Viewer) -> Viewer {
    viewer = viewer.showing(Scripted { simulation: marbles(1), confirmed: Tick::ZERO });
    for tick in 0..12 {
        viewer.step(roll(-5)).step(roll(-5)).frame(TICK);
        viewer.rewind(tick).step(roll(2)).confirm(tick + 1).frame(TICK);
    }
    viewer
}

fn offline(frames: u32, frame: Duration) -> Viewer {
    let mut viewer = counting().showing(LocalDriver::new(marbles(1), 0));
    for _ in 0..frames {
        viewer.submit(roll(2));
        viewer.frame(frame);
    }
    viewer
}

#[test]
fn apps_agree_at_any_frame_rate_and_under_rollback() {
    let rolled_back = mispredicting(counting());
    for other in [offline(3, TICK * 5), offline(60, TICK / 4)] {
        assert_eq!(compare(&rolled_back, &other), ChecksumComparison::Equal { ticks: 12 });
    }
}

#[test]
fn a_write_outside_the_schedule_is_found() {
    let mut faulty = counting();
    faulty.add_systems(Update, |mut odometer: Single<&mut Odometer>| odometer.0 += 1);
    let comparison = compare(&mispredicting(faulty), &offline(3, TICK * 5));
    let ChecksumComparison::Different(found) = comparison else { panic!("{comparison:?}") };
    assert_eq!(found.to_string(), "tick 1: Odometer of \"seat 0\" differs");
}

#[test]
fn a_new_session_has_no_records_of_the_last() {
    let mut later = marbles(1);
    let snapshot = Viewer::scripted(1).idle(20).script().simulation.snapshot();
    later.load_snapshot(&snapshot).unwrap();
    let mut viewer =
        mispredicting(counting()).showing(Scripted { simulation: later, confirmed: Tick(20) });
    viewer.idle(1).confirm(21).frame(TICK);
    let records = viewer.world().resource::<AppChecksums>().records();
    assert!(records.map(|record| record.tick()).eq([Tick(21)]));
}
