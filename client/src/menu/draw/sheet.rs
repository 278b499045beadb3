//! The plates over the backdrop that describe the chosen fighter and arena.

use bevy::prelude::*;

use super::{Parent, column};
use crate::menu::model::{Bar, Sheet};
use crate::theme::{
    ACCENT, ALARM, FAINT_TEXT, GOOD, HEADING, PANEL, RAISED, SMALL, TEXT, TINY, fitted, label,
    panel,
};

const TEXT_WIDTH: f32 = 380.0;
const BAR_WIDTH: f32 = 170.0;

pub(super) fn fighter(parent: &mut Parent, sheet: &Sheet) {
    let node = Node {
        flex_direction: FlexDirection::Row,
        column_gap: px(28),
        padding: UiRect::axes(px(22), px(12)),
        ..panel()
    };
    let named = |slot: &str, name: &str| {
        let name = label(fitted(name, SMALL, TEXT_WIDTH / 2.0), SMALL, TEXT);
        (column(0.0), children![label(slot, TINY, FAINT_TEXT), name])
    };
    parent.spawn((node, BackgroundColor(PANEL))).with_children(|plate| {
        plate.spawn((
            Node { width: px(TEXT_WIDTH), ..column(3.0) },
            children![
                label(fitted(&sheet.name, HEADING, TEXT_WIDTH), HEADING, ACCENT),
                label(&sheet.description, SMALL, TEXT),
                (
                    Node { column_gap: px(32), margin: UiRect::top(px(4)), ..default() },
                    children![named("SPECIAL", &sheet.special), named("ULTIMATE", &sheet.ultimate)],
                ),
            ],
        ));
        plate
            .spawn(Node { justify_content: JustifyContent::SpaceEvenly, ..column(2.0) })
            .with_children(|bars| sheet.bars.iter().for_each(|it| _ = bars.spawn(bar(*it))));
    });
}

/// What the style and the equipment add is green, and what they take is red.
fn bar(Bar { label: name, plain, tuned }: Bar) -> impl Bundle {
    let length = |share: f32, color| {
        let node = Node {
            position_type: PositionType::Absolute,
            width: percent(100.0 * share),
            height: percent(100),
            border_radius: BorderRadius::all(px(3)),
            ..default()
        };
        (node, BackgroundColor(color))
    };
    let change = if tuned > plain { GOOD } else { ALARM };
    let lengths = children![
        length(1.0, RAISED),
        length(plain.max(tuned), if tuned == plain { Color::NONE } else { change }),
        length(plain.min(tuned), ACCENT),
    ];
    (
        Node { align_items: AlignItems::Center, ..default() },
        children![
            (label(name, TINY, FAINT_TEXT), Node { width: px(74), ..default() }),
            (Node { width: px(BAR_WIDTH), height: px(10), ..default() }, lengths),
        ],
    )
}

pub(super) fn arena(parent: &mut Parent, name: &str, description: &str) {
    parent.spawn((
        Node { align_items: AlignItems::Center, ..panel() },
        BackgroundColor(PANEL),
        children![label(name, HEADING, ACCENT), label(description, SMALL, TEXT)],
    ));
}
