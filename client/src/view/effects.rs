//! Sparks for the game's events. They live in Bevy alone.

use bevy::light::NotShadowCaster;
use bevy::prelude::*;
use retick::Seat;
use retick_arena::{Arena, Event, Fighter};
use retick_bridge::{GameEvent, Sim, Timeline};

use super::pickup::HEALING;
use super::{GOLDEN_ANGLE, Piece, Workshop, seat_color};

const LIFETIME_SECONDS: f32 = 0.45;
const SPARK: Color = Color::srgb(1.0, 0.92, 0.45);
const DUST: Color = Color::srgb(0.85, 0.86, 0.92);

#[derive(Component)]
struct Spark {
    origin: Vec3,
    /// The whole way that it flies.
    travel: Vec3,
    age: f32,
}

struct Burst {
    seat: Seat,
    color: Color,
    height: f32,
    sparks: u8,
    radius: f32,
}

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, (fly, burst.run_if(resource_exists::<Timeline>)).chain());
}

fn burst_for(event: Event) -> Option<Burst> {
    let (seat, color, height, sparks, radius) = match event {
        Event::Hit { target, .. } => (target, SPARK, 1.0, 12, 1.7),
        Event::KnockedOut(seat) => (seat, seat_color(seat), 0.9, 30, 3.5),
        Event::RingOut(seat) => (seat, seat_color(seat), 2.0, 30, 6.0),
        Event::Healed(seat) => (seat, HEALING, 1.0, 14, 1.5),
        Event::Jumped(seat) => (seat, DUST, 0.0, 8, 0.9),
        _ => return None,
    };
    Some(Burst { seat, color, height, sparks, radius })
}

fn burst(
    mut events: MessageReader<GameEvent<Arena>>,
    fighters: Query<(&Sim<Fighter>, &Transform)>,
    timeline: Res<Timeline>,
    mut shards: Local<Vec<(Color, Piece)>>,
    mut workshop: Workshop,
    mut commands: Commands,
) {
    // A slow frame brings events whose sparks would have died by now.
    let lifetime_ticks = LIFETIME_SECONDS * timeline.tick_rate as f32;
    let recent =
        events.read().filter(|message| timeline.ticks_since(message.tick) < lifetime_ticks);
    for burst in recent.filter_map(|message| burst_for(message.event)) {
        let Some((_, fighter)) = fighters.iter().find(|(it, _)| it.seat == burst.seat) else {
            continue;
        };
        let known =
            shards.iter().position(|(color, _)| *color == burst.color).unwrap_or_else(|| {
                shards.push((
                    burst.color,
                    workshop.glowing(Cuboid::new(0.09, 0.09, 0.42), burst.color),
                ));
                shards.len() - 1
            });
        let origin = fighter.translation + Vec3::Y * burst.height;
        for index in 0..burst.sparks {
            let travel = spread(index, burst.sparks) * burst.radius;
            let spark = Spark { origin, travel, age: 0.0 };
            commands.spawn((shards[known].1.clone(), spark.place(), spark, NotShadowCaster));
        }
    }
}

/// One of `count` directions that cover a sphere evenly.
fn spread(index: u8, count: u8) -> Vec3 {
    let y = 1.0 - 2.0 * (f32::from(index) + 0.5) / f32::from(count);
    let around = Vec2::from_angle(f32::from(index) * GOLDEN_ANGLE) * (1.0 - y * y).sqrt();
    Vec3::new(around.x, y, around.y)
}

impl Spark {
    fn place(&self) -> Transform {
        let left = 1.0 - self.age / LIFETIME_SECONDS;
        Transform::from_translation(self.origin + self.travel * (1.0 - 0.6 * left * left))
            .looking_to(self.travel, Vec3::Y)
            .with_scale(Vec3::splat(left))
    }
}

fn fly(
    time: Res<Time<Real>>,
    mut sparks: Query<(Entity, &mut Spark, &mut Transform)>,
    mut commands: Commands,
) {
    for (entity, mut spark, mut transform) in &mut sparks {
        spark.age += time.delta_secs();
        if spark.age < LIFETIME_SECONDS {
            *transform = spark.place();
        } else {
            commands.entity(entity).despawn();
        }
    }
}
