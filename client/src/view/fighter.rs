//! A fighter's model, built from primitives. It faces its own X.

use std::f32::consts::{FRAC_PI_2, PI};

use bevy::light::NotShadowCaster;
use bevy::prelude::*;
use retick::Seat;
use retick_arena::Fighter;
use retick_bridge::{Sim, Timeline};

use super::pose::{self, Joint, Part};
use super::{Piece, Workshop, ball, flat_ring, seat_color};

const INK: Color = Color::srgb(0.06, 0.06, 0.12);
const IVORY: Color = Color::srgb(1.0, 0.97, 0.90);
const SIDES: [f32; 2] = [-1.0, 1.0];

/// The children of a mirrored entity that this module made.
#[derive(Component)]
struct Model;

pub(super) fn plugin(app: &mut App) {
    app.add_observer(undress)
        .add_systems(Update, (dress, pose::pose.run_if(resource_exists::<Timeline>)).chain());
}

/// A correction can turn an entity into another kind of thing, or another seat's fighter.
fn undress(
    removed: On<Remove, Sim<Fighter>>,
    models: Query<(Entity, &ChildOf), With<Model>>,
    mut commands: Commands,
) {
    remove_model(removed.entity, &models, &mut commands);
}

fn remove_model(
    owner: Entity,
    models: &Query<(Entity, &ChildOf), With<Model>>,
    commands: &mut Commands,
) {
    for (model, _) in models.iter().filter(|(_, child_of)| child_of.parent() == owner) {
        commands.entity(model).try_despawn();
    }
}

fn dress(
    fighters: Query<(Entity, &Sim<Fighter>), Changed<Sim<Fighter>>>,
    models: Query<(Entity, &ChildOf), With<Model>>,
    mut workshop: Workshop,
    mut commands: Commands,
) {
    for (owner, fighter) in &fighters {
        remove_model(owner, &models, &mut commands);
        let color = seat_color(fighter.seat);
        let joint = |part| (Joint { owner, part }, Transform::default(), Visibility::Hidden);
        let model = commands.spawn((Model, joint(Part::Whole), ChildOf(owner))).id();
        let torso = commands.spawn((joint(Part::Torso), ChildOf(model))).id();
        for (piece, place) in torso_pieces(&mut workshop, fighter.seat) {
            commands.spawn((piece, place, ChildOf(torso)));
        }

        let fist = workshop.solid(ball(0.23), color.mix(&IVORY, 0.65));
        let foot =
            workshop.solid(ball(0.2).scaled_by(Vec3::new(1.45, 0.7, 1.0)), color.darker(0.15));
        for side in SIDES {
            commands.spawn((joint(Part::Fist(side)), fist.clone(), ChildOf(torso)));
            commands.spawn((joint(Part::Foot(side)), foot.clone(), ChildOf(model)));
        }

        let pointer = Cone::new(0.22, 0.36).mesh().build().rotated_by(Quat::from_rotation_x(PI));
        let arc = CircularSector::new(1.6, 0.6).mesh().build();
        let arc =
            arc.rotated_by(Quat::from_rotation_y(-FRAC_PI_2) * Quat::from_rotation_x(-FRAC_PI_2));
        let flash = capsule(0.54, 0.56);
        let signs = [
            (Part::Marker, workshop.glowing(marker(), color), model),
            (Part::Pointer, workshop.glowing(pointer, IVORY), model),
            (Part::Swoosh, workshop.glowing(arc, color.mix(&IVORY, 0.5).with_alpha(0.55)), model),
            (Part::Shield, workshop.glowing(ball(1.1), Color::srgba(0.6, 0.9, 1.0, 0.2)), model),
            (Part::Flash, workshop.glowing(flash, IVORY.with_alpha(0.4)), torso),
        ];
        for (part, piece, parent) in signs {
            commands.spawn((joint(part), piece, NotShadowCaster, ChildOf(parent)));
        }
    }
}

fn capsule(radius: f32, length: f32) -> Mesh {
    Capsule3d::new(radius, length).mesh().longitudes(18).latitudes(10).build()
}

/// A ring on the ground, with a tip that shows the facing.
fn marker() -> Mesh {
    let tip =
        Triangle3d::new(Vec3::new(0.72, 0.0, 0.24), Vec3::X * 1.08, Vec3::new(0.72, 0.0, -0.24));
    let mut ring = flat_ring(0.68, 0.78);
    ring.merge(&tip.into()).expect("primitives have the same attributes");
    ring
}

fn torso_pieces(workshop: &mut Workshop, seat: Seat) -> Vec<(Piece, Transform)> {
    let (color, at) = (seat_color(seat), Transform::from_xyz);
    let belly = ball(0.36).scaled_by(Vec3::new(0.7, 1.0, 1.0));
    let mut pieces = vec![
        (workshop.solid(capsule(0.5, 0.56), color), at(0.0, 0.92, 0.0)),
        (workshop.solid(belly, color.mix(&IVORY, 0.7)), at(0.29, 0.68, 0.0)),
    ];
    let (eye, pupil) = (workshop.solid(ball(0.15), Color::WHITE), workshop.solid(ball(0.075), INK));
    let brow = workshop.solid(Cuboid::new(0.1, 0.06, 0.26), INK);
    for side in SIDES {
        let frown = Quat::from_rotation_x(-0.35 * side);
        pieces.extend([
            (eye.clone(), at(0.39, 1.25, 0.18 * side)),
            (pupil.clone(), at(0.49, 1.27, 0.18 * side)),
            (brow.clone(), at(0.44, 1.41, 0.18 * side).with_rotation(frown)),
            crest(workshop, seat, side),
        ]);
    }
    pieces
}

/// One of a pair of ornaments, so that seats differ in outline as well as in colour.
fn crest(workshop: &mut Workshop, seat: Seat, side: f32) -> (Piece, Transform) {
    let color = seat_color(seat);
    let (shape, color, height, spread, tilt): (Mesh, _, _, _, _) = match seat.number() % 8 {
        0 => (Cone::new(0.14, 0.5).into(), IVORY, 1.76, 0.34, 0.55),
        1 => (ball(0.21), color.darker(0.1), 1.66, 0.34, 0.0),
        2 => (capsule(0.05, 0.45), INK, 1.86, 0.2, 0.4),
        3 => (Cone::new(0.17, 0.6).into(), color, 1.38, 0.68, 1.25),
        4 => (Cone::new(0.22, 0.42).into(), color.darker(0.1), 1.74, 0.28, 0.3),
        5 => (Cuboid::new(0.62, 0.4, 0.07).into(), INK, 1.72, 0.06, 0.0),
        6 => (Cylinder::new(0.22, 0.2).into(), INK, 1.32, 0.5, FRAC_PI_2),
        _ => (capsule(0.12, 0.5), IVORY, 1.92, 0.2, 0.15),
    };
    let place = Transform::from_xyz(0.0, height, spread * side)
        .with_rotation(Quat::from_rotation_x(tilt * side));
    (workshop.solid(shape, color), place)
}
