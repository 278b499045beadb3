use bevy::prelude::*;
use retick_bridge::Timeline;

use crate::game::Happening::Jumped;
use crate::game::Orders;
use crate::viewer::{TICK, Viewer};

#[test]
fn a_tap_between_two_ticks_is_one_jump() {
    let mut viewer = Viewer::local(0);
    for frame in 0..20 {
        viewer.submit(Orders { jump: frame == 1, ..default() });
        viewer.frame(TICK / 5);
    }
    assert_eq!(viewer.seen().events, [(1, Jumped)]);
}

#[test]
fn a_frame_of_four_ticks_jumps_once_and_holds_throughout() {
    let mut viewer = Viewer::local(1);
    viewer.submit(Orders { jump: true, roll: 1, ..default() });
    viewer.frame(TICK * 4);
    assert_eq!(viewer.seen().events, [(1, Jumped)]);
    // The picture is at the start of the way from tick 3 to tick 4.
    assert_eq!(viewer.drawn_x(0), 3.0);
}

#[test]
fn a_very_long_frame_does_bounded_work() {
    let mut viewer = Viewer::local(0);
    viewer.frame(TICK * 100_000);
    assert_eq!(viewer.world().resource::<Timeline>().tick.0, 16);
}
