//! A name over each fighter's head.

use std::f32::consts::FRAC_PI_4;

use bevy::camera::CameraUpdateSystems;
use bevy::prelude::*;
use bevy::ui::UiSystems;
use retick::Seat;
use retick_arena::{Body, Fighter};
use retick_bridge::{Sim, Vanished};

use super::{Fight, Hud, Layer, Parent, Widget, bold, cards, column, line, pill, results, show};
use crate::theme::{
    INK, PANEL, SMALL, TEXT, TINY, fitted, seat_color, seat_text_color, text_width,
};

const HEADROOM_METRES: f32 = 0.7;
const NAME_WIDTH: f32 = 96.0;
const HEIGHT: f32 = 22.0;
const POINTER_SIZE: f32 = 10.0;
/// How quickly a tag makes way for another, per second.
const DODGE_RATE: f32 = 18.0;

#[derive(Component, PartialEq)]
struct Tags(Vec<Tag>);

#[derive(PartialEq)]
struct Tag {
    seat: Seat,
    text: String,
    is_local: bool,
}

#[derive(Component)]
struct Pinned {
    seat: Seat,
    width: f32,
    /// How far it has risen to clear other tags.
    lift: f32,
}

pub(super) fn plugin(app: &mut App) {
    // By then the camera has moved for this frame, so a tag does not trail its fighter.
    let follow = follow.after(CameraUpdateSystems).before(UiSystems::Layout);
    app.add_systems(Update, describe.pipe(show::<Tags>).in_set(Hud))
        .add_systems(PostUpdate, follow.in_set(Hud));
}

fn describe(fight: Fight, fighters: Query<&Sim<Fighter>, Without<Vanished>>) -> Option<Tags> {
    let tags = fighters.iter().map(|fighter| {
        let (seat, is_local) = (fighter.seat, fight.timeline.is_local(fighter.seat));
        let text = if is_local { "YOU".to_owned() } else { fight.name(seat) };
        Tag { seat, text: fitted(&text, TINY, NAME_WIDTH), is_local }
    });
    let mut tags: Vec<Tag> = tags.collect();
    // The first has the right of way.
    tags.sort_by_key(|tag| (!tag.is_local, tag.seat));
    (!results::are_due(&fight)).then_some(Tags(tags))
}

type OnStage = (&'static Sim<Fighter>, &'static Sim<Body>, &'static Transform);

fn follow(
    camera: Single<(&Camera, &Transform), With<Camera3d>>,
    fighters: Query<OnStage, Without<Vanished>>,
    all: Single<&Children, With<Tags>>,
    mut tags: Query<(&mut Pinned, &mut UiTransform, &mut Visibility)>,
    (scale, time): (Res<UiScale>, Res<Time<Real>>),
) {
    let (camera, eye) = (camera.0, GlobalTransform::from(*camera.1));
    let window = camera.logical_viewport_size().unwrap_or_default() / scale.0;
    let over_head = |seat| {
        let (_, body, feet) = fighters.iter().find(|(fighter, ..)| fighter.seat == seat)?;
        let head = feet.translation + Vec3::Y * (body.height.to_f32() + HEADROOM_METRES);
        Some(camera.world_to_viewport(&eye, head).ok()? / scale.0)
    };
    let mut taken = Vec::new();
    for &entity in *all {
        let Ok((mut tag, mut transform, mut visibility)) = tags.get_mut(entity) else { continue };
        let tip = over_head(tag.seat);
        visibility.set_if_neq(tip.map_or(Visibility::Hidden, |_| Visibility::Inherited));
        let Some(tip) = tip else { continue };
        // The tag of a fighter who is out of the picture waits at its edge.
        let size = Vec2::new(tag.width, HEIGHT);
        let corner = tip - Vec2::new(size.x / 2.0, HEIGHT + POINTER_SIZE / 2.0);
        let corner = corner.min(window - size - Vec2::Y * cards::CLEARANCE).max(Vec2::ZERO);
        let lift = claim(Rect::from_corners(corner, corner + size), &mut taken);
        tag.lift.smooth_nudge(&lift, DODGE_RATE, time.delta_secs());
        let corner = ((corner - Vec2::Y * tag.lift).max(Vec2::ZERO) * scale.0).round() / scale.0;
        transform.set_if_neq(UiTransform::from_translation(Val2::px(corner.x, corner.y)));
    }
}

/// Takes the first free place at or above `wanted`, and returns how far above it is.
fn claim(wanted: Rect, taken: &mut Vec<Rect>) -> f32 {
    let mut place = wanted;
    while let Some(other) = taken.iter().find(|other| !other.intersect(place).is_empty()) {
        place.max.y = other.min.y - 1.0;
        place.min.y = place.max.y - wanted.height();
    }
    taken.push(place);
    wanted.min.y - place.min.y
}

impl Widget for Tags {
    const LAYER: Layer = Layer::Tags;

    fn draw(&self, root: &mut EntityCommands) {
        root.insert(Node { position_type: PositionType::Absolute, ..default() })
            .with_children(|tags| self.0.iter().for_each(|tag| tag.draw(tags)));
    }
}

impl Tag {
    fn draw(&self, parent: &mut Parent) {
        let seat = self.seat;
        let edge = seat_color(seat);
        let (color, ground, size) = match self.is_local {
            true => (INK, TEXT, SMALL),
            false => (seat_text_color(seat), PANEL, TINY),
        };
        let width = text_width(&self.text, size) + 14.0;
        let frame = Node {
            position_type: PositionType::Absolute,
            width: px(width),
            align_items: AlignItems::Center,
            ..column(0.0)
        };
        let pointer = Node {
            position_type: PositionType::Absolute,
            top: px(HEIGHT - POINTER_SIZE / 2.0 - 1.0),
            width: px(POINTER_SIZE),
            height: px(POINTER_SIZE),
            ..default()
        };
        let turned = UiTransform::from_rotation(Rot2::radians(FRAC_PI_4));
        let border = UiRect::all(px(if self.is_local { 2 } else { 1 }));
        let plate = Node { border, padding: UiRect::horizontal(px(6)), ..pill(HEIGHT) };
        let text = (line(self.text.clone(), size, color), bold(color));
        parent.spawn((
            Pinned { seat, width, lift: 0.0 },
            frame,
            Visibility::Hidden,
            children![
                (pointer, turned, BackgroundColor(edge)),
                (plate, BackgroundColor(ground), BorderColor::all(edge), children![text]),
            ],
        ));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_in_a_crowd_stack_up_and_others_stay() {
        let mut taken = Vec::new();
        let lifts = [0.0, 10.0, 200.0, 20.0]
            .map(|left| claim(Rect::new(left, 100.0, left + 50.0, 120.0), &mut taken));
        assert_eq!(lifts, [0.0, 21.0, 0.0, 42.0]);
    }
}
