use std::time::Duration;

use bevy::prelude::*;
use retick::Tick;
use retick_bridge::{Corrections, SimEntity};

use super::pucks::{Puck, SHOT_LIFE_TICKS};
use super::rink::{FRAME_TICKS, LAYER, Rink, SNAP_DISTANCE, posed};
use super::{assert_near, assert_steps_within};

/// The default fade, and one frame.
const FADE_FRAMES: usize = 25;

#[test]
fn a_small_correction_is_blended_away() {
    let mut rink = Rink::new(1);
    let before = rink.x();
    rink.push_in_the_past(10);
    assert_near(rink.frame(0.0), before);
    assert_steps_within(&rink.run(FADE_FRAMES), 0.25, 1.5);
    assert_eq!((rink.offset(), rink.drawn::<Transform>().translation.z), (0.0, LAYER));
}

#[test]
fn a_rewind_that_changes_nothing_is_no_correction() {
    let mut rink = Rink::new(3);
    for _ in 0..20 {
        rink.push_in_the_past(0);
        rink.run(1);
        assert_eq!(rink.offset(), 0.0);
    }
    assert_eq!(rink.corrections(), Corrections::default());
}

#[test]
fn a_correction_looks_the_same_at_any_frame_rate() {
    let offsets = [1, 2, 16].map(|frames| {
        let mut rink = Rink::new(1);
        rink.push_in_the_past(10);
        (0..frames).for_each(|_| _ = rink.frame(2.0 / frames as f32));
        rink.offset()
    });
    assert!((1.0..9.0).contains(&offsets[0]), "{offsets:?}");
    offsets.iter().for_each(|offset| assert_near(*offset, offsets[0]));
}

#[test]
fn movement_does_not_lag_while_a_correction_fades() {
    let (mut resting, mut swerving) = (Rink::new(0), Rink::new(0));
    resting.push_in_the_past(10);
    swerving.push_in_the_past(10);
    for speed in [30, -40, 5, 45, 0] {
        swerving.sticks[0].speed = speed;
        for _ in 0..4 {
            resting.run(1);
            swerving.run(1);
            assert_near(swerving.offset(), resting.offset());
        }
    }
}

#[test]
fn a_corrected_rotation_is_blended_while_the_entity_spins() {
    let heading = |rink: &mut Rink| rink.drawn::<Transform>().rotation * Vec3::X;
    let mut rink = Rink::new(0);
    rink.sticks[0].spin = 80;
    rink.run(16);
    rink.correct(2, 0, |stick| stick.twist = 60);
    let mut total = 0.0;
    for _ in 0..FADE_FRAMES {
        let before = heading(&mut rink);
        rink.run(1);
        let turn = before.angle_between(heading(&mut rink)).to_degrees();
        assert!((19.9..28.0).contains(&turn), "{turn}");
        total += turn - 20.0;
    }
    assert!((total - 60.0).abs() < 0.5, "{total}");
}

#[test]
fn a_large_correction_snaps_and_takes_earlier_ones_with_it() {
    let mut rink = Rink::with(posed().max_correction(20.0), 1);
    rink.push_in_the_past(10);
    rink.run(1);
    rink.push_in_the_past(21);
    rink.run(1);
    assert_eq!((rink.offset(), rink.corrections().snapped()), (0.0, 1));
}

#[test]
fn corrections_that_pile_up_stay_bounded() {
    let mut rink = Rink::with(posed().max_correction(5.0).fade(Duration::from_secs(10)), 1);
    for _ in 0..40 {
        rink.push_in_the_past(4);
        rink.run(1);
        assert!((3.9..=5.0).contains(&rink.offset()), "{}", rink.offset());
    }
    assert_eq!(rink.corrections().snapped(), 0);
}

#[test]
fn a_teleport_ends_a_fading_correction() {
    let mut rink = Rink::new(0);
    rink.push_in_the_past(10);
    rink.sticks[0].push = SNAP_DISTANCE as i32 + 1;
    assert_eq!(rink.run(4)[3], 10.0 + SNAP_DISTANCE + 1.0);
}

#[test]
fn a_marked_teleport_that_a_correction_reveals_snaps() {
    let mut rink = Rink::with(posed().snap_on(|puck: &Puck| puck.warps), 1);
    rink.correct(2, 0, |stick| (stick.push, stick.warp) = (3, true));
    rink.run(1);
    assert_eq!(rink.offset(), 0.0);
}

#[test]
fn a_healing_snapshot_is_blended_away() {
    for ticks_ago in [0, 1, 5] {
        let (mut rink, mut relay) = (Rink::new(1), Rink::new(1));
        relay.correct(8, 0, |stick| stick.push = 10);
        let tick = 12 - ticks_ago;
        let snapshot = relay.script().simulation.snapshot_at(Tick(tick as u64)).unwrap();
        let before = rink.x();
        let script = rink.script();
        script.simulation.load_snapshot(&snapshot).unwrap();
        script.played[tick..].iter().for_each(|inputs| script.simulation.step(inputs));

        assert_near(rink.frame(0.0), before);
        assert_steps_within(&rink.run(FADE_FRAMES), 0.0, 1.5);
        assert_eq!((rink.offset(), rink.corrections().count()), (0.0, 1));
    }
}

#[test]
fn an_entity_whose_id_changes_under_its_key_moves_on_evenly() {
    let mut rink = Rink::new(0);
    rink.sticks[1].fire = SHOT_LIFE_TICKS;
    rink.run(13);
    let shot = rink.shot(1).unwrap();
    let id = *rink.world().get::<SimEntity>(shot).unwrap();
    let mut places = vec![rink.seen_at(shot).unwrap()];
    rink.correct(2, 0, |stick| stick.fire = SHOT_LIFE_TICKS);
    for _ in 0..12 {
        rink.frame(FRAME_TICKS);
        places.push(rink.seen_at(shot).unwrap());
    }
    assert_ne!(rink.world().get::<SimEntity>(shot), Some(&id));
    assert_steps_within(&places, 0.25, 0.25);
}

#[test]
fn smoothing_can_be_turned_off_and_on_while_running() {
    let mut rink = Rink::new(1);
    for (smoothing, push) in [(true, 10), (false, 0), (false, 10), (true, 10)] {
        rink.settings().smoothing = smoothing;
        rink.push_in_the_past(push);
        rink.run(1);
        assert_eq!(rink.offset() > 0.0, smoothing);
    }
    assert_eq!(rink.corrections().count(), 3);
}

#[test]
fn distances_are_reported_until_the_session_ends() {
    let mut rink = Rink::new(1);
    for push in [8, -2] {
        rink.push_in_the_past(push);
        rink.run(1);
        assert_eq!(rink.corrections().this_frame(), push.abs() as f32);
    }
    rink.run(1);
    let it = rink.corrections();
    assert_eq!((it.this_frame(), it.latest(), it.mean(), it.max()), (0.0, 2.0, 5.0, 8.0));
    assert_eq!((it.count(), it.snapped()), (2, 0));
    assert_eq!(rink.begin(0).corrections(), Corrections::default());
}
