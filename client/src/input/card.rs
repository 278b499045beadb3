//! Shows the controls: on a card during the first countdown and on a key, and as a menu's table.

use bevy::prelude::*;
use retick::Round;
use retick_arena::Phase;
use retick_bridge::{SimRes, Timeline};

use super::Device;
use super::table::{CARD_BUTTON, CARD_KEY, Legend, legends};
use crate::menu::{self, Menu, Page};
use crate::theme::{ACCENT, FAINT_TEXT, PANEL, SMALL, TEXT, TINY, label, panel};

const LAYER: i32 = 10;
/// The keys that other parts of the program read for themselves.
const OTHER_KEYS: &str = "Esc or Start: menu  ·  M: mute  ·  H: hitboxes  ·  F3: network";

#[derive(Component)]
struct Card(Device);

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Update, update.after(menu::Logic));
}

fn update(
    (keys, pads): (Res<ButtonInput<KeyCode>>, Query<&Gamepad>),
    (phase, round): (Option<Res<SimRes<Phase>>>, Option<Res<SimRes<Round>>>),
    timeline: Option<Res<Timeline>>,
    (menu, device): (Res<Menu>, Res<Device>),
    card: Option<Single<(Entity, &Card)>>,
    mut commands: Commands,
) {
    let is_asked = keys.pressed(CARD_KEY) || pads.iter().any(|pad| pad.pressed(CARD_BUTTON));
    let is_opening = phase.is_some_and(|phase| matches!(**phase, Phase::Countdown { .. }))
        && round.is_some_and(|round| round.number == 1)
        && timeline.is_some_and(|timeline| timeline.seat.is_some());
    let wanted = (*menu.page() == Page::Fight && (is_asked || is_opening)).then_some(*device);
    if card.as_ref().map(|card| card.1.0) == wanted {
        return;
    }
    if let Some(card) = card {
        commands.entity(card.0).despawn();
    }
    let Some(device) = wanted else { return };
    let node =
        Node { position_type: PositionType::Absolute, left: px(16), top: px(220), ..panel() };
    let look = (BackgroundColor(PANEL), GlobalZIndex(LAYER));
    commands.spawn((Card(device), node, look)).with_children(|card| {
        let how = |it: Legend| if device == Device::Gamepad { it.pad } else { it.keys };
        card.spawn(Node { column_gap: px(18), ..default() }).with_children(|columns| {
            columns.spawn(label(lines(|it| it.action.to_owned()), SMALL, FAINT_TEXT));
            columns.spawn(label(lines(how), SMALL, TEXT));
        });
    });
}

fn lines(cell: impl Fn(Legend) -> String) -> String {
    legends().into_iter().map(cell).collect::<Vec<_>>().join("\n")
}

pub(crate) fn table(parent: &mut ChildSpawnerCommands) {
    let row = |[action, keys, pad]: [&str; 3], [first, rest]: [Color; 2], shade| {
        let cell = |text: &str, color, width: f32| {
            (label(text, SMALL, color), Node { width: percent(width), ..default() })
        };
        (
            Node { padding: UiRect::axes(px(12), px(3)), ..default() },
            BackgroundColor(Color::WHITE.with_alpha(shade)),
            children![cell(action, first, 34.0), cell(keys, rest, 40.0), cell(pad, rest, 26.0)],
        )
    };
    let node = Node { flex_direction: FlexDirection::Column, ..default() };
    parent.spawn(node).with_children(|table| {
        table.spawn(row(["", "Keyboard and mouse", "Gamepad"], [ACCENT; 2], 0.0));
        for (index, Legend { action, keys, pad }) in legends().into_iter().enumerate() {
            let shade = if index % 2 == 0 { 0.012 } else { 0.0 };
            table.spawn(row([action, &keys, &pad], [FAINT_TEXT, TEXT], shade));
        }
    });
    parent.spawn(label(OTHER_KEYS, TINY, TEXT));
}
