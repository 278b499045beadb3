//! The table at the end of a round.

use bevy::prelude::*;
use retick::Seat;
use retick_arena::{Fighter, Outcome, Rule, Standing};
use retick_bridge::{Sim, Vanished};

use super::{Fight, Hud, Layer, Parent, Widget, across, chip, column, line, portrait, row, show};
use crate::theme::{
    ACCENT, BODY, FAINT_TEXT, INK, PANEL, RAISED, SMALL, TEXT, TINY, TITLE, fitted, panel,
    seat_color, seat_text_color,
};

/// The last blow is seen before the table covers it.
const DELAY_TICKS: u64 = 60;
/// Any wider would reach under the network overlay.
const WIDTH: f32 = 680.0;
/// What the menu's buttons take of the window's bottom.
const BUTTONS_HEIGHT: f32 = 96.0;
const PLACE_WIDTH: f32 = 58.0;
const NAME_WIDTH: f32 = 164.0;
const FIGURE_WIDTH: f32 = 60.0;

#[derive(Component, PartialEq)]
struct Results {
    title: String,
    color: Color,
    subtitle: String,
    rule: Rule,
    rows: Vec<Row>,
    top: f32,
}

#[derive(PartialEq)]
struct Row {
    standing: Standing,
    place: String,
    name: String,
    look: String,
    is_local: bool,
    is_bot: bool,
}

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, describe.pipe(show::<Results>).in_set(Hud));
}

pub(super) fn are_due(fight: &Fight) -> bool {
    let now = fight.timeline.tick;
    let is_late = |since| now >= since + DELAY_TICKS || fight.phase.ticks_left(now) == 0;
    fight.verdict().is_some_and(|(_, since)| is_late(since))
}

fn describe(fight: Fight, fighters: Query<&Sim<Fighter>, Without<Vanished>>) -> Option<Results> {
    let (outcome, _) = fight.verdict().filter(|_| are_due(&fight))?;
    let look = |seat: Seat| {
        let fighter = fighters.iter().find(|fighter| fighter.seat == seat)?;
        Some(fight.character(fighter)?.look.clone())
    };
    let rows = outcome.standings.iter().map(|&standing| Row {
        standing,
        place: place(outcome, standing.place),
        name: fight.name(standing.seat),
        look: look(standing.seat).unwrap_or_default(),
        is_local: fight.timeline.is_local(standing.seat),
        is_bot: fight.is_bot(standing.seat),
    });
    let (title, color) = match outcome.winner {
        None => ("It's a tie!".to_owned(), TEXT),
        Some(seat) if fight.timeline.is_local(seat) => ("You win!".to_owned(), ACCENT),
        Some(seat) => {
            let name = fitted(&fight.name(seat), TITLE, WIDTH * 0.68);
            (format!("{name} wins!"), seat_text_color(seat))
        }
    };
    let stage = fight.data.get(fight.config.stage).map_or("", |stage| &stage.name);
    let subtitle = format!("{} · Round {}", fitted(stage, SMALL, WIDTH / 2.0), fight.round.number);
    let (rule, top) = (fight.config.rule, fight.top());
    Some(Results { title, color, subtitle, rule, rows: rows.collect(), top })
}

/// A shared place has an equals sign.
fn place(outcome: &Outcome, place: u8) -> String {
    let is_shared = outcome.standings.iter().filter(|it| it.place == place).count() > 1;
    let ending = match place {
        1 => "st",
        2 => "nd",
        3 => "rd",
        _ => "th",
    };
    format!("{}{place}{ending}", if is_shared { "=" } else { "" })
}

impl Widget for Results {
    const LAYER: Layer = Layer::Middle;

    fn draw(&self, root: &mut EntityCommands) {
        let middle = JustifyContent::Center;
        let area = Node { bottom: px(BUTTONS_HEIGHT), justify_content: middle, ..across(self.top) };
        let frame = Node {
            width: px(WIDTH),
            padding: UiRect::new(px(18), px(18), px(8), px(18)),
            align_items: AlignItems::Center,
            border: UiRect::all(px(3)),
            border_radius: BorderRadius::all(px(22)),
            ..panel()
        };
        root.insert(area).with_children(|area| {
            let look = (BackgroundColor(PANEL.with_alpha(1.0)), BorderColor::all(self.color));
            area.spawn((frame, look)).with_children(|board| {
                board.spawn(line(&self.title, TITLE, self.color));
                board.spawn(line(&self.subtitle, SMALL, FAINT_TEXT));
                board.spawn(Node { width: percent(100), ..column(4.0) }).with_children(|table| {
                    table.spawn(table_row(26.0)).with_children(|head| self.headings(head));
                    self.rows.iter().for_each(|row| row.draw(table, self.rule));
                });
            });
        });
    }
}

impl Results {
    fn headings(&self, parent: &mut Parent) {
        parent.spawn(Node { flex_grow: 1.0, ..default() });
        let stocks = (self.rule == Rule::Stock).then_some("Stocks");
        for heading in stocks.into_iter().chain(["Points", "KOs", "Falls", "Damage"]) {
            parent.spawn(cell(heading.to_owned(), TINY, FAINT_TEXT, FIGURE_WIDTH));
        }
    }
}

impl Row {
    fn draw(&self, parent: &mut Parent, rule: Rule) {
        let Standing { seat, place, stocks, score, .. } = self.standing;
        let (ground, color) = match place {
            1 => (RAISED.mix(&seat_color(seat), 0.25), ACCENT),
            _ => (RAISED.with_alpha(0.55), TEXT),
        };
        parent.spawn((table_row(44.0), BackgroundColor(ground))).with_children(|cells| {
            cells.spawn(cell(self.place.clone(), BODY, color, PLACE_WIDTH));
            cells.spawn(Node { flex_grow: 1.0, ..row(8.0) }).with_children(|who| {
                portrait::draw(who, &self.look, seat_color(seat), 36.0);
                who.spawn(line(fitted(&self.name, BODY, NAME_WIDTH), BODY, TEXT));
                if self.is_local {
                    who.spawn(chip("YOU", INK, TEXT));
                } else if self.is_bot {
                    who.spawn(chip("BOT", FAINT_TEXT, PANEL));
                }
            });
            let stocks = (rule == Rule::Stock).then_some(i32::from(stocks));
            let counts = [score.knockouts, score.falls, score.damage].map(i32::from);
            let figures = stocks.into_iter().chain([i32::from(score.points)]).chain(counts);
            for (index, figure) in figures.enumerate() {
                // The first is what the rule is won by.
                let color = if index == 0 { color } else { FAINT_TEXT };
                cells.spawn(cell(figure.to_string(), BODY, color, FIGURE_WIDTH));
            }
        });
    }
}

fn table_row(height: f32) -> Node {
    Node {
        height: px(height),
        padding: UiRect::horizontal(px(4)),
        border_radius: BorderRadius::all(px(10)),
        ..row(0.0)
    }
}

fn cell(text: String, size: f32, color: Color, width: f32) -> impl Bundle {
    let middle = JustifyContent::Center;
    let node = Node { width: px(width), flex_shrink: 0.0, justify_content: middle, ..default() };
    (node, children![line(text, size, color)])
}
