//! Aiming at the mouse pointer.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use retick_arena::Fighter;
use retick_bridge::{Sim, Timeline};

use crate::view::MainCamera;

#[derive(SystemParam)]
pub(super) struct Pointer<'w, 's> {
    windows: Query<'w, 's, &'static Window>,
    cameras: Query<'w, 's, (&'static Camera, &'static GlobalTransform), With<MainCamera>>,
    fighters: Query<'w, 's, (&'static Sim<Fighter>, &'static Transform)>,
    timeline: Option<Res<'w, Timeline>>,
}

impl Pointer<'_, '_> {
    /// From the player's fighter to the pointer, as a stick would give it.
    pub(super) fn direction(&self) -> Option<Vec2> {
        let seat = self.timeline.as_ref()?.seat?;
        let feet = self.fighters.iter().find(|(fighter, _)| fighter.seat == seat)?.1.translation;
        let (camera, eye) = self.cameras.single().ok()?;
        let ray =
            camera.viewport_to_world(eye, self.windows.single().ok()?.cursor_position()?).ok()?;
        let distance = ray.intersect_plane(feet, InfinitePlane3d::new(Vec3::Y));
        // Above the horizon, the pointer is as far as can be.
        let offset = distance.map_or(*ray.direction, |distance| ray.get_point(distance) - feet);
        Vec2::new(offset.x, -offset.z).try_normalize()
    }
}
