//! A character's face, made of rounded boxes, on its seat's colour.

use bevy::prelude::*;

use super::Parent;
use crate::theme::{INK, TEXT};

/// Its left, top, width and height in hundredths of the portrait, and its colour.
type Blob = ([f32; 4], Color);

const HONEY: Color = Color::srgb(1.0, 0.78, 0.12);
const BLUSH: Color = Color::srgb(1.0, 0.48, 0.36);
const WING: Color = Color::srgb(0.86, 0.95, 1.0);
const COAT: Color = Color::srgb(0.09, 0.11, 0.22);
const BEAK: Color = Color::srgb(1.0, 0.56, 0.12);

const BEE: &[Blob] = &[
    ([3.0, 26.0, 30.0, 24.0], WING),
    ([67.0, 26.0, 30.0, 24.0], WING),
    ([35.0, 10.0, 6.0, 22.0], INK),
    ([59.0, 10.0, 6.0, 22.0], INK),
    ([30.0, 6.0, 13.0, 13.0], INK),
    ([57.0, 6.0, 13.0, 13.0], INK),
    ([15.0, 23.0, 70.0, 70.0], INK),
    ([19.0, 35.0, 62.0, 54.0], HONEY),
    // The smile is what the second leaves of the first.
    ([38.0, 60.0, 24.0, 21.0], INK),
    ([34.0, 52.0, 32.0, 22.0], HONEY),
    ([32.0, 47.0, 12.0, 17.0], INK),
    ([56.0, 47.0, 12.0, 17.0], INK),
    ([24.0, 65.0, 11.0, 8.0], BLUSH),
    ([65.0, 65.0, 11.0, 8.0], BLUSH),
];

const PENGUIN: &[Blob] = &[
    ([12.0, 12.0, 76.0, 80.0], COAT),
    ([21.0, 30.0, 32.0, 46.0], TEXT),
    ([47.0, 30.0, 32.0, 46.0], TEXT),
    ([26.0, 54.0, 48.0, 34.0], TEXT),
    ([32.0, 41.0, 11.0, 15.0], INK),
    ([57.0, 41.0, 11.0, 15.0], INK),
    ([37.0, 58.0, 26.0, 14.0], BEAK),
];

pub(super) fn draw(parent: &mut Parent, look: &str, ground: Color, size: f32) {
    let round = Node { border_radius: BorderRadius::MAX, ..default() };
    let frame = Node { width: px(size), height: px(size), flex_shrink: 0.0, ..round.clone() };
    let blobs = if look == "penguin" { PENGUIN } else { BEE };
    parent.spawn((frame, BackgroundColor(ground))).with_children(|face| {
        for &(place, color) in blobs {
            let [left, top, width, height] = place.map(percent);
            let position_type = PositionType::Absolute;
            let node = Node { position_type, left, top, width, height, ..round.clone() };
            face.spawn((node, BackgroundColor(color)));
        }
    });
}
