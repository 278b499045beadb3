//! Buttons, dials and text fields.

use bevy::prelude::*;

use super::Parent;
use super::mouse::Target;
use crate::choices::Dial;
use crate::menu::model::{Act, Control, Layout, Row, Stroke, View};
use crate::theme::{
    ACCENT, BODY, FAINT_TEXT, HEADING, INK, RAISED, SMALL, TEXT, TINY, fitted, label,
};

/// A longer list is shown a sheet at a time.
const ROWS_PER_SHEET: usize = 11;
const PADDING: f32 = 16.0;
const LABEL_WIDTH: f32 = 124.0;
const ARROW_WIDTH: f32 = 32.0;
const DETAIL_WIDTH: f32 = 180.0;
const GROUP_GAP: f32 = 9.0;
const BUTTON: Color = Color::srgb(0.23, 0.23, 0.50);
/// Of the button that a page is for.
const GO: Color = Color::srgb(0.10, 0.50, 0.30);

pub(super) fn list(parent: &mut Parent, view: &View, width: f32) {
    let sheet = view.focus / ROWS_PER_SHEET;
    let rows = view.rows.iter().enumerate().skip(sheet * ROWS_PER_SHEET).take(ROWS_PER_SHEET);
    let height = if view.layout == Layout::Front { 40 } else { 37 };
    for (index, row) in rows {
        let gap = if index > 0 && starts_group(row) { GROUP_GAP } else { 0.0 };
        let node = Node {
            height: px(height),
            margin: UiRect::top(px(gap)),
            justify_content: JustifyContent::SpaceBetween,
            ..bar()
        };
        draw(parent, node, (index, row), index == view.focus, width);
    }
    let sheets = view.rows.len().div_ceil(ROWS_PER_SHEET);
    if sheets > 1 {
        let text = format!("Page {} of {sheets}: go on down for more", sheet + 1);
        parent.spawn(label(text, TINY, FAINT_TEXT));
    }
}

pub(super) fn buttons(parent: &mut Parent, view: &View) {
    const WIDTH: f32 = 240.0;
    for (index, row) in view.rows.iter().enumerate() {
        let justify_content = JustifyContent::Center;
        let node = Node { width: px(WIDTH), height: px(54), justify_content, ..bar() };
        draw(parent, node, (index, row), index == view.focus, WIDTH);
    }
}

fn starts_group(row: &Row) -> bool {
    matches!(
        row.control,
        Control::Dial(Dial::Character | Dial::Stage)
            | Control::Button(Act::Back | Act::Leave | Act::Quit)
            | Control::Button(Act::Join { spectates: false } | Act::Meet { spectates: false })
    )
}

fn goes_ahead(act: &Act) -> bool {
    use Act::*;
    matches!(act, PlayBots | Host | Create | SendPassword | ToggleReady)
        || matches!(act, Join { spectates: false } | Meet { spectates: false })
}

fn bar() -> Node {
    Node {
        flex_shrink: 0.0,
        align_items: AlignItems::Center,
        padding: UiRect::horizontal(px(PADDING)),
        border: UiRect::bottom(px(3)),
        border_radius: BorderRadius::all(px(10)),
        ..default()
    }
}

fn draw(
    parent: &mut Parent,
    node: Node,
    (index, row): (usize, &Row),
    is_focused: bool,
    width: f32,
) {
    let is_button = matches!(row.control, Control::Button(_));
    let (ground, strong, faint) = match &row.control {
        Control::Locked if is_focused => (RAISED, TEXT, FAINT_TEXT),
        Control::Locked => (Color::NONE, FAINT_TEXT, FAINT_TEXT),
        _ if is_focused => (ACCENT, INK, INK),
        Control::Button(act) if goes_ahead(act) => (GO, TEXT, TEXT),
        Control::Button(_) => (BUTTON, TEXT, FAINT_TEXT),
        _ => (RAISED.with_alpha(0.6), TEXT, FAINT_TEXT),
    };
    let line = |text: &str, size, color, room| {
        (label(fitted(text, size, room), size, color), TextLayout::no_wrap())
    };
    let inner = width - 2.0 * PADDING;
    let value_width = inner - LABEL_WIDTH;
    let target = Target { row: index, click: is_button.then_some(Stroke::Accept) };
    let lip = if is_button || is_focused { ground.mix(&INK, 0.4) } else { ground };
    parent.spawn((node, BackgroundColor(ground), BorderColor::all(lip), target)).with_children(
        |bar| match &row.control {
            Control::Button(_) if row.value.is_empty() => {
                _ = bar.spawn(line(&row.label, BODY, strong, inner));
            }
            Control::Button(_) => {
                bar.spawn(line(&row.label, BODY, strong, inner - DETAIL_WIDTH));
                bar.spawn(line(&row.value, SMALL, faint, DETAIL_WIDTH));
            }
            Control::Dial(_) | Control::Locked => {
                bar.spawn(line(&row.label, BODY, faint, LABEL_WIDTH));
                let is_locked = row.control == Control::Locked;
                let arrow = |sign, click| {
                    let node = Node { width: px(ARROW_WIDTH), height: percent(100), ..centred() };
                    let text = label(if is_locked { "" } else { sign }, HEADING, faint);
                    let node = Node { padding: UiRect::bottom(px(5)), ..node };
                    (node, Target { row: index, click: Some(click) }, children![text])
                };
                let room = value_width - 2.0 * ARROW_WIDTH + PADDING;
                bar.spawn((
                    Node { height: percent(100), margin: UiRect::right(px(-PADDING)), ..default() },
                    children![
                        arrow("‹", Stroke::Left),
                        (
                            Node { width: px(room), ..centred() },
                            Target { row: index, click: Some(Stroke::Right) },
                            children![line(&row.value, BODY, strong, room)],
                        ),
                        arrow("›", Stroke::Right),
                    ],
                ));
            }
            Control::Text(field, _) => {
                bar.spawn(line(&row.label, BODY, faint, LABEL_WIDTH));
                text_box(
                    bar,
                    &row.value,
                    field.placeholder(),
                    is_focused,
                    value_width + PADDING - 5.0,
                );
            }
        },
    );
}

fn centred() -> Node {
    Node { align_items: AlignItems::Center, justify_content: JustifyContent::Center, ..default() }
}

fn text_box(bar: &mut Parent, text: &str, placeholder: &str, is_focused: bool, width: f32) {
    // A text that is too long runs out to the left, so that its end stays in sight.
    let node = Node {
        width: px(width),
        height: px(28),
        flex_shrink: 0.0,
        margin: UiRect::right(px(5.0 - PADDING)),
        padding: UiRect::horizontal(px(8)),
        justify_content: JustifyContent::FlexEnd,
        overflow: Overflow::clip(),
        border_radius: BorderRadius::all(px(7)),
        ..default()
    };
    let content =
        Node { flex_grow: 1.0, flex_shrink: 0.0, align_items: AlignItems::Center, ..default() };
    bar.spawn((node, BackgroundColor(INK))).with_children(|node| {
        node.spawn(content).with_children(|content| {
            content.spawn((label(text, BODY, TEXT), TextLayout::no_wrap()));
            if is_focused {
                let caret = Node { width: px(2), height: px(20), ..default() };
                content.spawn((caret, BackgroundColor(ACCENT)));
            }
            if text.is_empty() {
                let faint = FAINT_TEXT.with_alpha(0.35);
                content.spawn((label(placeholder, BODY, faint), TextLayout::no_wrap()));
            }
        });
    });
}
