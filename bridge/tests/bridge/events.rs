use bevy::prelude::*;
use retick::TickInputs;
use retick_bridge::{LocalDriver, Session};

use crate::game::Happening::{Jumped, Spawned};
use crate::game::Orders;
use crate::viewer::{TICK, Viewer, marbles};

fn jump() -> Orders {
    Orders { jump: true, ..default() }
}

#[test]
fn an_event_arrives_once_however_often_its_tick_runs() {
    let mut viewer = Viewer::scripted(0);
    for _ in 0..5 {
        viewer.rewind(0).idle(2).step(jump()).idle(2).update();
    }
    viewer.confirm(5).update();
    viewer.idle(1).update();
    assert_eq!(viewer.seen().events, [(3, Jumped)]);
}

#[test]
fn an_event_that_a_correction_moves_a_little_is_the_same_event() {
    let mut viewer = Viewer::scripted(0);
    viewer.idle(2).step(jump()).update();
    viewer.rewind(0).step(jump()).idle(2).update();
    viewer.rewind(0).idle(3).confirm(3).update();
    viewer.idle(1).step(jump()).update();
    assert_eq!(viewer.seen().events, [(3, Jumped)]);
}

#[test]
fn equal_events_that_all_happen_all_arrive() {
    let mut viewer = Viewer::scripted(0);
    let spawn = |spawn| Orders { spawn, ..default() };
    viewer.step(spawn(1)).update();
    viewer.rewind(0).step(spawn(2)).step(spawn(1)).update();
    assert_eq!(viewer.seen().events, [(1, Spawned), (1, Spawned), (2, Spawned)]);
}

#[test]
fn an_event_long_after_a_cancelled_one_is_new() {
    let mut viewer = Viewer::scripted(0);
    viewer.step(jump()).update();
    viewer.rewind(0).idle(19).step(jump()).update();
    assert_eq!(viewer.seen().events, [(1, Jumped), (20, Jumped)]);
}

#[test]
fn a_late_input_reveals_the_event_of_something_already_gone() {
    let mut viewer = Viewer::scripted(0);
    viewer.idle(8).update();
    viewer.rewind(2).step(Orders { spawn: 1, ..default() }).idle(1);
    viewer.step(Orders { destroy: Some(0), ..default() }).idle(4).confirm(7).update();
    assert_eq!(viewer.seen().events, [(3, Spawned)]);
    assert_eq!(viewer.mirrored(), 0);
}

#[test]
fn events_go_on_after_a_snapshot_of_an_earlier_tick() {
    let mut viewer = Viewer::scripted(0);
    let start = viewer.script().simulation.snapshot();
    viewer.idle(40).confirm(40).update();
    viewer.script().simulation.load_snapshot(&start).unwrap();
    viewer.confirm(0).step(jump()).update();
    viewer.update();
    assert_eq!(viewer.seen().events, [(1, Jumped)]);
}

#[test]
fn a_continued_simulation_fires_its_new_events_and_none_of_its_past() {
    let mut simulation = marbles(0);
    (0..3).for_each(|_| simulation.step(&TickInputs::new(vec![Some(jump())])));
    let mut viewer = Viewer::new();
    viewer.update();
    viewer.insert_resource(Session::new(LocalDriver::new(simulation, 0)));
    viewer.submit(jump());
    viewer.frame(TICK * 3);
    assert_eq!(viewer.seen().events, [(4, Jumped)]);
}
