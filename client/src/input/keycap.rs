//! A key or a button, drawn as one.

use bevy::prelude::*;

use crate::theme::{FAINT_TEXT, INK, TEXT, TINY, label};

const FACE: Color = Color::srgb(0.27, 0.29, 0.48);

pub(crate) fn keycap(name: &str) -> impl Bundle + use<> {
    let node = Node {
        min_width: px(21),
        height: px(21),
        flex_shrink: 0.0,
        padding: UiRect::horizontal(px(5)),
        border: UiRect::bottom(px(2)),
        border_radius: BorderRadius::all(px(5)),
        align_items: AlignItems::Center,
        justify_content: JustifyContent::Center,
        ..default()
    };
    let text = (label(name, TINY, TEXT), TextLayout::no_wrap());
    (node, BackgroundColor(FACE), BorderColor::all(INK), children![text])
}

/// A row of keys, each followed by what it does.
pub(crate) fn prompts(parent: &mut ChildSpawnerCommands, prompts: &[(&str, &str)]) {
    let node = Node { align_items: AlignItems::Center, column_gap: px(5), ..default() };
    parent.spawn(node).with_children(|row| {
        for (key, action) in prompts {
            row.spawn(keycap(key));
            let gap = Node { margin: UiRect::right(px(7)), ..default() };
            row.spawn((label(*action, TINY, FAINT_TEXT), TextLayout::no_wrap(), gap));
        }
    });
}
