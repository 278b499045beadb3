//! Builds one mesh from many coloured primitives, so that a model is one draw and needs no
//! material of its own.

use std::f32::consts::{PI, TAU};

use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;

use super::outline::{on_level, polygon, rectangle};

pub(super) const INK: Color = Color::srgb(0.09, 0.07, 0.16);
const OUTLINE_METRES: f32 = 0.034;

#[derive(Clone, Copy)]
struct Vertex {
    position: Vec3,
    normal: Vec3,
    color: LinearRgba,
}

/// A mesh in the making.
#[derive(Default)]
pub(super) struct Sculpt {
    vertices: Vec<Vertex>,
    triangles: Vec<[u32; 3]>,
    /// For what is added from now on.
    pub(super) detail: Detail,
}

/// How round the round shapes are.
#[derive(Clone, Copy, Default, PartialEq, Hash)]
pub(super) enum Detail {
    #[default]
    Coarse,
    Fine,
    CloseUp,
}

/// A point of a profile, as (radius, height), with its normal and colour.
type Station = (Vec2, Vec2, Color);

impl Sculpt {
    pub(super) fn is_empty(&self) -> bool {
        self.triangles.is_empty()
    }

    fn sides(&self, coarse: f32) -> u32 {
        let factor = match self.detail {
            Detail::Coarse => 1.0,
            Detail::Fine => 1.5,
            Detail::CloseUp => 3.0,
        };
        (coarse * factor) as u32
    }

    /// Turns a profile about Y. The surface faces outwards where the profile rises.
    fn revolve(&mut self, place: Transform, sides: u32, profile: &[Station]) -> &mut Self {
        let first = self.vertices.len() as u32;
        let (matrix, unscale) = (place.compute_affine(), place.scale.recip());
        for (at, normal, color) in profile {
            for side in 0..sides {
                let around = Vec2::from_angle(TAU * side as f32 / sides as f32);
                let turn = |it: &Vec2| Vec3::new(around.x * it.x, it.y, around.y * it.x);
                self.vertices.push(Vertex {
                    position: matrix.transform_point3(turn(at)),
                    normal: (place.rotation * (turn(normal) * unscale)).normalize_or(Vec3::Y),
                    color: color.to_linear(),
                });
            }
        }
        for row in (1..profile.len()).filter(|row| profile[row - 1].0 != profile[*row].0) {
            let below = first + (row as u32 - 1) * sides;
            for side in 0..sides {
                let (a, b) = (below + side, below + (side + 1) % sides);
                self.triangles.extend([[a, a + sides, b], [b, a + sides, b + sides]]);
            }
        }
        self
    }

    pub(super) fn ball(&mut self, centre: Vec3, radius: f32, color: Color) -> &mut Self {
        self.egg(centre, Vec3::splat(radius), color)
    }

    pub(super) fn egg(&mut self, centre: Vec3, radii: Vec3, color: Color) -> &mut Self {
        self.striped(Transform::from_translation(centre).with_scale(radii), &[color])
    }

    /// A unit sphere, in bands from the bottom up. A smaller one gets fewer triangles.
    pub(super) fn striped(&mut self, place: Transform, bands: &[Color]) -> &mut Self {
        let sides = self.sides((7.0 + 20.0 * place.scale.max_element()).min(18.0));
        let rows = (sides as usize * 3 / 5).div_ceil(bands.len());
        let mut profile = Vec::new();
        for (band, color) in bands.iter().enumerate() {
            profile.extend((0..=rows).map(|row| {
                let share = (band * rows + row) as f32 / (bands.len() * rows) as f32;
                let at = Vec2::from_angle(PI * (share - 0.5));
                (at, at, *color)
            }));
        }
        self.revolve(place, sides, &profile)
    }

