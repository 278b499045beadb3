//! Where the camera stands to see a fight. It never turns, so the stick's directions never change.

use bevy::prelude::*;

pub(super) const FIELD_OF_VIEW: f32 = 0.6;
/// How far the camera looks down, in radians.
const PITCH: f32 = 0.56;
const NEAREST_METRES: f32 = 17.0;
const PORTRAIT_METRES: f32 = 12.5;
/// How far left of the middle a portrait is, where 1 is the edge.
const PORTRAIT_OFF_CENTRE: f32 = 0.74;
/// The shares of the picture's height that the timer and the cards take.
const HUD_TOP: f32 = 0.1;
const HUD_BOTTOM: f32 = 0.17;

pub(super) fn rotation() -> Quat {
    Quat::from_rotation_x(-PITCH)
}

/// The nearest place from which all these points show, clear of the HUD. `None` if there are none.
pub(super) fn stand(points: impl IntoIterator<Item = Vec3>, aspect: f32) -> Option<Vec3> {
    // The slopes of the right and top edges of the clear picture, and of its left and bottom ones.
    let slope = (FIELD_OF_VIEW / 2.0).tan();
    let upper = vec2(aspect, 1.0 - 2.0 * HUD_TOP) * slope;
    let lower = vec2(aspect, 1.0 - 2.0 * HUD_BOTTOM) * slope;

    // In the camera's axes. At a depth of 0, it would have to stand between `least` and `most`.
    let (mut least, mut most) = (Vec2::NEG_INFINITY, Vec2::INFINITY);
    let (mut depths, mut count) = (0.0, 0.0);
    for point in points {
        let seen = rotation().inverse() * point;
        least = least.max(seen.xy() + upper * seen.z);
        most = most.min(seen.xy() - lower * seen.z);
        (depths, count) = (depths + seen.z, count + 1.0);
    }
    (count > 0.0).then(|| {
        let fits = ((least - most) / (upper + lower)).max_element();
        let back = fits.max(depths / count + NEAREST_METRES);
        rotation() * (least - upper * back).midpoint(most + lower * back).extend(back)
    })
}

/// The place from which `point` shows up close, beside the table of results.
pub(super) fn portrait(point: Vec3, aspect: f32) -> Vec3 {
    let aside = PORTRAIT_OFF_CENTRE * PORTRAIT_METRES * (FIELD_OF_VIEW / 2.0).tan() * aspect;
    point + rotation() * vec3(aside, 0.0, PORTRAIT_METRES)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The box around the points in the picture, which runs from -1 to 1.
    fn on_screen(points: &[Vec3], aspect: f32) -> Rect {
        let camera = Transform::from_translation(stand(points.to_vec(), aspect).unwrap());
        let view = camera.with_rotation(rotation()).to_matrix().inverse();
        let lens = Mat4::perspective_rh(FIELD_OF_VIEW, aspect, 0.1, 500.0) * view;
        points.iter().fold(Rect::EMPTY, |all, it| all.union_point(lens.project_point3(*it).xy()))
    }

    #[test]
    fn a_wide_fight_fills_the_width_of_any_window() {
        for aspect in [0.6, 1.0, 16.0 / 9.0, 2.4] {
            let seen = on_screen(&[vec3(-12.0, 0.0, 1.0), vec3(15.0, 2.0, -1.0)], aspect);
            assert!((seen.min.x + 1.0).abs() < 0.001 && (seen.max.x - 1.0).abs() < 0.001);
        }
    }

    #[test]
    fn a_deep_fight_fills_the_room_between_the_timer_and_the_cards() {
        let seen = on_screen(&[vec3(0.0, 0.0, 9.0), vec3(1.0, 5.0, -9.0)], 16.0 / 9.0);
        assert!((seen.max.y - (1.0 - 2.0 * HUD_TOP)).abs() < 0.001, "{seen:?}");
        assert!((seen.min.y + (1.0 - 2.0 * HUD_BOTTOM)).abs() < 0.001, "{seen:?}");
    }

    #[test]
    fn a_lone_fighter_is_seen_from_a_distance_and_nobody_from_nowhere() {
        let fighter = vec3(3.0, 1.0, -2.0);
        let distance = stand([fighter], 1.5).unwrap().distance(fighter);
        assert!((distance - NEAREST_METRES).abs() < 0.1, "{distance}");
        assert_eq!(stand([], 1.5), None);
    }
}
