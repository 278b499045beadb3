use bevy::camera::primitives::Aabb;
use bevy::prelude::*;
use retick_bridge::{Blend, ConfirmedView, Interpolation, MotionApp};

use super::assert_near;
use super::pucks::Place;
use super::rink::{Rink, SNAP_DISTANCE, pose, posed};
use crate::game::{Flipped, Orders};
use crate::viewer::Viewer;

#[derive(Component, Clone, Debug, PartialEq)]
struct Gauge {
    level: f32,
    label: i32,
}

impl Blend for Gauge {
    fn blend(&self, next: &Self, fraction: f32) -> Self {
        Self { level: self.level.lerp(next.level, fraction), ..*next }
    }
}

/// A correction while it moves, during which `level` must do as the puck does.
fn follows_the_puck(rink: Rink, level: impl Fn(&mut Rink) -> f32) -> Rink {
    let mut rink = rink.warmed(3);
    rink.push_in_the_past(10);
    for _ in 0..10 {
        let x = rink.run(1)[0];
        assert_near(level(&mut rink), x);
    }
    assert!(rink.offset() > 0.0);
    rink
}

#[test]
fn a_users_own_type_needs_only_a_blend() {
    let mut rink = Rink::empty(posed());
    rink.interpolate(1.0, |place: &Place| Gauge { level: place.x as f32, label: place.x });
    let mut rink = follows_the_puck(rink, |rink| rink.drawn::<Gauge>().level);
    assert_eq!(rink.drawn::<Gauge>().label, 14 * 3 + 10);
}

#[test]
fn a_type_of_another_crate_takes_a_closure() {
    let bounds = Interpolation::custom(
        |place: &Place| Aabb { center: Vec3A::X * place.x as f32, ..default() },
        |from, to, fraction| Aabb { center: from.center.lerp(to.center, fraction), ..*to },
    );
    let distance = |a: &Aabb, b: &Aabb| a.center.distance(b.center);
    let mut rink = Rink::empty(posed());
    rink.interpolate_with(bounds.snap_beyond(SNAP_DISTANCE, distance));
    let mut rink = follows_the_puck(rink, |rink| rink.drawn::<Aabb>().center.x);
    assert_eq!(rink.corrections().count(), 1, "only the Transform is measured");

    rink.sticks[0].push = 100;
    let x = rink.run(3)[2];
    assert_near(rink.drawn::<Aabb>().center.x, x);
}

#[test]
fn a_stepped_value_keeps_step_with_the_confirmed_view() {
    #[derive(Component, Clone, PartialEq)]
    struct Square(i32);

    let mut rink = Rink::new(1);
    rink.interpolate_with(Interpolation::stepped(|place: &Place| Square(place.x)));
    let puck = rink.puck(0);
    rink.world_mut().entity_mut(puck).insert(ConfirmedView);
    rink.run(240);
    for _ in 0..20 {
        let x = rink.run(1)[0];
        assert!((0.0..=1.0).contains(&(rink.drawn::<Square>().0 as f32 - x)));
    }
    assert!(rink.offset() > 5.0);
}

#[test]
fn a_stepped_value_goes_with_its_source() {
    #[derive(Component, Clone, PartialEq)]
    struct Upturned;

    let mut viewer = Viewer::scripted(1);
    viewer.interpolate_with(Interpolation::stepped(|_: &Flipped| Upturned));
    for is_upturned in [true, false, true] {
        viewer.step(Orders { flip: Some(0), ..default() }).update();
        let marble = viewer.world().entity(viewer.marble(0).unwrap());
        assert_eq!(marble.contains::<Upturned>(), is_upturned);
    }
}

#[test]
#[should_panic(expected = "a snap distance must be 0 or more, not NaN")]
fn a_snap_distance_that_is_no_number_is_refused() {
    _ = Interpolation::new(f32::NAN, pose);
}