    /// A cylinder or a cone, with a radius for each end.
    pub(super) fn rod(&mut self, ends: [Vec3; 2], radii: [f32; 2], color: Color) -> &mut Self {
        let (axis, [near, far]) = (ends[1] - ends[0], radii);
        let (length, sides) = (axis.length(), self.sides((6.0 + 20.0 * near.max(far)).min(20.0)));
        let outwards = Vec2::new(length, near - far).normalize();
        let profile = [
            (Vec2::ZERO, Vec2::NEG_Y),
            (Vec2::new(near, 0.0), Vec2::NEG_Y),
            (Vec2::new(near, 0.0), outwards),
            (Vec2::new(far, length), outwards),
            (Vec2::new(far, length), Vec2::Y),
            (Vec2::new(0.0, length), Vec2::Y),
        ];
        let turned = Quat::from_rotation_arc(Vec3::Y, axis / length);
        let place = Transform::from_translation(ends[0]).with_rotation(turned);
        self.revolve(place, sides, &profile.map(|(at, normal)| (at, normal, color)))
    }

    /// A torus that lies flat.
    pub(super) fn hoop(&mut self, centre: Vec3, radius: f32, tube: f32, color: Color) -> &mut Self {
        let steps = self.sides(6.0);
        let around = (0..=steps).map(|step| Vec2::from_angle(TAU * step as f32 / steps as f32));
        let profile: Vec<_> = around.map(|it| (Vec2::X * radius + it * tube, it, color)).collect();
        let sides = self.sides((12.0 + 12.0 * radius).min(32.0));
        self.revolve(Transform::from_translation(centre), sides, &profile)
    }

    /// A smooth surface through (radius, height, colour), which blends its colours. It faces
    /// outwards where it rises, and up where it narrows.
    pub(super) fn lathe(&mut self, centre: Vec3, profile: &[(f32, f32, Color)]) -> &mut Self {
        let point = |index: usize| {
            let (radius, height, _) = profile[index.min(profile.len() - 1)];
            Vec2::new(radius, height)
        };
        let stations: Vec<_> = (0..profile.len())
            .map(|index| {
                let along = point(index + 1) - point(index.saturating_sub(1));
                (point(index), -along.perp(), profile[index].2)
            })
            .collect();
        self.revolve(Transform::from_translation(centre), self.sides(28.0), &stations)
    }

    /// A flat ring, or with no inner radius a disc, that faces up.
    pub(super) fn ring(&mut self, centre: Vec3, inner: f32, outer: f32, color: Color) -> &mut Self {
        self.lathe(centre, &[(outer, 0.0, color), (inner, 0.0, color)])
    }

    /// A flat polygon whose corners can all be seen from the first, and run anticlockwise.
    pub(super) fn face(&mut self, corners: &[(Vec3, Color)]) -> &mut Self {
        let [(a, _), (b, _), (c, _), ..] = *corners else { return self };
        let (first, normal) = (self.vertices.len() as u32, (b - a).cross(c - a));
        self.vertices.extend(corners.iter().map(|&(position, color)| Vertex {
            position,
            normal: normal.normalize_or(Vec3::Y),
            color: color.to_linear(),
        }));
        let fan = (2..corners.len() as u32).map(|next| [first, first + next - 1, first + next]);
        self.triangles.extend(fan);
        self
    }

    /// A level polygon that faces up. Its corners run as those of [`polygon`] do.
    pub(super) fn tile(&mut self, outline: &[Vec2], height: f32, color: Color) -> &mut Self {
        let corners = outline.iter().rev().map(|at| (on_level(*at, height), color));
        self.face(&corners.collect::<Vec<_>>())
    }

    /// Flat faces between two outlines with as many corners, each with its height and colour.
    pub(super) fn wall(
        &mut self,
        (upper, top, top_color): (&[Vec2], f32, Color),
        (lower, bottom, bottom_color): (&[Vec2], f32, Color),
    ) -> &mut Self {
        for this in 0..upper.len() {
            let next = (this + 1) % upper.len();
            self.face(&[
                (on_level(upper[this], top), top_color),
                (on_level(upper[next], top), top_color),
                (on_level(lower[next], bottom), bottom_color),
                (on_level(lower[this], bottom), bottom_color),
            ]);
        }
        self
    }

