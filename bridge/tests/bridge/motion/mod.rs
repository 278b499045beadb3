//! Interpolation, corrections and the confirmed view, on a clock that the tests drive.

mod blends;
mod corrections;
mod network;
mod pucks;
mod rink;
mod ticks;
mod view;

#[track_caller]
pub(crate) fn assert_near(found: f32, expected: f32) {
    assert!((found - expected).abs() < 2e-3, "found {found}, expected {expected}");
}

fn steps(places: &[f32]) -> Vec<f32> {
    places.windows(2).map(|pair| pair[1] - pair[0]).collect()
}

#[track_caller]
pub(crate) fn assert_steps_within(places: &[f32], least: f32, most: f32) {
    for (frame, step) in steps(places).into_iter().enumerate() {
        assert!((least - 2e-3..=most + 2e-3).contains(&step), "frame {frame} moves by {step}");
    }
}
