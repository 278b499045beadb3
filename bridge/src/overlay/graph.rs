//! A bar for the deepest rollback of each slice of time, the newest on the right.

use bevy::prelude::*;

use super::recent::{Recent, SLICES};
use super::rows::Level;

const HEIGHT_PX: f32 = 32.0;
/// The graph's top, unless a deeper rollback is in it.
const USUAL_SCALE_TICKS: u64 = 16;
const BACKGROUND: Color = Color::srgba(1.0, 1.0, 1.0, 0.03);
const BAR: Color = Color::srgb(0.36, 0.68, 1.0);

#[derive(Component)]
pub(super) struct Bar {
    age: usize,
}

pub(super) fn spawn(panel: &mut ChildSpawnerCommands) {
    let frame = Node {
        height: px(HEIGHT_PX),
        margin: UiRect::vertical(px(3)),
        align_items: AlignItems::End,
        column_gap: px(1),
        ..default()
    };
    let name = Name::new("rollback graph");
    panel.spawn((name, frame, BackgroundColor(BACKGROUND))).with_children(|graph| {
        for age in (0..SLICES).rev() {
            let node = Node { flex_grow: 1.0, height: percent(0), ..default() };
            graph.spawn((Bar { age }, node, BackgroundColor(BAR)));
        }
    });
}

pub(super) fn refresh(
    recent: Res<Recent>,
    mut bars: Query<(&Bar, &mut Node, &mut BackgroundColor)>,
) {
    let scale = recent.worst().deepest_rollback.max(USUAL_SCALE_TICKS);
    for (bar, node, mut color) in &mut bars {
        let depth = recent.slice(bar.age).deepest_rollback;
        let height = percent(100.0 * depth as f32 / scale as f32);
        node.map_unchanged(|node| &mut node.height).set_if_neq(height);
        color.set_if_neq(BackgroundColor(match Level::of_rollback(depth) {
            Level::Fine => BAR,
            level => level.color(),
        }));
    }
}
