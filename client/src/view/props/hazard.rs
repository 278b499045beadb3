//! Hazards. A hazard's danger gives its shape, and its look gives its colours.

use std::f32::consts::{PI, TAU};

use bevy::prelude::*;
use retick_arena::{Danger, Hazard, HazardState};
use retick_bridge::{Sim, Vanished};

use super::{draw_shadow, telegraph};
use crate::mirror::point;
use crate::view::canvas::Canvas;
use crate::view::effects::Shape;
use crate::view::outline::{on_level, polygon, scatter};
use crate::view::paint::Finish;
use crate::view::{Fight, framing, rgb, sized};

const WIND_STREAKS: u32 = 28;

/// What a hazard is made of.
#[derive(Clone, Copy)]
pub(in crate::view) struct Element {
    pub(in crate::view) pale: Color,
    deep: Color,
    stone: Color,
}

impl Element {
    /// A look that this client does not know is violet.
    pub(in crate::view) fn of(look: &str) -> Self {
        let colors = match look {
            "geyser" => [0xEAFBFF, 0x35B6F2, 0xB9B4B0],
            "lava" | "meteor" => [0xFFD83A, 0xFF5A14, 0x3A2C3C],
            "snowball" | "blizzard" => [0xFFFFFF, 0xBFDDF7, 0x8FA8C8],
            _ => [0xF0D8FF, 0xA040F0, 0x5A5070],
        };
        let [pale, deep, stone] = colors.map(rgb);
        Self { pale, deep, stone }
    }
}

/// A hazard in this frame.
struct Moment<'a> {
    look: &'a str,
    element: Element,
    state: HazardState,
    /// How much of that state is over.
    share: f32,
    at: Vec3,
    radius: f32,
    seconds: f32,
}

pub(super) fn draw(
    fight: Fight,
    hazards: Query<(Entity, &Sim<Hazard>, &Transform), Without<Vanished>>,
    mut canvas: ResMut<Canvas>,
) {
    for (entity, hazard, place) in &hazards {
        let Some(kind) = hazard.kind(&fight.data) else { continue };
        let clock = fight.clock(entity);
        let (done, left) = (clock.seconds_since(hazard.since), -clock.seconds_since(hazard.until));
        let moment = Moment {
            look: &kind.look,
            element: Element::of(&kind.look),
            state: hazard.state,
            share: (done / (done + left).max(0.001)).clamp(0.0, 1.0),
            at: place.translation,
            radius: kind.radius.to_f32(),
            seconds: fight.seconds(),
        };
        match (&kind.danger, hazard.state) {
            (Danger::Geyser { height, .. }, _) => moment.geyser(&mut canvas, height.to_f32()),
            (_, HazardState::Idle) => {}
            (Danger::Roller { to, .. }, _) => moment.roller(&mut canvas, point(*to)),
            (Danger::Meteor { .. }, _) => moment.meteor(&mut canvas),
            (Danger::Gust { wind }, _) => {
                moment.gust(&mut canvas, on_level(wind.to_f32().into(), 0.0))
            }
        }
    }
}

