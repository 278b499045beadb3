//! A card for each fighter, along the bottom of the window.

use bevy::prelude::*;
use retick::Seat;
use retick_arena::{Away, Carrying, Fighter, Rule, Score, Stocks};
use retick_bridge::{Sim, Vanished};

use super::{
    Fight, Hud, Layer, Parent, Widget, chip, column, gauges, line, portrait, results, row, show,
};
use crate::theme::{
    ACCENT, BODY, DESIGN_SIZE, FAINT_TEXT, INK, PANEL, RAISED, SMALL, TEXT, TINY, fitted,
    seat_color,
};

/// How much of the window's bottom the cards take, with the chips on them.
pub(super) const CLEARANCE: f32 = 124.0;
const MARGIN: f32 = 10.0;
const GAP: f32 = 6.0;
const MAX_WIDTH: f32 = 260.0;
/// From this width, the portrait has a column of its own.
const ROOMY_WIDTH: f32 = 230.0;
const PADDING: f32 = 7.0;
const BORDER: f32 = 2.0;
const PIP_SIZE: f32 = 10.0;
/// With less room, a score goes without its unit.
const POINTS_WIDTH: f32 = 46.0;

#[derive(Component, PartialEq)]
struct Cards(Vec<Card>);

#[derive(PartialEq)]
struct Card {
    seat: Seat,
    name: String,
    character: String,
    look: String,
    tally: Tally,
    item: Option<String>,
    is_local: bool,
    is_bot: bool,
    is_away: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Tally {
    Stocks { left: u8, of: u8 },
    Points(i16),
}

type Standing<'a> =
    (&'a Sim<Fighter>, &'a Sim<Stocks>, &'a Sim<Score>, Option<&'a Sim<Carrying>>, Has<Sim<Away>>);

pub(super) fn plugin(app: &mut App) {
    let systems = (describe.pipe(show::<Cards>), gauges::update);
    app.add_systems(Update, systems.chain().in_set(Hud));
}

fn describe(fight: Fight, fighters: Query<Standing, Without<Vanished>>) -> Option<Cards> {
    let cards = fighters.iter().filter_map(|(fighter, stocks, score, carrying, is_away)| {
        let (seat, character) = (fighter.seat, fight.character(fighter)?);
        let item = carrying.and_then(|it| fight.data.get(it.kind));
        Some(Card {
            seat,
            name: fight.name(seat),
            character: character.name.clone(),
            look: character.look.clone(),
            tally: match fight.config.rule {
                Rule::Stock => Tally::Stocks { left: stocks.left, of: fight.config.stocks },
                _ => Tally::Points(score.points),
            },
            item: item.map(|item| item.name.clone()),
            is_local: fight.timeline.is_local(seat),
            is_bot: fight.is_bot(seat),
            is_away,
        })
    });
    let mut cards: Vec<Card> = cards.collect();
    cards.sort_by_key(|card| card.seat);
    (!results::are_due(&fight)).then_some(Cards(cards))
}

impl Widget for Cards {
    const LAYER: Layer = Layer::Edges;

    fn draw(&self, root: &mut EntityCommands) {
        let share = (DESIGN_SIZE.x - 2.0 * MARGIN + GAP) / self.0.len().max(1) as f32;
        let width = (share - GAP).floor().min(MAX_WIDTH);
        root.insert(Node {
            position_type: PositionType::Absolute,
            bottom: px(MARGIN),
            width: percent(100),
            justify_content: JustifyContent::Center,
            ..row(if width < MAX_WIDTH { GAP } else { 3.0 * GAP })
        })
        .with_children(|cards| self.0.iter().for_each(|card| card.draw(cards, width)));
    }
}

impl Card {
    fn is_out(&self) -> bool {
        matches!(self.tally, Tally::Stocks { left: 0, .. })
    }

