//! The time that is left, and what is being played for.

use bevy::prelude::*;
use retick_arena::{Phase, Rule};

use super::{Fight, Hud, Layer, Widget, across, line, show};
use crate::theme::{ALARM, FAINT_TEXT, HEADING, PANEL, TEXT, TINY, panel};

pub(super) const HEIGHT: f32 = 58.0;
const URGENT_SECONDS: u64 = 10;

#[derive(Component, PartialEq)]
struct Clock {
    seconds: u64,
    is_urgent: bool,
    rule: Rule,
    round: u32,
    top: f32,
}

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, describe.pipe(show::<Clock>).in_set(Hud));
}

fn describe(fight: Fight) -> Option<Clock> {
    let seconds = match **fight.phase {
        Phase::Countdown { .. } => fight.config.seconds.into(),
        Phase::Play { .. } => fight.phase.seconds_left(fight.timeline.tick),
        Phase::Results { .. } => return None,
    };
    Some(Clock {
        seconds,
        is_urgent: fight.phase.is_play() && seconds <= URGENT_SECONDS,
        rule: fight.config.rule,
        round: fight.round.number,
        top: fight.top(),
    })
}

impl Widget for Clock {
    const LAYER: Layer = Layer::Edges;

    fn draw(&self, root: &mut EntityCommands) {
        let time = format!("{}:{:02}", self.seconds / 60, self.seconds % 60);
        let rule = if self.rule == Rule::Timed { "Timed" } else { "Stock" };
        let plate = Node {
            min_width: px(132),
            height: px(HEIGHT),
            padding: UiRect::new(px(12), px(12), px(0), px(4)),
            align_items: AlignItems::Center,
            justify_content: JustifyContent::Center,
            ..panel()
        };
        root.insert(across(self.top)).with_child((
            plate,
            BackgroundColor(PANEL),
            children![
                line(time, HEADING, if self.is_urgent { ALARM } else { TEXT }),
                line(format!("{rule} · Round {}", self.round), TINY, FAINT_TEXT),
            ],
        ));
    }
}
