//! A card for each fighter: its name, health and stocks.

use bevy::prelude::*;
use retick::Seat;
use retick_arena::{Away, Fighter, Health, Stocks, Tuning};
use retick_bridge::{Sim, SimRes, Timeline, Vanished};

use super::{FAINT_TEXT, PANEL, TEXT, centered_row, label, panel};
use crate::view::{seat_color, seat_name};

const TRACK: Color = Color::srgb(0.20, 0.20, 0.30);

#[derive(Component, Default)]
struct Row {
    shown: Vec<Card>,
}

#[derive(Clone, Copy, PartialEq)]
struct Card {
    seat: Seat,
    health: u16,
    full_health: u16,
    stocks: u8,
    is_local: bool,
    is_away: bool,
}

type Standing<'a> = (&'a Sim<Fighter>, &'a Sim<Health>, &'a Sim<Stocks>, Has<Sim<Away>>);

pub(super) fn plugin(app: &mut App) {
    let spawn = |mut commands: Commands| {
        commands.spawn((Row::default(), Node { bottom: px(14), ..centered_row() }));
    };
    app.add_systems(Startup, spawn).add_systems(Update, update.run_if(resource_exists::<Timeline>));
}

fn update(
    timeline: Res<Timeline>,
    tuning: Res<SimRes<Tuning>>,
    fighters: Query<Standing, Without<Vanished>>,
    row: Single<(Entity, &mut Row)>,
    mut commands: Commands,
) {
    let cards = fighters.iter().map(|(fighter, health, stocks, is_away)| Card {
        seat: fighter.seat,
        health: health.points,
        full_health: tuning.fighter.health,
        stocks: stocks.left,
        is_local: timeline.seat == Some(fighter.seat),
        is_away,
    });
    let mut cards: Vec<Card> = cards.collect();
    cards.sort_by_key(|card| card.seat);
    let (entity, mut row) = row.into_inner();
    if row.shown != cards {
        commands.entity(entity).despawn_children().with_children(|row| {
            cards.iter().for_each(|card| _ = row.spawn(card.layout()));
        });
        row.shown = cards;
    }
}

impl Card {
    fn layout(self) -> impl Bundle {
        let color = if self.stocks == 0 { TRACK } else { seat_color(self.seat) };
        let name = format!("{}{}", seat_name(self.seat), if self.is_local { " (you)" } else { "" });
        let state = match self {
            Self { stocks: 0, .. } => "out".to_owned(),
            Self { is_away: true, .. } => "away".to_owned(),
            Self { health: 0, .. } => "down".to_owned(),
            _ => self.health.to_string(),
        };
        let rounded =
            |width, height| Node { width, height, border_radius: BorderRadius::MAX, ..default() };
        let filled = percent(100.0 * f32::from(self.health) / f32::from(self.full_health.max(1)));
        let stock = (
            Node { margin: UiRect::right(px(4)), ..rounded(px(12), px(12)) },
            BackgroundColor(color),
        );
        let spread = JustifyContent::SpaceBetween;
        (
            Node { width: px(150), row_gap: px(6), border: UiRect::all(px(2)), ..panel() },
            BackgroundColor(PANEL),
            BorderColor::all(if self.is_local { TEXT } else { color }),
            children![
                label(
                    name,
                    16.0,
                    if self.stocks == 0 { FAINT_TEXT } else { color.mix(&TEXT, 0.3) }
                ),
                (
                    rounded(percent(100), px(10)),
                    BackgroundColor(TRACK),
                    children![(rounded(filled, percent(100)), BackgroundColor(color))],
                ),
                (
                    Node { justify_content: spread, align_items: AlignItems::Center, ..default() },
                    children![
                        (Node::default(), Children::spawn(vec![stock; self.stocks.into()])),
                        label(state, 16.0, TEXT),
                    ],
                ),
            ],
        )
    }
}
