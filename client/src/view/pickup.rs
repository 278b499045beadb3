//! A spinning cross for each pickup.

use bevy::light::NotShadowCaster;
use bevy::prelude::*;
use retick_arena::Pickup;
use retick_bridge::{Sim, Timeline};

use super::{Workshop, flat_ring, shown_if};

pub(super) const HEALING: Color = Color::srgb(0.35, 1.0, 0.55);
/// It blinks for this long before it expires.
const WARNING_TICKS: f32 = 120.0;

#[derive(Component)]
struct Cross;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, (attach, spin.run_if(resource_exists::<Timeline>)).chain());
}

fn attach(
    pickups: Query<Entity, Added<Sim<Pickup>>>,
    mut workshop: Workshop,
    mut commands: Commands,
) {
    for pickup in &pickups {
        let glow = || StandardMaterial { emissive: HEALING.to_linear() * 0.25, ..HEALING.into() };
        let pieces = children![
            workshop.piece(Cuboid::new(0.75, 0.25, 0.25), glow()),
            workshop.piece(Cuboid::new(0.25, 0.75, 0.25), glow()),
            (
                workshop.glowing(flat_ring(0.5, 0.58), HEALING),
                Transform::from_xyz(0.0, -0.68, 0.0),
                NotShadowCaster,
            ),
        ];
        let place = Transform::from_xyz(0.0, 0.7, 0.0);
        commands.spawn((Cross, place, Visibility::default(), ChildOf(pickup), pieces));
    }
}

fn spin(
    time: Res<Time>,
    timeline: Res<Timeline>,
    pickups: Query<&Sim<Pickup>>,
    mut crosses: Query<(Entity, &ChildOf, &mut Transform, &mut Visibility), With<Cross>>,
    mut commands: Commands,
) {
    for (cross, child_of, mut transform, mut visibility) in &mut crosses {
        // A correction can turn the entity into another kind of thing.
        let Ok(pickup) = pickups.get(child_of.parent()) else {
            commands.entity(cross).despawn();
            continue;
        };
        transform.rotate_y(2.5 * time.delta_secs());
        let left = -timeline.ticks_since(pickup.expires);
        visibility.set_if_neq(shown_if(left > WARNING_TICKS || left % 20.0 > 7.0));
    }
}