    /// A faceted column that stands on `foot`, with a radius and a colour for its foot and top.
    pub(super) fn column(
        &mut self,
        (foot, height): (Vec3, f32),
        sides: u32,
        [(wide, low), (narrow, high)]: [(f32, Color); 2],
    ) -> &mut Self {
        let [lower, upper] = [wide, narrow.max(0.001)].map(|it| polygon(foot.xz(), it, sides));
        let top = foot.y + height;
        self.wall((&upper, top, high), (&lower, foot.y, low)).tile(&upper, top, high)
    }

    pub(super) fn block(&mut self, centre: Vec3, size: Vec3, color: Color) -> &mut Self {
        let outline = rectangle(centre.xz(), size.xz() / 2.0);
        let (top, bottom) = (centre.y + size.y / 2.0, centre.y - size.y / 2.0);
        self.wall((&outline, top, color), (&outline, bottom, color)).tile(&outline, top, color);
        self.face(&outline.map(|at| (on_level(at, bottom), color)))
    }

    /// A flat star of radius 1 that faces Z.
    pub(super) fn star(&mut self, points: u32, waist: f32, [core, tip]: [Color; 2]) -> &mut Self {
        let rim = (0..=2 * points).map(|corner| {
            let radius = if corner % 2 == 0 { 1.0 } else { waist };
            let around = Vec2::from_angle(PI * (0.5 + corner as f32 / points as f32));
            ((around * radius).extend(0.0), tip)
        });
        self.face(&[(Vec3::ZERO, core)].into_iter().chain(rim).collect::<Vec<_>>())
    }

    /// Adds what `build` makes, moved to `place`.
    pub(super) fn at(&mut self, place: Transform, build: impl FnOnce(&mut Self)) -> &mut Self {
        let first = self.vertices.len();
        build(self);
        let (matrix, unscale) = (place.compute_affine(), place.scale.recip());
        for vertex in &mut self.vertices[first..] {
            vertex.position = matrix.transform_point3(vertex.position);
            vertex.normal = (place.rotation * (vertex.normal * unscale)).normalize_or(Vec3::Y);
        }
        self
    }

    /// Adds what `build` makes, with a cartoon's outline: a larger dark copy, inside out.
    pub(super) fn inked(&mut self, build: impl FnOnce(&mut Self)) -> &mut Self {
        let (first_vertex, first_triangle) = (self.vertices.len(), self.triangles.len());
        build(self);
        let (end_vertex, end_triangle) = (self.vertices.len(), self.triangles.len());
        self.vertices.extend_from_within(first_vertex..);
        self.triangles.extend_from_within(first_triangle..);
        let width = OUTLINE_METRES * if self.detail == Detail::CloseUp { 0.55 } else { 1.0 };
        for vertex in &mut self.vertices[end_vertex..] {
            vertex.position += vertex.normal * width;
            vertex.color = INK.to_linear();
        }
        let shift = (end_vertex - first_vertex) as u32;
        for triangle in &mut self.triangles[end_triangle..] {
            *triangle = triangle.map(|index| index + shift);
            triangle.reverse();
        }
        self
    }

    /// Changes every colour so far, given the vertex's position and normal.
    pub(super) fn repaint(&mut self, paint: impl Fn(Vec3, Vec3, LinearRgba) -> LinearRgba) {
        for vertex in &mut self.vertices {
            vertex.color = paint(vertex.position, vertex.normal, vertex.color);
        }
    }
}

impl From<Sculpt> for Mesh {
    fn from(Sculpt { vertices, triangles, .. }: Sculpt) -> Self {
        let positions: Vec<_> = vertices.iter().map(|it| it.position).collect();
        let normals: Vec<_> = vertices.iter().map(|it| it.normal).collect();
        let colors: Vec<_> = vertices.iter().map(|it| it.color.to_f32_array()).collect();
        Self::new(PrimitiveTopology::TriangleList, default())
            .with_inserted_attribute(Self::ATTRIBUTE_POSITION, positions)
            .with_inserted_attribute(Self::ATTRIBUTE_NORMAL, normals)
            .with_inserted_attribute(Self::ATTRIBUTE_COLOR, colors)
            .with_inserted_indices(Indices::U32(triangles.into_flattened()))
    }
}

#[cfg(test)]
mod tests;
