//! Poses. Each is a function of what the fighter is doing and of the time, so a rollback cannot
//! leave a fighter in the wrong one.

use bevy::prelude::*;

use super::gesture::Gesture;
use super::species::{Face, Species};

const STRIDE_RATE: f32 = 15.0;

/// What a fighter is seen to do.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Act {
    #[default]
    Idle,
    /// At this share of its top speed.
    Run(f32),
    Jump,
    Fall,
    Dash,
    Guard,
    GuardBroken,
    Holding,
    Held,
    /// With this share of a full charge.
    Charge(f32),
    /// A move, and how far it has come: from -1 to 0 in its start-up, to 1 while it is active, and
    /// to 2 in its recovery.
    Move(Gesture, f32),
    Stunned,
    /// Stunned and in the air.
    Launched,
    /// For this many seconds.
    KnockedOut(f32),
    Victory,
}

/// Lengths are in the model's metres, and angles in radians.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Pose {
    /// Forwards and up.
    pub(super) shift: Vec2,
    /// The lean forwards, the twist to the left and the roll to the right.
    pub(super) tilt: Vec3,
    /// Whole turns about the same axes. They are not blended, so they never unwind.
    pub(super) spin: Vec3,
    pub(super) stretch: f32,
    pub(super) nod: f32,
    /// Left and right, from the shoulder: forwards, up and outwards.
    pub(super) hands: [Vec3; 2],
    /// Left and right: forwards and up.
    pub(super) feet: [Vec2; 2],
    pub(super) face: Face,
}

pub(super) const HANGING: Vec3 = vec3(0.12, -0.38, 0.27);
pub(super) const COCKED: Vec3 = vec3(-0.35, -0.05, 0.3);
pub(super) const RAISED: Vec3 = vec3(0.05, 0.55, 0.3);
pub(super) const SWEPT: Vec3 = vec3(-0.48, -0.05, 0.22);
pub(super) const SPREAD: Vec3 = vec3(0.0, 0.1, 0.7);
pub(super) const STANCE: [Vec2; 2] = [vec2(0.22, 0.0), vec2(-0.28, 0.04)];

impl Default for Pose {
    fn default() -> Self {
        Self {
            shift: Vec2::ZERO,
            tilt: Vec3::ZERO,
            spin: Vec3::ZERO,
            stretch: 1.0,
            // Raised towards the camera.
            nod: -0.15,
            hands: [HANGING; 2],
            feet: [Vec2::ZERO; 2],
            face: Face::Calm,
        }
    }
}

