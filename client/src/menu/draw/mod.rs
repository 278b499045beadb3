//! Draws the menu's view, anew whenever that changes.

mod extras;
mod mouse;
mod rows;
mod sheet;

use bevy::prelude::*;
use bevy::ui::FocusPolicy;

use super::model::{Control, Extra, Layout, Menu, Note, View};
use crate::input::{self, Device};
use crate::theme::{
    ACCENT, ALARM, BODY, FAINT_TEXT, HEADING, INK, PANEL, SMALL, TEXT, TITLE, fitted, label, panel,
};
use crate::view::Showcase;

const PANEL_TOP: Color = Color::srgb(0.12, 0.10, 0.30);
const PANEL_WIDTH: f32 = 480.0;
const PANEL_PADDING: f32 = 36.0;
const DIALOG_WIDTH: f32 = 660.0;
const DIALOG_PADDING: f32 = 28.0;
const LAYER: i32 = 20;

type Parent<'a> = ChildSpawnerCommands<'a>;

#[derive(Component)]
struct Drawn(View, Device);

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Update, mouse::read.before(super::Logic))
        .add_systems(Update, (redraw, showcase).after(super::Logic));
}

fn showcase(menu: Res<Menu>, mut showcase: ResMut<Showcase>) {
    let (stage, loadout) = (menu.choices.config.stage, menu.choices.loadout);
    if (showcase.stage, showcase.loadout) != (stage, loadout) {
        (showcase.stage, showcase.loadout) = (stage, loadout);
    }
}

fn redraw(
    menu: Res<Menu>,
    device: Res<Device>,
    drawn: Option<Single<(Entity, &Drawn)>>,
    mut commands: Commands,
) {
    let view = menu.view();
    if let Some((entity, drawn)) = drawn.as_deref() {
        if (&drawn.0, drawn.1) == (&view, *device) {
            return;
        }
        commands.entity(*entity).despawn();
    }
    // The view holds a password only as dots.
    tracing::debug!("showing: {view}");
    let mut root = commands.spawn((whole_window(), GlobalZIndex(LAYER)));
    root.with_children(|root| match view.layout {
        Layout::Hidden => {}
        Layout::Front | Layout::Panel => {
            side_panel(root, &view, *device);
            extras::beside_panel(root, &view.extra, &menu.choices);
        }
        Layout::Dialog => dialog(root, &view, *device),
        Layout::Strip => strip(root, &view),
    });
    root.insert(Drawn(view, *device));
}

fn whole_window() -> Node {
    Node {
        position_type: PositionType::Absolute,
        width: percent(100),
        height: percent(100),
        ..default()
    }
}

fn column(gap: f32) -> Node {
    Node { flex_direction: FlexDirection::Column, row_gap: px(gap), ..default() }
}

fn side_panel(root: &mut Parent, view: &View, device: Device) {
    let node = Node {
        width: px(PANEL_WIDTH),
        flex_shrink: 0.0,
        padding: UiRect::axes(px(PANEL_PADDING), px(18)),
        border: UiRect::right(px(3)),
        ..column(10.0)
    };
    let shades = LinearGradient::to_bottom(vec![PANEL_TOP.into(), PANEL.with_alpha(1.0).into()]);
    let look = (BackgroundGradient::from(shades), BorderColor::all(ACCENT));
    root.spawn((node, look, FocusPolicy::Block)).with_children(|panel| {
        if view.layout == Layout::Front {
            logo(panel, &view.title);
        } else {
            let title = fitted(&view.title, HEADING, PANEL_WIDTH - 2.0 * PANEL_PADDING);
            panel.spawn(label(title, HEADING, ACCENT));
        }
        panel.spawn(column(5.0)).with_children(|list| {
            rows::list(list, view, PANEL_WIDTH - 2.0 * PANEL_PADDING);
        });
        notes(panel, view, SMALL);
        panel.spawn(Node { flex_grow: 1.0, ..default() });
        // An alarm can be long, and matters more.
        if !view.notes.iter().any(|note| matches!(note, Note::Alarm(_))) {
            hint(panel, view);
        }
        footer(panel, view, device);
    });
}

