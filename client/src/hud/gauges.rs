//! The bars on a card: health, stamina, the special's cooldown and the meter.

use bevy::prelude::*;
use retick::{Seat, Tick};
use retick_arena::{Cooldown, Fighter, Health, MAX_FIGHTERS, Meter, Stamina};
use retick_bridge::{Sim, Timeline, Vanished};

use super::{Parent, bold, line, row};
use crate::theme::{ACCENT, ALARM, FAINT_TEXT, GOOD, INK, RAISED, SMALL, TEXT, TINY};

const HURT: Color = Color::srgb(1.0, 0.64, 0.14);
const STAMINA: Color = Color::srgb(0.35, 0.80, 1.0);
const READY: Color = Color::srgb(0.05, 0.47, 0.85);
const COOLING: Color = Color::srgb(0.26, 0.31, 0.48);
const FILLING: Color = Color::srgb(0.45, 0.27, 0.70);
const LOW_STAMINA: f32 = 0.3;
const BLINK_TICKS: u64 = 15;
/// Lost health stays marked this long after the last hit, so that a combo reads as one piece.
const TRAIL_HOLD_TICKS: u64 = 30;
const TRAIL_DRAIN_PER_TICK: f32 = 0.015;

/// On a bar's filling, and on its caption.
#[derive(Component, Clone, Copy)]
pub(super) struct Gauge(Seat, Kind);

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Trail,
    Health,
    Stamina,
    Special,
    Meter,
}

struct Reading {
    share: f32,
    color: Color,
    caption: Color,
}

/// The health that a fighter has just lost. It goes by ticks, so it pauses with a replay.
#[derive(Clone, Copy, Default)]
pub(super) struct Trail {
    health: f32,
    from: f32,
    hit_at: Tick,
}

impl Trail {
    fn share(&self, now: Tick) -> f32 {
        let draining = now.saturating_since(self.hit_at + TRAIL_HOLD_TICKS) as f32;
        (self.from - draining * TRAIL_DRAIN_PER_TICK).max(self.health)
    }

    fn follow(&mut self, health: f32, now: Tick) {
        if health > self.health || now < self.hit_at {
            *self = Self { health, from: health, hit_at: now };
        } else if health < self.health {
            *self = Self { health, from: self.share(now), hit_at: now };
        }
    }
}

pub(super) fn draw(parent: &mut Parent, seat: Seat) {
    parent.spawn(Node { height: px(16), ..row(0.0) }).with_children(|health| {
        bar(health, seat, 14.0, &[Kind::Trail, Kind::Health], None);
        let end = JustifyContent::FlexEnd;
        let figure =
            Node { min_width: px(30), flex_shrink: 0.0, justify_content: end, ..default() };
        health.spawn((figure, children![(Gauge(seat, Kind::Health), line("", SMALL, TEXT))]));
    });
    bar(parent, seat, 5.0, &[Kind::Stamina], None);
    parent.spawn(row(3.0)).with_children(|pair| {
        bar(pair, seat, 16.0, &[Kind::Special], Some("Special"));
        bar(pair, seat, 16.0, &[Kind::Meter], Some("Ultimate"));
    });
}

fn bar(parent: &mut Parent, seat: Seat, height: f32, fillings: &[Kind], caption: Option<&str>) {
    let border_radius = BorderRadius::all(px(5));
    let track = Node {
        width: percent(100),
        min_width: px(0),
        height: px(height),
        justify_content: JustifyContent::Center,
        border_radius,
        ..row(0.0)
    };
    let filling = Node {
        position_type: PositionType::Absolute,
        left: px(0),
        height: percent(100),
        border_radius,
        ..default()
    };
    parent.spawn((track, BackgroundColor(RAISED))).with_children(|bar| {
        for &kind in fillings {
            bar.spawn((Gauge(seat, kind), filling.clone()));
        }
        if let (Some(caption), Some(&kind)) = (caption, fillings.last()) {
            bar.spawn((Gauge(seat, kind), line(caption, TINY, TEXT), bold(INK)));
        }
    });
}