impl Moment<'_> {
    fn geyser(&self, canvas: &mut Canvas, height: f32) {
        let Self { element: Element { pale, deep, stone }, at, radius, share, seconds, .. } = *self;
        let vent = canvas.stamp(("vent", self.look), Finish::Matte, |it| {
            it.ring(Vec3::Y * 0.012, 0.6, 0.72, stone.darker(0.12));
            it.lathe(Vec3::Y * 0.012, &[(0.6, 0.0, deep), (0.35, 0.0, deep), (0.0, 0.0, pale)]);
            for (index, corner) in (0..).zip(polygon(Vec2::ZERO, 0.72, 13)) {
                let size = 0.13 + 0.05 * scatter(index, 0);
                let colors = [(size, stone.darker(0.08)), (0.7 * size, stone)];
                it.column((on_level(corner, 0.0), 0.5 * size), 5 + index % 2, colors);
            }
        });
        vent.at(sized(at, radius));

        let mut froth = |count: u32, (reach, base, rise): (f32, f32, f32), size: f32| {
            for index in 0..count {
                let life = (1.8 * seconds + scatter(index, 1)).fract();
                let out = Vec2::from_angle(2.4 * index as f32) * reach * (0.4 + 0.6 * life);
                let place = at + on_level(out, base + rise * (PI * life).sin());
                let color = if index % 3 == 0 { deep.mix(&pale, 0.4) } else { pale };
                Shape::Puff.stamp(canvas).tinted(sized(place, size * (PI * life).sin()), color);
            }
        };
        match self.state {
            HazardState::Idle => froth(2, (0.4 * radius, 0.0, 0.05), 0.13),
            HazardState::Warning => {
                froth(7, (0.5 * radius, 0.0, 0.9 * share), 0.15 + 0.15 * share);
                telegraph::circle(canvas, at, radius, share);
                telegraph::sign(canvas, at + Vec3::Y * 1.2, seconds);
            }
            HazardState::Active => {
                let (tall, wide) =
                    (height * (8.0 * share).min(1.0), radius * (6.0 - 6.0 * share).min(1.0));
                froth(12, (0.9 * wide, 0.85 * tall, 0.7), 0.24 * wide);
                froth(9, (1.1 * radius, 0.1, 0.3), 0.2 * wide);
                // See-through, since it would hide whoever is in it or behind it.
                let jet = canvas.stamp(("jet", self.look), Finish::Glass, |it| {
                    let [foot, top] = [deep.with_alpha(0.75), pale.with_alpha(0.5)];
                    it.lathe(
                        Vec3::ZERO,
                        &[
                            (0.85, 0.0, foot),
                            (0.62, 0.3, deep.with_alpha(0.5)),
                            (0.8, 0.9, top),
                            (0.0, 1.0, top),
                        ],
                    );
                    for (index, corner) in (0..).zip(polygon(Vec2::ZERO, 0.72, 8)) {
                        let low = 0.3 * scatter(index, 2);
                        let [start, middle, end] =
                            [0.0, 0.4, 0.65].map(|up| on_level(corner, low + up));
                        it.rod([start, middle], [0.0, 0.07], pale).rod(
                            [middle, end],
                            [0.07, 0.0],
                            pale,
                        );
                    }
                });
                let scale = vec3(wide, tall, wide).max(Vec3::splat(0.001));
                jet.at(Transform {
                    translation: at,
                    rotation: Quat::from_rotation_y(9.0 * seconds),
                    scale,
                });
            }
        }
    }

    fn roller(&self, canvas: &mut Canvas, to: Vec3) {
        let Self { element: Element { pale, deep, .. }, at, share, seconds, .. } = *self;
        let is_warning = self.state == HazardState::Warning;
        let radius = self.radius * if is_warning { share.sqrt() } else { 1.0 };
        let way = (to - at).normalize_or(Vec3::X);
        telegraph::lane(canvas, [at, to], self.radius, seconds);
        if is_warning {
            telegraph::sign(canvas, at + Vec3::Y * (2.0 * radius + 0.7), seconds);
        } else {
            for step in [1.0, 2.0, 3.0] {
                let size = radius * (0.5 - 0.1 * step + 0.06 * (25.0 * seconds + step).sin());
                Shape::Puff
                    .stamp(canvas)
                    .tinted(sized(at - way * radius * (0.4 + 0.6 * step), size), pale);
            }
        }
        let rolled = Quat::from_axis_angle(
            Vec3::Y.cross(way).normalize_or(Vec3::Z),
            -at.distance(to) / self.radius,
        );
        self.boulder(
            canvas,
            [pale, deep],
            sized(at + Vec3::Y * radius, radius).with_rotation(rolled),
        );
        draw_shadow(canvas, at, radius, 0.0);
    }

    fn meteor(&self, canvas: &mut Canvas) {
        const FALL: Vec3 = vec3(5.0, 14.0, -3.0);
        let Self { element: Element { pale, deep, stone }, at, radius, share, seconds, .. } = *self;
        if self.state == HazardState::Warning {
            telegraph::circle(canvas, at, radius, share);
            telegraph::sign(canvas, at + Vec3::Y * 0.8, seconds);
            let (rock, size) = (at + FALL * (1.0 - share * share), 0.4 * radius);
            let tumbling = Quat::from_rotation_z(5.0 * seconds);
            self.boulder(canvas, [stone, deep], sized(rock, size).with_rotation(tumbling));
            let tail = canvas.stamp(("tail", self.look), Finish::Glass, |it| {
                let profile = [
                    (0.0, -1.3, pale),
                    (1.0, -0.8, pale),
                    (1.25, 0.2, pale),
                    (0.9, 2.0, deep.with_alpha(0.9)),
                    (0.0, 6.5, deep.with_alpha(0.0)),
                ];
                it.lathe(Vec3::ZERO, &profile);
            });
            // Behind the rock as the camera sees it, so that it does not hide it.
            let behind = rock + framing::rotation() * Vec3::NEG_Z * 1.2 * size;
            let flicker = 1.05 + 0.06 * (40.0 * seconds).sin();
            tail.at(sized(behind, size * flicker)
                .with_rotation(Quat::from_rotation_arc(Vec3::Y, FALL.normalize())));
        }
    }

    fn gust(&self, canvas: &mut Canvas, wind: Vec3) {
        let Self { at, radius, seconds, .. } = *self;
        let way = wind.normalize_or(Vec3::X);
        let across = way.cross(Vec3::Y);
        for (row, column) in [-1.0, 0.0, 1.0].into_iter().flat_map(|it| [(it, -1.0), (it, 1.0)]) {
            let ahead = 0.12 * (row + seconds.fract() - 0.5);
            let place = at + (way * ahead + across * 0.28 * column) * radius;
            telegraph::arrow(canvas, place, way, 0.65, telegraph::DANGER);
        }
        let count = if self.state == HazardState::Active { WIND_STREAKS } else { WIND_STREAKS / 5 };
        for index in 0..count {
            let life = (1.3 * seconds + scatter(index, 0)).fract();
            let start = across * (1.6 * scatter(index, 1) - 0.8) + way * (1.2 * life - 0.6);
            let place = at + start * radius + Vec3::Y * (0.4 + 3.0 * scatter(index, 2));
            let scale = vec3(0.45, 0.45, 1.6) * (PI * life).sin().max(0.01);
            let streak = Transform::from_translation(place).looking_to(way, Vec3::Y);
            Shape::Spark.stamp(canvas).tinted(streak.with_scale(scale), self.element.pale);
        }
    }

    fn boulder(&self, canvas: &mut Canvas, [body, lumps]: [Color; 2], place: Transform) {
        let key = ("boulder", self.look, body.to_srgba().to_u8_array());
        let stamp = canvas.stamp(key, Finish::Toy, |it| {
            it.inked(|it| _ = it.ball(Vec3::ZERO, 1.0, body));
            for index in 0..14_u8 {
                let height = f32::from(index) / 7.0 - 0.93;
                let around = Vec2::from_angle(0.382 * TAU * f32::from(index));
                let out = on_level(around * (1.0 - height * height).sqrt(), height);
                it.ball(out * 0.78, 0.28 + 0.06 * scatter(index.into(), 0), lumps);
            }
        });
        stamp.at(place);
    }
}
