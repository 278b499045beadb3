//! The large words that open and close a round.

use std::f32::consts::TAU;

use bevy::prelude::*;
use retick::Tick;
use retick_arena::{Phase, Rule, TICKS_PER_SECOND};

use super::{Fight, Hud, Layer, Widget, across, line, results, show};
use crate::theme::{ACCENT, INK, TEXT};

const SIZE: f32 = 128.0;
const TOP: f32 = 150.0;
const OUTLINE_WIDTH: f32 = 5.0;
const OUTLINE_COPIES: u8 = 12;
const FIGHT_TICKS: u64 = 45;
/// A word lands in this time, from larger.
const LANDING_TICKS: f32 = 8.0;

#[derive(Component, PartialEq)]
struct Banner {
    word: String,
    color: Color,
    since: Tick,
}

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, (describe.pipe(show::<Banner>), land).chain().in_set(Hud));
}

fn describe(fight: Fight) -> Option<Banner> {
    let now = fight.timeline.tick;
    let (word, color, since) = match **fight.phase {
        Phase::Countdown { until } => {
            let seconds = fight.phase.seconds_left(now).max(1);
            let since = Tick(until.0.saturating_sub(seconds * u64::from(TICKS_PER_SECOND)));
            (seconds.to_string(), TEXT, since)
        }
        Phase::Play { since, .. } if now < since + FIGHT_TICKS => ("FIGHT!".into(), ACCENT, since),
        Phase::Play { .. } => return None,
        Phase::Results { .. } => {
            let (_, since) = fight.verdict().filter(|_| !results::are_due(&fight))?;
            let word = if fight.config.rule == Rule::Timed { "TIME!" } else { "GAME!" };
            (word.into(), ACCENT, since)
        }
    };
    Some(Banner { word, color, since })
}

fn land(fight: Fight, mut banners: Query<(&Banner, &mut UiTransform)>) {
    for (banner, mut transform) in &mut banners {
        let left = 1.0 - (fight.timeline.ticks_since(banner.since) / LANDING_TICKS).clamp(0.0, 1.0);
        transform.set_if_neq(UiTransform::from_scale(Vec2::splat(1.0 + 0.6 * left * left)));
    }
}

impl Widget for Banner {
    const LAYER: Layer = Layer::Middle;

    /// Bevy has no outlined text, so dark copies stand in a ring behind the word.
    fn draw(&self, root: &mut EntityCommands) {
        let copy = |color, offset: Vec2| {
            (
                line(self.word.clone(), SIZE, color),
                Node { position_type: PositionType::Absolute, ..default() },
                UiTransform::from_translation(Val2::px(offset.x, offset.y)),
            )
        };
        root.insert(Node { height: px(SIZE * 1.25), ..across(TOP) }).with_children(|banner| {
            for index in 0..OUTLINE_COPIES {
                let side = Vec2::from_angle(TAU * f32::from(index) / f32::from(OUTLINE_COPIES));
                banner.spawn(copy(INK, (side + Vec2::Y * 0.4) * OUTLINE_WIDTH));
            }
            banner.spawn(copy(self.color, Vec2::ZERO));
        });
    }
}