fn logo(panel: &mut Parent, title: &str) {
    let (first, second) = title.split_once(' ').unwrap_or_default();
    panel.spawn((
        Node { margin: UiRect::new(px(0), px(0), px(28), px(30)), ..column(0.0) },
        children![
            label(first.to_uppercase(), HEADING, TEXT),
            (
                label(second.to_uppercase(), TITLE * 1.5, ACCENT),
                Node { margin: UiRect::new(px(-3), px(0), px(-16), px(-6)), ..default() },
            ),
            label("Bees and penguins settle it.", SMALL, FAINT_TEXT),
        ],
    ));
}

fn dialog(root: &mut Parent, view: &View, device: Device) {
    let veil = Node {
        align_items: AlignItems::Center,
        justify_content: JustifyContent::Center,
        ..whole_window()
    };
    let is_small = view.notes.is_empty() && view.extra == Extra::None;
    let width = if is_small { PANEL_WIDTH } else { DIALOG_WIDTH };
    let node = Node {
        width: px(width),
        padding: UiRect::axes(px(DIALOG_PADDING), px(20)),
        border: UiRect::all(px(2)),
        row_gap: px(12),
        ..panel()
    };
    let look = (BackgroundColor(PANEL.with_alpha(1.0)), BorderColor::all(ACCENT));
    let inner = width - 2.0 * DIALOG_PADDING;
    root.spawn((veil, BackgroundColor(INK.with_alpha(0.6)), FocusPolicy::Block)).with_children(
        |veil| {
            veil.spawn((node, look)).with_children(|dialog| {
                dialog.spawn(label(fitted(&view.title, HEADING, inner), HEADING, ACCENT));
                notes(dialog, view, BODY);
                if view.extra == Extra::Controls {
                    input::card::table(dialog);
                }
                dialog.spawn(column(6.0)).with_children(|list| rows::list(list, view, inner));
                if view.rows.iter().any(|row| !row.hint.is_empty()) {
                    hint(dialog, view);
                }
                footer(dialog, view, device);
            });
        },
    );
}

fn strip(root: &mut Parent, view: &View) {
    let node = Node {
        position_type: PositionType::Absolute,
        bottom: px(30),
        width: percent(100),
        justify_content: JustifyContent::Center,
        column_gap: px(16),
        ..default()
    };
    root.spawn(node).with_children(|strip| rows::buttons(strip, view));
}

fn notes(parent: &mut Parent, view: &View, size: f32) {
    let wrap = TextLayout::linebreak(LineBreak::WordOrCharacter);
    for note in &view.notes {
        match note {
            Note::Plain(text) => parent.spawn((label(text, size, TEXT), wrap)),
            Note::Alarm(text) => parent.spawn((label(text, size, ALARM), wrap)),
            // Bevy's own font has even columns, in which two keys can be compared.
            Note::Key(heading, digits) => parent.spawn((
                column(2.0),
                children![
                    label(*heading, SMALL, FAINT_TEXT),
                    (Text::new(digits), TextFont::from_font_size(BODY), TextColor(TEXT)),
                ],
            )),
        };
    }
}

fn hint(parent: &mut Parent, view: &View) {
    let text = view.focused().map_or("", |row| &row.hint);
    let node = Node { min_height: px(22), flex_shrink: 0.0, ..column(0.0) };
    parent.spawn((node, children![label(text, SMALL, FAINT_TEXT)]));
}

fn footer(parent: &mut Parent, view: &View, device: Device) {
    let control = view.focused().map(|row| &row.control);
    let mut keys = match (control, device) {
        (Some(Control::Text(..)), Device::Gamepad) => {
            vec![("X", "add"), ("LB RB", "turn"), ("Y", "erase")]
        }
        (Some(Control::Dial(_)), Device::Keyboard) => vec![("Arrows", "choose, change")],
        (Some(Control::Dial(_)), Device::Gamepad) => vec![("Stick", "choose, change")],
        _ if view.rows.len() < 2 => Vec::new(),
        (_, Device::Keyboard) => vec![("Arrows", "choose")],
        (_, Device::Gamepad) => vec![("Stick", "choose")],
    };
    let [accept, back] = if device == Device::Gamepad { ["A", "B"] } else { ["Enter", "Esc"] };
    keys.push((accept, "accept"));
    keys.extend((view.layout != Layout::Front).then_some((back, "back")));
    input::keycap::prompts(parent, &keys);
}