    fn draw(&self, parent: &mut Parent, width: f32) {
        let color = seat_color(self.seat);
        let frame = Node {
            width: px(width),
            padding: UiRect::axes(px(PADDING), px(6)),
            border: UiRect::all(px(BORDER)),
            border_radius: BorderRadius::all(px(14)),
            ..row(PADDING)
        };
        let edge = BorderColor::all(if self.is_out() { RAISED } else { color });
        let is_roomy = width >= ROOMY_WIDTH;
        let face = if is_roomy { 64.0 } else { 34.0 };
        let text_width = width - 2.0 * BORDER - 3.0 * PADDING - face;
        parent.spawn((frame, BackgroundColor(PANEL), edge)).with_children(|card| {
            if is_roomy {
                portrait::draw(card, &self.look, color, face);
            }
            card.spawn(Node { flex_grow: 1.0, ..column(3.0) }).with_children(|body| {
                body.spawn(Node { height: px(37), ..row(PADDING) }).with_children(|head| {
                    if !is_roomy {
                        portrait::draw(head, &self.look, color, face);
                    }
                    self.heading(head, text_width, if is_roomy { BODY } else { SMALL });
                });
                gauges::draw(body, self.seat);
            });
            if self.is_out() || self.is_away {
                card.spawn(veil());
            }
            self.chips(card, width);
        });
    }

    fn heading(&self, parent: &mut Parent, width: f32, size: f32) {
        parent.spawn(Node { width: px(width), ..column(0.0) }).with_children(|heading| {
            heading.spawn(line(fitted(&self.name, size, width), size, TEXT));
            let spread = JustifyContent::SpaceBetween;
            let node = Node { height: px(14), justify_content: spread, ..row(0.0) };
            heading.spawn(node).with_children(|under| {
                under.spawn(line(fitted(&self.character, TINY, width * 0.66), TINY, FAINT_TEXT));
                self.tally(under, width * 0.42);
            });
        });
    }

    fn tally(&self, parent: &mut Parent, width: f32) {
        let color = seat_color(self.seat);
        let pip = |color| {
            let (size, border_radius) = (px(PIP_SIZE), BorderRadius::MAX);
            (Node { width: size, height: size, border_radius, ..default() }, BackgroundColor(color))
        };
        parent.spawn(row(2.0)).with_children(|tally| match self.tally {
            Tally::Stocks { left, of } if f32::from(of) * (PIP_SIZE + 2.0) <= width => {
                for index in 0..of {
                    tally.spawn(pip(if index < left { color } else { RAISED }));
                }
            }
            Tally::Stocks { left, .. } => {
                tally.spawn(pip(color));
                tally.spawn(line(format!("×{left}"), SMALL, TEXT));
            }
            Tally::Points(points) => {
                tally.spawn(line(points.to_string(), SMALL, ACCENT));
                if width >= POINTS_WIDTH {
                    tally.spawn(line(if points == 1 { "pt" } else { "pts" }, TINY, ACCENT));
                }
            }
        });
    }

    /// They sit on the card's upper edge.
    fn chips(&self, parent: &mut Parent, width: f32) {
        let node = Node {
            position_type: PositionType::Absolute,
            top: px(-15),
            left: px(8),
            right: px(8),
            justify_content: JustifyContent::SpaceBetween,
            ..row(0.0)
        };
        let states = [
            (self.is_out(), "OUT", INK, FAINT_TEXT),
            (self.is_away, "AWAY", INK, ACCENT),
            (self.is_local, "YOU", INK, TEXT),
            (self.is_bot, "BOT", FAINT_TEXT, RAISED),
        ];
        parent.spawn(node).with_children(|chips| {
            match states.into_iter().find(|(applies, ..)| *applies) {
                Some((_, word, color, ground)) => chips.spawn(chip(word, color, ground)),
                None => chips.spawn(Node::default()),
            };
            if let Some(item) = &self.item {
                chips.spawn(chip(fitted(item, TINY, width * 0.4), INK, ACCENT));
            }
        });
    }
}

/// Dims the card of a fighter who takes no part.
fn veil() -> impl Bundle {
    let node = Node {
        position_type: PositionType::Absolute,
        left: px(0),
        top: px(0),
        width: percent(100),
        height: percent(100),
        border_radius: BorderRadius::all(px(12)),
        ..default()
    };
    (node, BackgroundColor(PANEL.with_alpha(0.85)))
}
