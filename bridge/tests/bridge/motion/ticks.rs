use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use bevy::prelude::*;
use retick::{Setup, Tick, TickInputs};
use retick_bridge::{ConfirmedView, Interpolation};

use super::pucks::{Place, Puck, SHOT_LIFE_TICKS};
use super::rink::{FRAME_TICKS, LAYER, Rink, SNAP_DISTANCE as RINK_SNAP_DISTANCE, pose, posed};
use super::{assert_near, assert_steps_within};
use crate::game::Orders;
use crate::viewer::{SNAP_DISTANCE, TICK, Viewer};

const DISPLAY_FRAME: Duration = Duration::from_nanos(1_000_000_000 / 144);

fn draw(viewer: &mut Viewer, frames: usize) -> Vec<f32> {
    let each = (0..frames).map(|_| {
        viewer.frame(DISPLAY_FRAME);
        viewer.drawn_x(0)
    });
    each.collect()
}

#[test]
fn a_30_hz_simulation_moves_evenly_at_144_hz_and_comes_to_rest() {
    let mut viewer = Viewer::local(1);
    viewer.submit(Orders { roll: 1, ..default() });
    viewer.frame(TICK);
    for pair in draw(&mut viewer, 144).windows(2) {
        assert!((pair[1] - pair[0] - 30.0 / 144.0).abs() < 1e-3, "{pair:?}");
    }
    viewer.submit(Orders::default());
    let rest = *draw(&mut viewer, 20).last().unwrap();
    assert_eq!((rest.fract(), viewer.seen().moved), (0.0, 0));
}

#[test]
fn a_teleport_snaps() {
    let mut viewer = Viewer::local(1);
    let far = SNAP_DISTANCE + 1;
    viewer.submit(Orders { roll: far, ..default() });
    let mut places = draw(&mut viewer, 12);
    places.dedup();
    assert_eq!(places, [0.0, far as f32, 2.0 * far as f32]);
}

#[test]
fn a_frame_may_span_no_tick_or_more_than_the_history_holds() {
    let mut rink = Rink::new(2);
    let mut expected = rink.x();
    for ticks in [0.0, 0.125, 3.5, 0.0, 1.0, 7.25, 200.5, 0.25] {
        expected += 2.0 * ticks;
        assert_near(rink.frame(ticks), expected);
    }
    assert_eq!(rink.corrections().count(), 0);
}

#[test]
fn a_child_follows_in_the_same_frame() {
    let mut rink = Rink::new(4);
    let puck = rink.puck(0);
    let hat = rink.world_mut().spawn((Transform::from_xyz(0.0, 2.0, 0.0), ChildOf(puck))).id();
    for _ in 0..9 {
        let x = rink.frame(FRAME_TICKS);
        let drawn = rink.world().get::<GlobalTransform>(hat).unwrap().translation();
        assert_eq!(drawn, Vec3::new(x, 2.0, LAYER));
    }
}

#[test]
fn a_turn_in_3d_is_even_and_takes_the_short_way_round() {
    let axis = Vec3::new(1.0, 2.0, 3.0).normalize();
    let about_axis = move |degrees: f32| Quat::from_axis_angle(axis, degrees.to_radians());
    let turned = move |it: &Place| Transform::from_rotation(about_axis((it.degrees % 360) as f32));
    let mut rink = Rink::with(Interpolation::new(1.0, turned), 0);
    rink.sticks[0].spin = 100;
    rink.run(4);
    for frame in 1..40 {
        rink.run(1);
        let expected = about_axis(25.0 * frame as f32);
        assert!(rink.drawn::<Transform>().rotation.dot(expected).abs() > 0.9999, "frame {frame}");
    }
}

#[test]
fn a_short_teleport_snaps_if_the_game_marks_it() {
    let mut rink = Rink::with(posed().snap_on(|puck: &Puck| puck.warps), 0);
    (rink.sticks[0].push, rink.sticks[0].warp) = (4, true);
    assert_eq!(rink.run(7), [0.0, 0.0, 0.0, 4.0, 4.0, 4.0, 4.0]);
    rink.sticks[0].push = 4;
    assert_eq!(rink.run(5), [4.0, 5.0, 6.0, 7.0, 8.0]);
}

#[test]
fn a_new_entity_starts_where_it_is() {
    let mut rink = Rink::new(0);
    rink.sticks[1].fire = SHOT_LIFE_TICKS;
    rink.run(4);
    let shot = rink.shot(1).unwrap();
    assert_eq!(rink.seen_at(shot), Some(20.0));
}

#[test]
fn a_new_round_snaps_also_under_the_same_spawn_key() {
    let mut rink = Rink::new(1);
    rink.push_in_the_past(8);
    rink.run(1);
    rink.step(TickInputs::new(vec![None, None]).with_new_round(Setup::new(2, 0, 0)));
    assert_eq!(rink.frame(0.0), 0.0);
    assert_eq!(rink.corrections().count(), 1);
}

#[test]
fn a_seek_snaps_however_short() {
    let mut rink = Rink::new(1);
    rink.push_in_the_past(8);
    rink.run(1);
    let script = rink.script();
    script.simulation.rewind(Tick(11)).unwrap();
    script.reset = Some(Tick(11));
    rink.frame(0.0);
    assert_eq!((rink.offset(), rink.corrections().count()), (0.0, 1));
}

#[test]
fn entities_at_rest_are_neither_read_nor_written() {
    let reads = Arc::new(AtomicUsize::new(0));
    let counter = reads.clone();
    let counted = Interpolation::new(RINK_SNAP_DISTANCE, move |place: &Place| {
        counter.fetch_add(1, Ordering::Relaxed);
        pose(place)
    });
    let mut rink = Rink::empty(counted).begin(300);
    let mut all = rink.world_mut().query_filtered::<Entity, With<Transform>>();
    let watched: Vec<_> = all.iter(rink.world()).step_by(2).collect();
    for entity in watched {
        rink.world_mut().entity_mut(entity).insert(ConfirmedView);
    }
    let puck = rink.puck(0);
    rink.world_mut().entity_mut(puck).remove::<ConfirmedView>();
    rink.run(240);
    rink.sticks[0].speed = 1;
    rink.run(4);

    reads.store(0, Ordering::Relaxed);
    assert_steps_within(&rink.run(40), 0.25, 0.25);
    assert_eq!(rink.written(), 1);
    assert!(reads.load(Ordering::Relaxed) <= 4 * 10, "four reads to a tick, of one entity");

    rink.push_in_the_past(3);
    rink.sticks[0].speed = 0;
    rink.run(30);
    reads.store(0, Ordering::Relaxed);
    rink.run(8);
    assert_eq!((rink.written(), reads.load(Ordering::Relaxed)), (0, 0));
}
