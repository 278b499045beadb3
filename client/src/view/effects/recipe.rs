//! What each event looks like.

use bevy::prelude::*;
use retick::Seat;
use retick_arena::{Danger, Event, Slot};

use super::particle::Shape::{self, Beam, Flash, Halo, Plus, Puff, Ripple, Spark, Star};
use super::particle::Spray;
use super::particle::Spread::{self, Along, Around, Front, Upwards};
use crate::mirror::point;
use crate::theme::seat_color;
use crate::view::props::Element;
use crate::view::{Fight, rgb, stage};

const WHITE: Color = Color::WHITE;
const GOLD: Color = rgb(0xFFDD33);
const FLAME: Color = rgb(0xFF7A1F);
const SMOKE: Color = rgb(0x4A4258);
const DUST: Color = rgb(0xFFF8EC);
const GUARD: Color = rgb(0x6FE3FF);
const HEALING: Color = rgb(0xFF6F9C);
const CHEST: Vec3 = vec3(0.0, 0.9, 0.0);

pub(super) struct Recipe {
    pub(super) at: Vec3,
    pub(super) sprays: Vec<Spray>,
    pub(super) shake_metres: f32,
}

fn at(at: Vec3) -> Recipe {
    Recipe { at, sprays: Vec::new(), shake_metres: 0.0 }
}

impl Recipe {
    pub(super) fn of(
        event: Event,
        fight: &Fight,
        feet: impl Fn(Seat) -> Option<Vec3>,
    ) -> Option<Self> {
        let under = |seat| feet(seat).map(|it| at(it + Vec3::Y * 0.1));
        let on = |seat| feet(seat).map(|it| at(it + CHEST));
        Some(match event {
            Event::Entered(seat) => {
                under(seat)?.one(Beam, seat_color(seat), 0.9, 0.5).one(Ripple, WHITE, 2.0, 0.5)
            }
            Event::Jumped(seat) => under(seat)?.one(Ripple, WHITE, 1.0, 0.3),
            Event::Landed(seat) => under(seat)?.many(6, Puff, DUST, Along(1.3), 0.2, 0.3),
            Event::Dashed(seat) => under(seat)?.many(4, Puff, DUST, Along(0.6), 0.36, 0.45),
            Event::Charged(seat) | Event::MeterFilled(seat) => {
                on(seat)?.one(Halo, GOLD, 1.7, 0.3).many(5, Star, GOLD, Around(1.6), 0.22, 0.4)
            }
            Event::MoveStarted { seat, slot: Slot::Ultimate, .. } => under(seat)?
                .one(Beam, GOLD, 1.3, 0.6)
                .one(Ripple, seat_color(seat), 4.5, 0.6)
                .many(10, Star, GOLD, Upwards(4.0), 0.35, 0.8)
                .shaking(0.1),
            Event::Hit { attacker, target, damage, position, .. } => {
                let force = (f32::from(damage) / 20.0).min(1.2);
                let is_ours =
                    attacker.into_iter().chain([target]).any(|it| fight.timeline.is_local(it));
                at(point(position))
                    .bang(0.38 + 0.5 * force, 0.18)
                    .many(
                        6 + (5.0 * force) as u32,
                        Spark,
                        GOLD,
                        Around(1.6 + 1.6 * force),
                        0.42,
                        0.32,
                    )
                    .many(3, Star, seat_color(target), Around(1.9), 0.26, 0.5)
                    .shaking(force * if is_ours { 0.16 } else { 0.05 })
            }
            Event::Blocked { position, .. } => at(point(position))
                .one(Halo, GUARD, 1.4, 0.25)
                .many(1, Flash, WHITE, Front(1.0), 0.45, 0.15)
                .many(6, Spark, GUARD, Around(1.6), 0.36, 0.28),
            Event::GuardBroken(seat) => on(seat)?
                .one(Halo, WHITE, 2.4, 0.35)
                .many(14, Spark, GUARD, Around(3.0), 0.6, 0.55)
                .shaking(0.12),
            Event::Grabbed { target: seat, .. } | Event::Clashed(seat) | Event::Fumbled(seat) => {
                on(seat)?.one(Halo, WHITE, 1.3, 0.25)
            }
            Event::ItemAppeared { position, .. } => at(point(position) + Vec3::Y * 0.1)
                .one(Ripple, WHITE, 1.6, 0.5)
                .many(5, Star, GOLD, Upwards(2.0), 0.22, 0.7),
            Event::PickedUp(seat, _) => on(seat)?.many(4, Star, WHITE, Around(1.2), 0.2, 0.35),
            Event::Healed { seat, .. } => on(seat)?.many(7, Plus, HEALING, Upwards(2.2), 0.24, 0.9),
            Event::Exploded { position, radius, .. } => blast(point(position), radius.to_f32()),
            Event::HazardStruck { index, position } => {
                let kind = fight.stage()?.hazards.get(usize::from(index))?;
                let (place, radius) = (point(position), kind.radius.to_f32());
                match kind.danger {
                    Danger::Meteor { .. } => blast(place, radius),
                    Danger::Gust { .. } => return None,
                    _ => at(place)
                        .many(
                            10,
                            Puff,
                            Element::of(&kind.look).pale,
                            Along(1.6 * radius),
                            0.45,
                            0.6,
                        )
                        .shaking(0.07),
                }
            }
            Event::KnockedOut { seat, ring_out: true, position, .. } => {
                at(point(position).with_y(stage::sea_level(&fight.data) + 0.1))
                    .one(Beam, seat_color(seat), 1.8, 0.9)
                    .one(Ripple, WHITE, 4.5, 0.9)
                    .many(14, Puff, WHITE, Upwards(7.0), 0.7, 0.9)
                    .many(8, Star, seat_color(seat), Upwards(11.0), 0.6, 1.0)
                    .shaking(0.25)
            }
            Event::KnockedOut { seat, position, .. } => at(point(position) + CHEST)
                .one(Halo, seat_color(seat), 3.6, 0.5)
                .many(12, Star, seat_color(seat), Around(4.2), 0.45, 0.9)
                .many(10, Spark, WHITE, Around(4.5), 0.8, 0.45)
                .shaking(0.25),
            Event::Decided { winner: Some(seat) } => on(seat)?
                .many(14, Star, GOLD, Upwards(4.5), 0.3, 1.0)
                .many(12, Star, seat_color(seat), Around(3.5), 0.3, 1.0),
            _ => return None,
        })
    }

