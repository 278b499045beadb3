//! Who knocked out whom. Only confirmed knockouts are told, so no line is ever taken back.

use bevy::prelude::*;
use retick::{Seat, Tick};
use retick_arena::{Arena, Event, Seats};
use retick_bridge::{EventConfirmed, TimelineReset};

use super::{Fight, Hud, Layer, Widget, cards, column, line, pill, results, show};
use crate::screen::Screen;
use crate::theme::{FAINT_TEXT, PANEL, SMALL, TINY, fitted, seat_text_color};

/// More would reach the card of controls.
const MAX_LINES: usize = 3;
const SHOWN_TICKS: u64 = 300;
const NAME_WIDTH: f32 = 104.0;

#[derive(Resource, Default)]
struct Knockouts(Vec<Knockout>);

struct Knockout {
    tick: Tick,
    seat: Seat,
    by: Seats,
    ring_out: bool,
}

#[derive(Component, PartialEq)]
struct Feed {
    lines: Vec<Vec<Phrase>>,
}

#[derive(PartialEq)]
enum Phrase {
    Name(Seat, String),
    Words(String),
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Knockouts>()
        .add_systems(OnExit(Screen::Match), |mut all: ResMut<Knockouts>| all.0.clear())
        .add_systems(Update, (listen, describe.pipe(show::<Feed>)).chain().in_set(Hud));
}

fn listen(
    fight: Fight,
    mut events: MessageReader<EventConfirmed<Arena>>,
    mut resets: MessageReader<TimelineReset>,
    mut knockouts: ResMut<Knockouts>,
) {
    let knockouts = &mut knockouts.0;
    if resets.read().count() > 0 {
        knockouts.clear();
    }
    for news in events.read() {
        if let Event::KnockedOut { seat, by, ring_out, .. } = news.event {
            knockouts.push(Knockout { tick: news.tick, seat, by, ring_out });
        }
    }
    knockouts
        .retain(|it| it.tick > fight.round.started && fight.timeline.tick < it.tick + SHOWN_TICKS);
    knockouts.drain(..knockouts.len().saturating_sub(MAX_LINES));
}

fn describe(fight: Fight, knockouts: Res<Knockouts>) -> Option<Feed> {
    let name = |seat| Phrase::Name(seat, fitted(&fight.name(seat), SMALL, NAME_WIDTH));
    let words = |text: &str| Phrase::Words(text.to_owned());
    let lines = knockouts.0.iter().map(|it| {
        let verb = words(if it.ring_out { "knocked off" } else { "knocked out" });
        match it.by.iter().collect::<Vec<_>>()[..] {
            [] if it.ring_out => vec![name(it.seat), words("fell off")],
            [] => vec![name(it.seat), words("was knocked out")],
            [rival] => vec![name(rival), verb, name(it.seat)],
            ref rivals => vec![words(&format!("{} rivals", rivals.len())), verb, name(it.seat)],
        }
    });
    let feed = Feed { lines: lines.collect() };
    (!feed.lines.is_empty() && !results::are_due(&fight)).then_some(feed)
}

impl Widget for Feed {
    const LAYER: Layer = Layer::Edges;

    fn draw(&self, root: &mut EntityCommands) {
        root.insert(Node {
            position_type: PositionType::Absolute,
            bottom: px(cards::CLEARANCE + 8.0),
            left: px(12),
            align_items: AlignItems::Start,
            ..column(4.0)
        });
        root.with_children(|feed| {
            for phrases in &self.lines {
                feed.spawn((pill(28.0), BackgroundColor(PANEL))).with_children(|told| {
                    for phrase in phrases {
                        told.spawn(match phrase {
                            Phrase::Name(seat, name) => line(name, SMALL, seat_text_color(*seat)),
                            Phrase::Words(words) => line(words, TINY, FAINT_TEXT),
                        });
                    }
                });
            }
        });
    }
}
