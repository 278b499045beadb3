//! The 3D picture. It reads the mirror alone, and knows nothing of the network.

mod camera;
mod effects;
mod fighter;
mod pickup;
mod pose;
mod quality;
mod stage;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
pub(crate) use quality::Quality;
use retick::{Round, Seat};
use retick_arena::{
    Attack, Away, Body, Fighter, Health, Invulnerable, Pickup, Stocks, Stun, Tuning, Verdict,
};
use retick_bridge::{MirrorApp, MotionApp};

/// Nobody moves this far in a tick.
const TELEPORT_METRES: f32 = 2.0;
/// Spreads points around a circle with no visible pattern.
const GOLDEN_ANGLE: f32 = 2.399_963;

const SEAT_COLORS: [(&str, Color); 8] = [
    ("Red", Color::srgb(0.95, 0.24, 0.22)),
    ("Blue", Color::srgb(0.18, 0.52, 1.0)),
    ("Yellow", Color::srgb(1.0, 0.80, 0.12)),
    ("Green", Color::srgb(0.22, 0.78, 0.32)),
    ("Purple", Color::srgb(0.66, 0.38, 0.98)),
    ("Orange", Color::srgb(1.0, 0.52, 0.12)),
    ("Cyan", Color::srgb(0.15, 0.85, 0.88)),
    ("Pink", Color::srgb(1.0, 0.50, 0.76)),
];

pub(crate) fn plugin(app: &mut App) {
    app.interpolate(TELEPORT_METRES, |body: &Body| {
        let turned = Quat::from_rotation_y(-body.heading.to_f32());
        Transform::from_translation(body.position.to_f32().into()).with_rotation(turned)
    })
    .mirror_as(|pickup: &Pickup| Transform::from_translation(pickup.position.to_f32().into()))
    .mirror::<Attack>()
    .mirror::<Away>()
    .mirror::<Body>()
    .mirror::<Fighter>()
    .mirror::<Health>()
    .mirror::<Invulnerable>()
    .mirror::<Pickup>()
    .mirror::<Stocks>()
    .mirror::<Stun>()
    .mirror_resource::<Round>()
    .mirror_resource::<Tuning>()
    .mirror_resource::<Verdict>()
    .add_plugins((
        camera::plugin,
        effects::plugin,
        fighter::plugin,
        pickup::plugin,
        quality::plugin,
        stage::plugin,
    ));
}

pub(crate) fn seat_name(seat: Seat) -> &'static str {
    SEAT_COLORS[seat.index() % SEAT_COLORS.len()].0
}

pub(crate) fn seat_color(seat: Seat) -> Color {
    SEAT_COLORS[seat.index() % SEAT_COLORS.len()].1
}

/// A shape with its material.
type Piece = (Mesh3d, MeshMaterial3d<StandardMaterial>);

/// Makes the pieces that everything here is built from.
#[derive(SystemParam)]
struct Workshop<'w> {
    meshes: ResMut<'w, Assets<Mesh>>,
    materials: ResMut<'w, Assets<StandardMaterial>>,
}

impl Workshop<'_> {
    fn piece(&mut self, shape: impl Into<Mesh>, material: StandardMaterial) -> Piece {
        (Mesh3d(self.meshes.add(shape)), MeshMaterial3d(self.materials.add(material)))
    }

    fn solid(&mut self, shape: impl Into<Mesh>, color: Color) -> Piece {
        self.piece(shape, StandardMaterial { perceptual_roughness: 0.65, ..color.into() })
    }

    /// Takes no light, and is see-through if its colour is.
    fn glowing(&mut self, shape: impl Into<Mesh>, color: Color) -> Piece {
        self.piece(shape, StandardMaterial { unlit: true, ..color.into() })
    }
}

/// A smaller one gets fewer triangles.
fn ball(radius: f32) -> Mesh {
    let sectors = (8.0 + 20.0 * radius) as u32;
    Sphere::new(radius).mesh().uv(sectors, sectors * 2 / 3)
}

/// A ring that lies on the ground.
fn flat_ring(inner: f32, outer: f32) -> Mesh {
    let ring = Annulus::new(inner, outer).mesh().resolution(72).build();
    ring.rotated_by(Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2))
}

fn shown_if(shown: bool) -> Visibility {
    if shown { Visibility::Inherited } else { Visibility::Hidden }
}
