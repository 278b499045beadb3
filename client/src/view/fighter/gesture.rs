//! The poses of moves.

use std::f32::consts::{FRAC_PI_2, TAU};

use bevy::prelude::*;
use retick_arena::Slot;

use super::pose::{COCKED, HANGING, Pose, RAISED, SPREAD, STANCE, SWEPT};
use super::species::Face;

/// The shape of a move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Gesture {
    Jab,
    Cross,
    Uppercut,
    Smash,
    Grab,
    Throw,
    Bump,
    Sting,
    Shoot,
    Slide,
    Whirl,
    Storm,
    Leap,
    Summon,
    Swing,
    Consume,
}

impl Gesture {
    /// A pose that this client does not know is drawn as a plain one for the move's slot.
    pub(super) fn of(pose: &str, slot: Slot) -> Self {
        match (pose, slot) {
            ("jab", _) => Self::Jab,
            ("cross", _) => Self::Cross,
            ("uppercut", _) => Self::Uppercut,
            ("spin", _) => Self::Whirl,
            ("bump", _) => Self::Bump,
            ("thrust", _) => Self::Sting,
            ("slam", _) => Self::Smash,
            ("grab", _) => Self::Grab,
            ("shoot", _) => Self::Shoot,
            ("slide", _) => Self::Slide,
            ("storm", _) => Self::Storm,
            ("leap", _) => Self::Leap,
            ("swing", _) | (_, Slot::Weapon) => Self::Swing,
            (_, Slot::Light(step)) => {
                [Self::Jab, Self::Cross, Self::Uppercut][usize::from(step % 3)]
            }
            (_, Slot::Heavy) => Self::Smash,
            (_, Slot::Grab) => Self::Grab,
            _ => Self::Summon,
        }
    }

