//! What a loadout adds to a model.

use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;
use retick_arena::{Data, Loadout, Perk};

use super::species::{SIDES, Species};
use crate::view::rgb;
use crate::view::sculpt::{INK, Sculpt};

const IRON: Color = rgb(0xAEB9CC);
const BRASS: Color = rgb(0xFFC63A);

/// The style's piece and the equipment's.
#[derive(Clone, Copy, Hash)]
pub(super) struct Gear([Piece; 2]);

#[derive(Clone, Copy, PartialEq, Hash)]
enum Piece {
    Nothing,
    Horns,
    Goggles,
    Pauldrons,
    Boots,
    Charm,
    Buckler,
    /// For a perk that this client does not know, in a hue of its own.
    Badge(u8),
}

impl Gear {
    pub(super) fn of(loadout: Loadout, data: &Data) -> Self {
        let piece = |perk: Option<&Perk>| match perk.map_or("bare", |it| &it.id) {
            "balanced" | "bare" => Piece::Nothing,
            "fierce" => Piece::Horns,
            "nimble" => Piece::Goggles,
            "sturdy" => Piece::Pauldrons,
            "boots" => Piece::Boots,
            "charm" => Piece::Charm,
            "buckler" => Piece::Buckler,
            other => Piece::Badge(other.bytes().fold(0, u8::wrapping_add)),
        };
        Self([piece(data.get(loadout.style)), piece(data.get(loadout.equipment))])
    }

    pub(super) fn on_head(self, it: &mut Sculpt, species: &Species) {
        for side in SIDES {
            let at = |x, y, z: f32| vec3(x, y, z * side);
            if self.0.contains(&Piece::Horns) {
                let [root, bend, tip] =
                    [at(0.08, 1.48, 0.3), at(0.1, 1.6, 0.52), at(0.16, 1.88, 0.58)];
                let ivory = rgb(0xFFF1D6);
                it.inked(|it| {
                    it.rod([root, bend], [0.11, 0.09], ivory).ball(bend, 0.09, ivory);
                    it.rod([bend, tip], [0.09, 0.0], ivory);
                });
            }
            if self.0.contains(&Piece::Goggles) {
                let (lens, out) = (at(species.eye.x - 0.12, 1.58, 0.15), at(0.07, 0.07, 0.02));
                it.inked(|it| _ = it.rod([lens - out, lens + out], [0.125; 2], BRASS));
                it.rod([lens, lens + out * 1.15], [0.09; 2], rgb(0x6FE3FF));
                it.rod([lens, at(-0.1, 1.45, 0.38)], [0.04; 2], INK);
            }
        }
    }

    pub(super) fn on_torso(self, it: &mut Sculpt, species: &Species) {
        for (piece, side) in self.0.into_iter().zip(SIDES) {
            match piece {
                Piece::Pauldrons => SIDES.into_iter().for_each(|side| {
                    let top = (species.shoulder + vec3(0.0, 0.04, 0.1)) * vec3(1.0, 1.0, side);
                    it.inked(|it| _ = it.egg(top, vec3(0.23, 0.14, 0.21), IRON));
                    it.rod([top, top + vec3(0.0, 0.26, 0.16 * side)], [0.08, 0.0], BRASS);
                }),
                Piece::Charm => {
                    let at = species.chest;
                    it.inked(|it| _ = it.egg(at, vec3(0.05, 0.17, 0.17), BRASS));
                    for leaf in [Vec3::Y, Vec3::Z, Vec3::NEG_Y, Vec3::NEG_Z] {
                        it.ball(at + Vec3::X * 0.02 + leaf * 0.065, 0.06, rgb(0x1FB84F));
                    }
                }
                Piece::Badge(hue) => {
                    let color = Color::hsl(f32::from(hue) * 47.0 % 360.0, 0.85, 0.55);
                    let at = species.chest + vec3(-0.03, 0.0, 0.16 * side);
                    it.inked(|it| _ = it.egg(at, vec3(0.06, 0.12, 0.12), color));
                }
                _ => {}
            }
        }
    }

    pub(super) fn on_arm(self, it: &mut Sculpt, side: f32) {
        if side < 0.0 && self.0.contains(&Piece::Buckler) {
            let outwards = Quat::from_rotation_y(-0.5) * Quat::from_rotation_x(-FRAC_PI_2);
            it.at(Transform::from_xyz(0.08, -0.36, -0.15).with_rotation(outwards), |it| {
                it.egg(Vec3::ZERO, vec3(0.27, 0.06, 0.27), rgb(0xB9713A)).ball(
                    Vec3::Y * 0.03,
                    0.09,
                    BRASS,
                );
                it.inked(|it| _ = it.hoop(Vec3::ZERO, 0.27, 0.04, IRON));
            });
        }
    }

    pub(super) fn on_foot(self, it: &mut Sculpt) {
        if self.0.contains(&Piece::Boots) {
            it.inked(|it| {
                it.egg(vec3(0.15, 0.1, 0.0), vec3(0.31, 0.15, 0.2), IRON);
                it.rod([Vec3::Y * 0.05, Vec3::Y * 0.3], [0.16, 0.18], IRON);
            });
        }
    }
}
