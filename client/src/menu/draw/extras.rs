//! What lies over the backdrop, to the right of the panel.

use bevy::prelude::*;

use super::{Parent, column, sheet};
use crate::choices::Choices;
use crate::menu::model::{Extra, Presence, Room, Sitter};
use crate::theme::{
    ACCENT, ALARM, BODY, FAINT_TEXT, GOOD, HEADING, PANEL, SMALL, TEXT, TINY, fitted, label, panel,
    seat_color, shadow,
};

const CARD_WIDTH: f32 = 182.0;

pub(super) fn beside_panel(root: &mut Parent, extra: &Extra, choices: &Choices) {
    let node = Node {
        flex_grow: 1.0,
        flex_basis: px(0),
        align_items: AlignItems::Center,
        padding: UiRect::axes(px(16), px(24)),
        ..column(6.0)
    };
    let gap = || Node { flex_grow: 1.0, ..default() };
    root.spawn(node).with_children(|side| match extra {
        Extra::Fighter(fighter) => {
            side.spawn(gap());
            sheet::fighter(side, fighter);
        }
        Extra::Arena(name, description) => {
            side.spawn(gap());
            sheet::arena(side, name, description);
        }
        Extra::Room(room) => {
            side.spawn(gap());
            invitation(side, room);
            if room.spectators > 0 {
                let text = format!("{} watching", room.spectators);
                side.spawn((label(text, SMALL, TEXT), shadow(SMALL)));
            }
            let cards = Node {
                max_width: px(4.0 * (CARD_WIDTH + 8.0)),
                flex_wrap: FlexWrap::Wrap,
                justify_content: JustifyContent::Center,
                column_gap: px(8),
                row_gap: px(8),
                ..default()
            };
            side.spawn(cards).with_children(|cards| {
                room.seats.iter().for_each(|sitter| card(cards, sitter, room, choices));
            });
        }
        Extra::None | Extra::Controls => {}
    });
}

fn invitation(side: &mut Parent, room: &Room) {
    let Some((first, others)) = room.addresses.split_first() else { return };
    let node = Node {
        flex_direction: FlexDirection::Row,
        flex_wrap: FlexWrap::Wrap,
        align_items: AlignItems::Center,
        justify_content: JustifyContent::Center,
        column_gap: px(14),
        padding: UiRect::axes(px(18), px(4)),
        ..panel()
    };
    side.spawn((node, BackgroundColor(PANEL))).with_children(|panel| {
        panel.spawn(label("Friends join by address", SMALL, TEXT));
        panel.spawn(label(first.to_string(), if first.is_ipv4() { HEADING } else { BODY }, ACCENT));
        for other in others {
            panel.spawn(label(format!("or {other}"), SMALL, FAINT_TEXT));
        }
    });
}

fn card(cards: &mut Parent, sitter: &Sitter, room: &Room, choices: &Choices) {
    let (state, color) = match sitter.presence {
        Presence::Open => ("Waiting…", FAINT_TEXT),
        Presence::Bot => ("Ready", GOOD),
        Presence::Away => ("Away", ALARM),
        Presence::Here if room.config.is_none() => ("Here", GOOD),
        Presence::Here => ("Not ready", ACCENT),
        Presence::Ready => ("Ready", GOOD),
    };
    let is_open = sitter.presence == Presence::Open;
    let name = sitter.name.as_deref().unwrap_or(if is_open { "Open seat" } else { "Bot" });
    let character = sitter.loadout.map(|loadout| choices.entry(loadout.character).name.as_str());
    let roles = [character, sitter.is_own.then_some("you"), sitter.leads.then_some("leader")];
    let details = roles.into_iter().flatten().collect::<Vec<_>>().join(", ");
    let node = Node {
        width: px(CARD_WIDTH),
        height: px(76),
        padding: UiRect::axes(px(12), px(6)),
        border: UiRect::left(px(6)),
        border_radius: BorderRadius::all(px(10)),
        justify_content: JustifyContent::SpaceBetween,
        ..panel()
    };
    let line = |text: &str, size, color| {
        (label(fitted(text, size, CARD_WIDTH - 26.0), size, color), TextLayout::no_wrap())
    };
    cards.spawn((
        node,
        BackgroundColor(PANEL),
        BorderColor::all(seat_color(sitter.seat).with_alpha(if is_open { 0.25 } else { 1.0 })),
        children![
            line(name, BODY, if is_open { FAINT_TEXT } else { TEXT }),
            line(&details, TINY, FAINT_TEXT),
            line(state, SMALL, color),
        ],
    ));
}