    /// The wind-up and the strike.
    pub(super) fn keys(self) -> [Pose; 2] {
        let set = Pose::default().face(Face::Fierce).feet(STANCE);
        let punch = vec3(0.95, 0.1, 0.1);
        let overhead = vec3(-0.3, 0.65, 0.1);
        let crouch = set.stretch(0.78).lean(0.25);
        match self {
            Self::Jab => [
                set.tilt(0.0, -0.4, 0.0).hands([HANGING, COCKED]),
                set.tilt(0.2, 0.5, 0.0).shift(0.2, 0.0).hands([COCKED, punch + Vec3::Z * 0.2]),
            ],
            Self::Cross => [
                set.tilt(0.0, 0.5, 0.0).hands([COCKED, HANGING]),
                set.tilt(0.25, -0.6, 0.0).shift(0.25, 0.0).hands([punch + Vec3::Z * 0.3, COCKED]),
            ],
            Self::Uppercut => [
                crouch.hands([HANGING, vec3(-0.2, -0.45, 0.2)]),
                set.tilt(-0.25, 0.6, 0.0)
                    .shift(0.3, 0.3)
                    .stretch(1.18)
                    .hands([SWEPT, vec3(0.8, 0.7, 0.2)]),
            ],
            Self::Smash => [
                set.lean(-0.4).shift(-0.1, 0.0).both(overhead),
                set.lean(0.65).shift(0.4, 0.0).stretch(0.92).both(vec3(0.95, 0.55, -0.2)),
            ],
            Self::Grab => {
                [set.both(SPREAD), set.lean(0.4).shift(0.25, 0.0).both(vec3(0.75, 0.3, 0.05))]
            }
            Self::Throw => [
                set.lean(-0.5).both(vec3(0.3, 0.7, 0.0)),
                set.tilt(0.5, 0.5, 0.0).shift(0.2, 0.1).both(vec3(0.65, 0.6, 0.1)),
            ],
            Self::Bump => [
                crouch.lean(0.45).shift(-0.2, 0.0).both(vec3(0.4, -0.1, 0.1)),
                set.lean(-0.6).shift(0.55, 0.2).stretch(0.92).both(SWEPT + Vec3::Z * 0.3),
            ],
            Self::Shoot => [
                set.lean(-0.35).shift(-0.15, 0.1).both(COCKED),
                set.lean(0.3).shift(-0.1, 0.1).both(vec3(0.75, 0.25, 0.0)),
            ],
            Self::Storm => [
                crouch.both(vec3(0.35, 0.0, -0.1)),
                set.shift(0.0, 0.6).stretch(1.1).both(SPREAD * 1.2),
            ],
            Self::Leap => [crouch.stretch(0.68).both(SWEPT), set.stretch(0.9).both(SPREAD * 1.1)],
            // It turns its back, and leads with its tail.
            Self::Sting => [
                set.lean(0.45).shift(-0.15, 0.1).both(vec3(0.4, 0.0, 0.2)),
                set.tilt(0.55, 2.9, 0.0).shift(0.1, 0.15).both(SPREAD * 0.8),
            ],
            Self::Slide => [
                crouch.both(SWEPT),
                set.lean(FRAC_PI_2 - 0.1)
                    .shift(0.0, -0.2)
                    .stretch(1.12)
                    .both(vec3(-0.1, -0.35, 0.5))
                    .feet([vec2(-0.2, 0.0); 2]),
            ],
            Self::Whirl => {
                [crouch.tilt(0.1, -1.0, 0.0).both(COCKED), set.shift(0.0, 0.25).both(SPREAD * 1.3)]
            }
            Self::Summon => [
                set.shift(0.0, 0.55).stretch(1.18).lean(-0.25).both(RAISED * 1.3),
                crouch.both(vec3(0.25, -0.3, 0.7)),
            ],
            Self::Swing => [
                set.tilt(-0.2, -0.9, 0.0).hands([HANGING, vec3(-0.2, 0.4, 0.35)]),
                set.tilt(0.3, 0.7, 0.0).shift(0.2, 0.0).hands([SWEPT, vec3(0.55, 0.05, 0.3)]),
            ],
            Self::Consume => {
                let happy = Pose::default().face(Face::Happy);
                [happy.lean(-0.2).both(vec3(0.48, 0.25, -0.2)), happy.stretch(1.12).both(RAISED)]
            }
        }
    }

    pub(super) fn pose(self, progress: f32) -> Pose {
        /// The strike begins this early, so that it has arrived when the move can hit.
        const LEAD: f32 = 0.25;
        let [wind_up, strike] = self.keys();
        let mut pose = if progress < 1.0 {
            wind_up.blend(&strike, (1.0 + progress / LEAD).clamp(0.0, 1.0))
        } else {
            let eased = (progress - 1.0).min(1.0).powi(2);
            strike.blend(&Pose::default().face(strike.face), eased)
        };
        match self {
            Self::Whirl => pose.spin.y = TAU * ((progress + 0.4) / 1.8).clamp(0.0, 1.0),
            Self::Storm => pose.spin.y = 4.0 * TAU * progress.clamp(0.0, 1.0),
            Self::Leap => pose.spin.x = TAU * (progress / 0.75).clamp(0.0, 1.0),
            _ => {}
        }
        pose
    }
}

#[cfg(test)]
mod tests {
    use retick_arena::Arena;

    use super::*;

    #[test]
    fn every_built_in_move_names_a_known_pose() {
        for entry in &Arena::default().data().moves {
            let [light, heavy] =
                [Slot::Light(0), Slot::Heavy].map(|it| Gesture::of(&entry.pose, it));
            assert_eq!(light, heavy, "{}", entry.pose);
        }
    }

    #[test]
    fn a_fist_is_out_while_the_move_can_hit_and_back_at_its_end() {
        let reach = |progress| Gesture::Jab.pose(progress).hands[1].x;
        assert!(reach(-1.0) < 0.0);
        assert!(reach(0.0) > 0.9 && reach(1.0) > 0.9);
        assert!((reach(2.0) - HANGING.x).abs() < 0.001);
    }
}