type Vitals<'a> =
    (&'a Sim<Fighter>, &'a Sim<Health>, &'a Sim<Stamina>, &'a Sim<Cooldown>, &'a Sim<Meter>);

pub(super) fn update(
    timeline: Res<Timeline>,
    fighters: Query<Vitals, Without<Vanished>>,
    mut fillings: Query<(&Gauge, &mut Node, &mut BackgroundColor), Without<Text>>,
    mut captions: Query<(&Gauge, &mut Text, &mut TextColor)>,
    mut trails: Local<[Trail; MAX_FIGHTERS as usize]>,
) {
    let now = timeline.tick;
    for vitals @ (fighter, health, ..) in &fighters {
        let Some(trail) = trails.get_mut(fighter.seat.index()) else { continue };
        trail.follow(health.fraction().to_f32(), now);
        for (&Gauge(seat, kind), node, mut ground) in &mut fillings {
            if seat == fighter.seat {
                let Reading { share, color, .. } = read(kind, vitals, trail, now);
                // Finer steps would not show, and each one lays the HUD out again.
                let width = percent((share.clamp(0.0, 1.0) * 200.0).ceil() / 2.0);
                node.map_unchanged(|node| &mut node.width).set_if_neq(width);
                ground.set_if_neq(BackgroundColor(color));
            }
        }
        for (&Gauge(seat, kind), text, mut color) in &mut captions {
            if seat == fighter.seat {
                color.set_if_neq(TextColor(read(kind, vitals, trail, now).caption));
                if kind == Kind::Health {
                    let figure = if health.points == 0 {
                        "KO".to_owned()
                    } else {
                        health.points.to_string()
                    };
                    text.map_unchanged(|text| &mut text.0).set_if_neq(figure);
                }
            }
        }
    }
}

fn read(kind: Kind, vitals: Vitals, trail: &Trail, now: Tick) -> Reading {
    let (_, health, stamina, cooldown, meter) = vitals;
    let (health, stamina) = (health.fraction().to_f32(), stamina.fraction().to_f32());
    let (share, color, caption) = match kind {
        Kind::Trail => {
            (trail.share(now), if trail.share(now) > health { TEXT } else { Color::NONE }, TEXT)
        }
        Kind::Health if health > 0.5 => (health, GOOD, TEXT),
        Kind::Health if health > 0.25 => (health, HURT, TEXT),
        Kind::Health => (health, ALARM, ALARM),
        Kind::Stamina => (stamina, if stamina < LOW_STAMINA { ALARM } else { STAMINA }, TEXT),
        Kind::Special if cooldown.is_ready(now) => (1.0, READY, TEXT),
        Kind::Special => (cooldown.fraction(now).to_f32(), COOLING, FAINT_TEXT),
        Kind::Meter if meter.is_full() => {
            let is_lit = (now.0 / BLINK_TICKS).is_multiple_of(2);
            (1.0, if is_lit { ACCENT.mix(&TEXT, 0.3) } else { ACCENT }, INK)
        }
        Kind::Meter => (meter.fraction().to_f32(), FILLING, FAINT_TEXT),
    };
    Reading { share, color, caption }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trail_spans_a_combo_and_then_drains_to_the_health() {
        let mut trail = Trail::default();
        trail.follow(1.0, Tick(1));
        trail.follow(0.8, Tick(100));
        trail.follow(0.5, Tick(120));
        assert_eq!(trail.share(Tick(150)), 1.0);
        assert!((0.6..0.9).contains(&trail.share(Tick(165))));
        assert_eq!(trail.share(Tick(200)), 0.5);
    }

    #[test]
    fn a_hit_that_is_undone_or_sought_past_leaves_no_trail() {
        for (health, now) in [(0.9, Tick(101)), (0.3, Tick(50))] {
            let mut trail = Trail::default();
            trail.follow(1.0, Tick(1));
            trail.follow(0.5, Tick(100));
            trail.follow(health, now);
            assert_eq!(trail.share(now), health);
        }
    }
}
