//! What is behind the menus: the chosen fighter on the chosen stage.

use bevy::prelude::*;
use retick::Seat;
use retick_arena::{CharacterId, Loadout, StageId};
use retick_bridge::SessionStatus;

use super::camera::{MainCamera, aspect};
use super::canvas::Canvas;
use super::framing::FIELD_OF_VIEW;
use super::outline::{edge, is_inside};
use super::{Draw, fighter};
use crate::mirror::point;
use crate::screen::LoadedArena;

/// How far right of the window's middle the fighter stands, where 1 is the edge.
const OFF_CENTRE: f32 = 0.26;
const DISTANCE_METRES: f32 = 9.2;
const PITCH: f32 = 0.22;
/// Where another character stands, if there is room.
const RIVAL_OFFSET: Vec3 = vec3(2.9, 0.0, -2.8);

#[derive(Resource, Default, PartialEq)]
pub(crate) struct Showcase {
    pub(crate) stage: StageId,
    pub(crate) loadout: Loadout,
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Showcase>().add_systems(Update, show.in_set(Draw::Showcase));
}

fn show(
    showcase: Res<Showcase>,
    arena: Res<LoadedArena>,
    status: Res<SessionStatus>,
    time: Res<Time<Real>>,
    window: Single<&Window>,
    mut camera: Single<&mut Transform, With<MainCamera>>,
    mut canvas: ResMut<Canvas>,
) {
    let Some(stage) = arena.data().get(showcase.stage) else { return };
    // From the front and the middle, most of the stage shows behind the fighter.
    let prominence = |at: &Vec3| at.z - 0.5 * (at.x + 2.0).abs();
    let places = stage.spawn_points.iter().chain(&stage.item_points).map(|it| point(*it));
    let feet = places.max_by(|a, b| prominence(a).total_cmp(&prominence(b))).unwrap_or_default();

    let seconds = time.elapsed_secs_wrapped();
    let seat = status.seats.first().copied().unwrap_or(Seat::new(0));
    fighter::parade(&mut canvas, arena.data(), (showcase.loadout, seat), (feet, -0.5), seconds);
    let rival = arena.data().all::<CharacterId>().find(|(id, _)| *id != showcase.loadout.character);
    let behind = feet + RIVAL_OFFSET;
    let mut floors = stage.platforms.iter().filter(|it| it.top.y.to_f32() == feet.y);
    if let Some((character, _)) = rival
        && floors.any(|it| is_inside(behind.xz(), &edge(it, -0.5)))
    {
        let who = (Loadout::default().with_character(character), Seat::new(seat.number() ^ 1));
        fighter::parade(&mut canvas, arena.data(), who, (behind, -0.7), seconds + 4.0);
    }

    let aside = OFF_CENTRE * DISTANCE_METRES * (FIELD_OF_VIEW / 2.0).tan() * aspect(&window);
    let turned = Quat::from_euler(EulerRot::YXZ, 0.07 * (0.3 * seconds).sin(), -PITCH, 0.0);
    camera.translation = feet + Vec3::Y * 1.1 + turned * vec3(-aside, 0.0, DISTANCE_METRES);
    camera.rotation = turned;
}
