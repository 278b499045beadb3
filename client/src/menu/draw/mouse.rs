//! From the mouse to strokes.

use bevy::input::mouse::{AccumulatedMouseScroll, MouseScrollUnit};
use bevy::prelude::*;

use crate::menu::model::Stroke;

/// How far a touchpad scrolls for one row.
const PIXELS_PER_ROW: f32 = 40.0;

/// A part of a row that the mouse can point at, and what a click on it does.
#[derive(Component)]
#[require(Button)]
pub(super) struct Target {
    pub(super) row: usize,
    pub(super) click: Option<Stroke>,
}

pub(super) fn read(
    targets: Query<(&Target, &Interaction)>,
    mut moves: MessageReader<CursorMoved>,
    buttons: Res<ButtonInput<MouseButton>>,
    scroll: Res<AccumulatedMouseScroll>,
    mut scrolled_rows: Local<f32>,
    mut strokes: MessageWriter<Stroke>,
) {
    // A resting pointer must not take the focus back from the keys.
    let (has_moved, clicks) = (moves.read().count() > 0, buttons.just_pressed(MouseButton::Left));
    if let Some((target, _)) = targets.iter().find(|(_, it)| **it != Interaction::None)
        && (has_moved || clicks)
    {
        strokes.write(Stroke::Point(target.row));
        strokes.write_batch(target.click.filter(|_| clicks));
    }

    let per_row = if scroll.unit == MouseScrollUnit::Pixel { PIXELS_PER_ROW } else { 1.0 };
    *scrolled_rows += scroll.delta.y / per_row;
    let stroke = if *scrolled_rows > 0.0 { Stroke::Up } else { Stroke::Down };
    strokes.write_batch(std::iter::repeat_n(stroke, scrolled_rows.abs() as usize));
    *scrolled_rows = scrolled_rows.fract();
}