    fn many(
        mut self,
        count: u32,
        shape: Shape,
        color: Color,
        spread: Spread,
        size: f32,
        seconds: f32,
    ) -> Self {
        self.sprays.push(Spray { shape, color, count, spread, size, seconds });
        self
    }

    fn one(self, shape: Shape, color: Color, size: f32, seconds: f32) -> Self {
        self.many(1, shape, color, Front(0.0), size, seconds)
    }

    fn bang(self, size: f32, seconds: f32) -> Self {
        self.many(1, Flash, FLAME, Front(0.8), size, seconds)
            .many(1, Flash, GOLD, Front(0.85), 0.8 * size, seconds)
            .many(1, Flash, WHITE, Front(0.9), 0.5 * size, seconds)
    }

    fn shaking(self, shake_metres: f32) -> Self {
        Self { shake_metres, ..self }
    }
}

fn blast(place: Vec3, radius: f32) -> Recipe {
    at(place + Vec3::Y * 0.3)
        .bang(0.8 * radius, 0.2)
        .one(Ripple, WHITE, 1.2 * radius, 0.4)
        .many(6, Puff, GOLD, Around(0.55 * radius), 0.4 * radius, 0.4)
        .many(9, Puff, FLAME, Around(0.85 * radius), 0.33 * radius, 0.55)
        .many(6, Puff, SMOKE, Upwards(1.4 * radius), 0.25 * radius, 0.95)
        .many(8, Spark, GOLD, Around(1.7 * radius), 0.6, 0.45)
        .shaking(0.22)
}
