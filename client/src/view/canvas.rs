//! Systems say what to draw in this frame, and the canvas keeps the meshes and entities for it.
//! Whatever is no longer drawn disappears at once, so nobody has to clean up.

use std::hash::{BuildHasher, Hash};

use bevy::mesh::MeshTag;
use bevy::platform::collections::HashMap;
use bevy::platform::hash::FixedHasher;
use bevy::prelude::*;

use super::Draw;
use super::paint::{self, Finish, Paints};
use super::sculpt::{Detail, Sculpt};

/// A shape that has not been drawn for this long is freed, with its entities.
const MAX_IDLE_FRAMES: u32 = 600;

#[derive(Resource, Default)]
pub(super) struct Canvas {
    stamps: HashMap<u64, Stamp>,
    pub(super) detail: Detail,
}

/// A mesh, and where to draw it.
pub(super) struct Stamp {
    finish: Finish,
    /// The mesh, until Bevy has it.
    fresh: Option<Sculpt>,
    mesh: Handle<Mesh>,
    wanted: Vec<(Transform, Color)>,
    entities: Vec<Entity>,
    /// How many of them are visible.
    shown: usize,
    idle_frames: u32,
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Canvas>().add_systems(Update, present.in_set(Draw::Present));
}

impl Canvas {
    /// The shape called `key`. `carve` runs only if there is none, so the key must hold whatever
    /// the shape depends on.
    pub(super) fn stamp(
        &mut self,
        key: impl Hash,
        finish: Finish,
        carve: impl FnOnce(&mut Sculpt),
    ) -> &mut Stamp {
        self.stamps.entry(FixedHasher.hash_one((key, finish))).or_insert_with(|| {
            let mut sculpt = Sculpt::default();
            sculpt.detail = self.detail;
            carve(&mut sculpt);
            Stamp {
                finish,
                fresh: Some(sculpt).filter(|it| !it.is_empty()),
                mesh: Handle::default(),
                wanted: Vec::new(),
                entities: Vec::new(),
                shown: 0,
                idle_frames: 0,
            }
        })
    }
}

impl Stamp {
    pub(super) fn at(&mut self, place: Transform) {
        self.tinted(place, Color::WHITE);
    }

    pub(super) fn tinted(&mut self, place: Transform, tint: Color) {
        if self.fresh.is_some() || self.mesh != Handle::default() {
            self.wanted.push((place, tint));
        }
    }
}

fn present(
    mut canvas: ResMut<Canvas>,
    mut meshes: ResMut<Assets<Mesh>>,
    paints: Res<Paints>,
    mut copies: Query<(&mut Transform, &mut MeshTag, &mut Visibility)>,
    mut commands: Commands,
) {
    canvas.stamps.retain(|_, stamp| {
        if let Some(sculpt) = stamp.fresh.take() {
            stamp.mesh = meshes.add(sculpt);
        }
        for &spare in stamp.entities.iter().take(stamp.shown).skip(stamp.wanted.len()) {
            if let Ok((.., mut visibility)) = copies.get_mut(spare) {
                *visibility = Visibility::Hidden;
            }
        }
        stamp.shown = stamp.wanted.len();
        for (index, (place, tint)) in stamp.wanted.drain(..).enumerate() {
            let Some(&entity) = stamp.entities.get(index) else {
                let looks = (Mesh3d(stamp.mesh.clone()), paints.get(stamp.finish));
                stamp.entities.push(commands.spawn((looks, place, paint::tag(tint))).id());
                continue;
            };
            if let Ok((mut transform, mut tag, mut visibility)) = copies.get_mut(entity) {
                transform.set_if_neq(place);
                tag.set_if_neq(paint::tag(tint));
                visibility.set_if_neq(Visibility::Inherited);
            }
        }
        stamp.idle_frames = if stamp.shown == 0 { stamp.idle_frames + 1 } else { 0 };
        let is_kept = stamp.idle_frames <= MAX_IDLE_FRAMES;
        if !is_kept {
            stamp.entities.iter().for_each(|entity| commands.entity(*entity).despawn());
        }
        is_kept
    });
}

#[cfg(test)]
mod tests {
    use bevy::shader::Shader;

    use super::*;

    /// Draws this many balls, and counts the visible entities and all of them.
    fn frame(app: &mut App, balls: u8) -> (usize, usize) {
        let mut canvas = app.world_mut().resource_mut::<Canvas>();
        for ball in 0..balls {
            canvas
                .stamp("ball", Finish::Toy, |it| _ = it.ball(Vec3::ZERO, 1.0, Color::WHITE))
                .at(Transform::from_xyz(ball.into(), 0.0, 0.0));
        }
        app.update();
        let mut all = app.world_mut().query_filtered::<&Visibility, With<Mesh3d>>();
        let visible = all.iter(app.world()).filter(|it| **it != Visibility::Hidden).count();
        (visible, all.iter(app.world()).count())
    }

    #[test]
    fn what_is_no_longer_drawn_is_hidden_at_once_and_freed_later() {
        let mut app = App::new();
        app.add_plugins((TaskPoolPlugin::default(), AssetPlugin::default()))
            .init_asset::<Mesh>()
            .init_asset::<Shader>()
            .register_required_components::<Mesh3d, Visibility>()
            .add_plugins((paint::plugin, plugin));
        assert_eq!(frame(&mut app, 3), (3, 3));
        assert_eq!(frame(&mut app, 1), (1, 3));
        assert_eq!(frame(&mut app, 2), (2, 3));
        assert_eq!(app.world().resource::<Assets<Mesh>>().len(), 1);
        for _ in 0..MAX_IDLE_FRAMES {
            assert_eq!(frame(&mut app, 0), (0, 3));
        }
        assert_eq!(frame(&mut app, 0), (0, 0));
        app.update();
        assert_eq!(app.world().resource::<Assets<Mesh>>().len(), 0);
    }
}