impl Pose {
    pub(super) fn of(act: Act, species: &Species, seconds: f32) -> Self {
        let wave = |rate: f32| (seconds * rate).sin();
        let rest = Self::default();
        let fierce = rest.face(Face::Fierce);
        let dazed = rest.face(Face::Dazed);
        let flailing = [1.0, -1.0].map(|it| vec3(0.25 * it * wave(22.0), 0.35, 0.4));
        let kicking = [1.0, -1.0].map(|it| vec2(0.25 * it * wave(24.0), 0.1));
        let mut pose = match act {
            Act::Idle => rest.stretch(1.0 + 0.025 * wave(4.0)).both(HANGING + 0.03 * wave(4.0)),
            Act::Run(pace) => {
                let strides = [-pace, pace].map(|it| it * wave(STRIDE_RATE));
                rest.tilt(0.3 * pace, 0.0, species.waddle * strides[0])
                    .shift(0.0, 0.07 * strides[0].abs())
                    .hands(strides.map(|it| vec3(-0.1 - 0.3 * it, -0.22, 0.36)))
                    .feet(strides.map(|it| vec2(0.32 * it, 0.16 * it.max(0.0))))
            }
            Act::Jump => {
                rest.stretch(1.16).both(RAISED).feet([vec2(0.2, 0.16), vec2(-0.15, -0.04)])
            }
            Act::Fall => rest
                .tilt(-0.15, 0.0, 0.0)
                .both(SPREAD * 0.8 + Vec3::Y * 0.2 * wave(20.0))
                .feet([vec2(0.2, 0.08); 2]),
            Act::Dash => fierce.lean(0.9).stretch(1.2).both(SWEPT).feet([vec2(-0.2, 0.0); 2]),
            Act::Guard => fierce.lean(0.2).stretch(0.84).both(vec3(0.48, 0.25, -0.2)).feet(STANCE),
            Act::GuardBroken => {
                let sway = Vec2::from_angle(seconds * 6.0) * 0.25;
                let slumped = dazed.tilt(0.15 + sway.x, 0.0, sway.y).stretch(0.9);
                slumped.both(vec3(0.15, -0.48, 0.1))
            }
            Act::Holding => fierce.lean(-0.22).both(vec3(0.7, 0.25, -0.05)).feet(STANCE),
            Act::Held => dazed
                .tilt(-0.25, 0.0, 0.15 * wave(18.0))
                .shift(0.0, 0.3)
                .hands(flailing)
                .feet(kicking),
            Act::Charge(share) => {
                let coiled = Gesture::Smash.keys()[0];
                let trembling = coiled.shift(-0.1 + 0.04 * share * wave(70.0), 0.0);
                trembling.stretch(0.95 - 0.15 * share)
            }
            Act::Move(gesture, progress) => gesture.pose(progress),
            Act::Stunned => dazed
                .lean(-0.55)
                .shift(-0.12, 0.0)
                .both(vec3(0.4, 0.25, 0.35))
                .feet([vec2(0.25, 0.12), Vec2::ZERO]),
            Act::Launched => dazed.tilt(-1.0, 0.0, 0.3 * wave(12.0)).hands(flailing).feet(kicking),
            Act::KnockedOut(since) => {
                let limp = dazed.both(SPREAD).feet([vec2(0.3, 0.1), vec2(-0.3, 0.1)]);
                Self { spin: vec3(0.0, 0.0, 11.0 * since), ..limp }
            }
            Act::Victory => {
                let hop = wave(6.0).abs();
                let waving =
                    [1.0, -1.0].map(|it| RAISED + Vec3::Z * (0.15 + 0.15 * it * wave(12.0)));
                rest.face(Face::Happy)
                    .shift(0.0, 0.45 * hop)
                    .stretch(0.92 + 0.2 * hop)
                    .hands(waving)
            }
        };
        pose.shift.y += species.hover * (1.0 + 0.35 * wave(5.0));
        pose
    }

    /// With something in the right hand, which is held up unless it has better things to do.
    pub(super) fn carrying(mut self, act: Act) -> Self {
        if matches!(act, Act::Idle | Act::Run(_) | Act::Jump | Act::Fall) {
            self.hands[1] = vec3(0.35, 0.1, 0.42);
        }
        self
    }

    /// Takes from `to` what cannot be blended.
    pub(super) fn blend(&self, to: &Self, share: f32) -> Self {
        Self {
            shift: self.shift.lerp(to.shift, share),
            tilt: self.tilt.lerp(to.tilt, share),
            stretch: self.stretch.lerp(to.stretch, share),
            nod: self.nod.lerp(to.nod, share),
            hands: [0, 1].map(|side| self.hands[side].lerp(to.hands[side], share)),
            feet: [0, 1].map(|side| self.feet[side].lerp(to.feet[side], share)),
            ..*to
        }
    }

    pub(super) fn shift(self, forwards: f32, up: f32) -> Self {
        Self { shift: vec2(forwards, up), ..self }
    }

    /// The head keeps looking ahead.
    pub(super) fn tilt(self, lean: f32, twist: f32, roll: f32) -> Self {
        Self { tilt: vec3(lean, twist, roll), nod: -0.15 - 0.6 * lean.max(0.0), ..self }
    }

    pub(super) fn lean(self, lean: f32) -> Self {
        self.tilt(lean, 0.0, 0.0)
    }

    pub(super) fn stretch(self, stretch: f32) -> Self {
        Self { stretch, ..self }
    }

    pub(super) fn hands(self, hands: [Vec3; 2]) -> Self {
        Self { hands, ..self }
    }

    pub(super) fn both(self, hand: Vec3) -> Self {
        self.hands([hand; 2])
    }

    pub(super) fn feet(self, feet: [Vec2; 2]) -> Self {
        Self { feet, ..self }
    }

    pub(super) fn face(self, face: Face) -> Self {
        Self { face, ..self }
    }
}
