use std::time::Duration;

use bevy::prelude::*;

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
