//! Shows the controls: on a card as a match opens and on a key, and as a menu's table.

use bevy::prelude::*;
use retick::Round;
use retick_arena::{Phase, TICKS_PER_SECOND};
use retick_bridge::{SimRes, Timeline};

use super::Device;
use super::keycap::{keycap, prompts};
use super::table::{CARD_BUTTON, CARD_KEY, Legend, legends};
use crate::ending::Ending;
use crate::menu::{self, Menu, Page};
use crate::theme::{ACCENT, FAINT_TEXT, PANEL, SMALL, TEXT, TINY, label, panel};

const LAYER: i32 = 10;
/// A countdown alone is too short to read the card.
const OPENING_TICKS: u64 = 6 * TICKS_PER_SECOND as u64;
/// The keys that other parts of the program read for themselves.
const OTHER_KEYS: [(&str, &str); 3] = [("F3", "network"), ("H", "hitboxes"), ("M", "mute")];

#[derive(Component, Clone, Copy, PartialEq)]
struct Card {
    device: Device,
    /// Otherwise it only says how to open it.
    is_open: bool,
}

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Update, update.after(menu::Logic));
}

fn update(
    (keys, pads): (Res<ButtonInput<KeyCode>>, Query<&Gamepad>),
    phase: Option<Res<SimRes<Phase>>>,
    round: Option<Res<SimRes<Round>>>,
    timeline: Option<Res<Timeline>>,
    (menu, device, ending): (Res<Menu>, Res<Device>, Res<Ending>),
    card: Option<Single<(Entity, &Card)>>,
    mut commands: Commands,
) {
    let is_asked = keys.pressed(CARD_KEY) || pads.iter().any(|pad| pad.pressed(CARD_BUTTON));
    let now = timeline.filter(|timeline| timeline.seat.is_some()).map(|timeline| timeline.tick);
    let is_opening = round.is_some_and(|round| round.number == 1)
        && phase.zip(now).is_some_and(|(phase, now)| match **phase {
            Phase::Countdown { .. } => true,
            Phase::Play { since, .. } => now < since + OPENING_TICKS,
            Phase::Results { .. } => false,
        });
    let is_shown = *menu.page() == Page::Fight && (is_asked || !ending.is_last_session());
    let wanted = is_shown.then_some(Card { device: *device, is_open: is_asked || is_opening });
    if card.as_ref().map(|card| *card.1) == wanted {
        return;
    }
    if let Some(card) = card {
        commands.entity(card.0).despawn();
    }
    let Some(card) = wanted else { return };
    let node = Node {
        position_type: PositionType::Absolute,
        left: px(12),
        top: px(12),
        row_gap: px(3),
        padding: UiRect::axes(px(10), px(7)),
        ..panel()
    };
    let shade = BackgroundColor(PANEL.with_alpha(if card.is_open { 0.93 } else { 0.75 }));
    commands.spawn((card, node, shade, GlobalZIndex(LAYER))).with_children(|it| draw(it, card));
}

fn draw(parent: &mut ChildSpawnerCommands, Card { device, is_open }: Card) {
    for legend in legends().into_iter().filter(|_| is_open) {
        parent.spawn(Node { align_items: AlignItems::Center, ..default() }).with_children(|row| {
            let cell = Node { width: px(104), ..default() };
            row.spawn((label(legend.action, TINY, TEXT), TextLayout::no_wrap(), cell));
            let names = if device == Device::Gamepad { &legend.pad } else { &legend.keys };
            keycaps(row, names, Val::Auto);
        });
    }
    if is_open {
        parent.spawn(Node { height: px(4), ..default() });
        prompts(parent, &OTHER_KEYS);
    }
    prompts(parent, &own_keys(device));
}

fn own_keys(device: Device) -> [(&'static str, &'static str); 2] {
    match device {
        Device::Keyboard => [("Tab", "controls"), ("Esc", "menu")],
        Device::Gamepad => [("Select", "controls"), ("Start", "menu")],
    }
}

fn keycaps(row: &mut ChildSpawnerCommands, names: &[String], width: Val) {
    row.spawn(Node { width, column_gap: px(4), ..default() })
        .with_children(|cell| names.iter().for_each(|name| _ = cell.spawn(keycap(name))));
}

pub(crate) fn table(parent: &mut ChildSpawnerCommands) {
    let widths = [percent(34), percent(40), percent(26)];
    let cell = |text: &str, color, width| {
        (label(text, SMALL, color), TextLayout::no_wrap(), Node { width, ..default() })
    };
    let row = |shade| {
        let padding = UiRect::axes(px(12), px(3));
        let node = Node { padding, align_items: AlignItems::Center, ..default() };
        (node, BackgroundColor(Color::WHITE.with_alpha(shade)))
    };
    let node = Node { flex_direction: FlexDirection::Column, ..default() };
    parent.spawn(node).with_children(|table| {
        table.spawn(row(0.0)).with_children(|row| {
            for (heading, width) in ["", "Keyboard and mouse", "Gamepad"].into_iter().zip(widths) {
                row.spawn(cell(heading, ACCENT, width));
            }
        });
        for (index, Legend { action, keys, pad }) in legends().into_iter().enumerate() {
            table.spawn(row(if index % 2 == 0 { 0.012 } else { 0.0 })).with_children(|row| {
                row.spawn(cell(action, FAINT_TEXT, widths[0]));
                keycaps(row, &keys, widths[1]);
                keycaps(row, &pad, widths[2]);
            });
        }
    });
    prompts(parent, &[&own_keys(Device::Keyboard)[..], &OTHER_KEYS].concat());
}
