//! The still world. The map is a grid of plots, and a plot's number is the index of the one entity
//! on it. So finding what stands at a point is one lookup, however large the map. It works on a
//! client too, which holds the plots in sight under the same ids.

use retick::prelude::*;

use crate::{Config, Loot, Position};

/// How far scenery keeps from the edge of its plot: nothing on one plot touches a hunter on another.
const MARGIN: Fixed = Fixed::ratio(11, 10);
const MIN_PLOT_METRES: u16 = 3;

/// What stands on a plot.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scenery {
    /// Stops hunters and shots.
    Tree,
    /// The same, and wider.
    Rock,
    /// Hides a quiet hunter.
    Bush,
    /// Holds arrows, bullets or a bandage.
    Crate,
}

impl Scenery {
    /// Each is a circle.
    pub const fn radius(self) -> Fixed {
        match self {
            Self::Tree | Self::Crate => Fixed::ratio(2, 5),
            Self::Rock => Fixed::ratio(3, 5),
            Self::Bush => MARGIN,
        }
    }

    /// Whether it stops hunters and shots.
    pub const fn is_solid(self) -> bool {
        matches!(self, Self::Tree | Self::Rock)
    }
}

/// The size of the map, and where its plots are.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Map {
    plot_side: Fixed,
    /// How many plots lie between the middle and an edge.
    half_columns: u16,
    /// That of every plot's entity.
    generation: u32,
}

impl Map {
    /// How far the map reaches from the origin, along each axis.
    pub fn half_side(&self) -> Fixed {
        self.plot_side * i32::from(self.half_columns)
    }

    /// The entity on the plot that holds `point`. It resolves to no scenery if the plot is bare, or
    /// in the fog.
    pub fn plot_at(&self, point: Vec2) -> Option<Entity> {
        let (half, columns) = (i32::from(self.half_columns), u32::from(self.half_columns) * 2);
        let [column, row] = point.to_array().map(|part| {
            let from_middle = (part / self.plot_side).floor().to_int();
            u32::try_from(from_middle.saturating_add(half)).ok().filter(|&line| line < columns)
        });
        Some(Entity::new(row? * columns + column?, self.generation))
    }

    /// The scenery on the plot that holds `point`, and where it stands.
    pub(crate) fn scenery_at(
        &self,
        point: Vec2,
        scenery: Lookup<Scenery>,
        positions: Lookup<Position>,
    ) -> Option<(Scenery, Vec2)> {
        let plot = self.plot_at(point)?;
        Some((*scenery.get(plot)?, positions.get(plot)?.0))
    }

    /// Whether a shot at `point` is inside something solid.
    pub(crate) fn stops_shot(
        &self,
        point: Vec2,
        scenery: Lookup<Scenery>,
        positions: Lookup<Position>,
    ) -> bool {
        self.scenery_at(point, scenery, positions)
            .is_some_and(|(kind, at)| kind.is_solid() && (point - at).is_within(kind.radius()))
    }
}

fn half_columns(scenery: u32) -> u16 {
    (1..u16::MAX).find(|&half| (2 * u32::from(half)).pow(2) >= scenery).unwrap_or(u16::MAX)
}

pub(crate) fn least_metres(scenery: u32) -> u16 {
    half_columns(scenery) * 2 * MIN_PLOT_METRES
}

/// The scenery comes from the config, which is public, and not from the match's seed: a client that
/// saw a hundred trees drawn from the seed would have enough to work the seed out.
pub(crate) fn lay_out(world: &mut World, setup: &Setup<Config>) {
    let config = setup.config;
    let half_columns = half_columns(config.scenery);
    let half = i32::from(half_columns);
    let plot_side = Fixed::ratio(config.metres.into(), 2 * half);
    // A new generation for each round, so that an old map's entities are not the new one's.
    let map = Map { plot_side, half_columns, generation: world.tick().0 as u32 };
    world.set_resource(map);

    let leeway = plot_side / 2 - MARGIN;
    let plots = (-half..half).flat_map(|row| (-half..half).map(move |column| (column, row)));
    for (index, (column, row)) in (0..config.scenery).zip(plots) {
        let place = u64::from(column.cast_unsigned()) << 32 | u64::from(row.cast_unsigned());
        let mut rng = Rng::with_stream(place, config.map.into()).fork();
        let middle = (Vec2::from_ints(column, row) + Vec2::splat(Fixed::HALF)) * plot_side;
        let [x, y] = [(); 2].map(|()| rng.fixed_range(-leeway..leeway));
        let kind = match rng.below(20) {
            0 => Scenery::Crate,
            1..=5 => Scenery::Bush,
            6..=9 => Scenery::Rock,
            _ => Scenery::Tree,
        };
        let plot = Entity::new(index, map.generation);
        world.place(plot).expect("a round starts with an empty world");
        world.set(plot, &Position(middle + Vec2::new(x, y)));
        world.set(plot, &kind);
        if kind == Scenery::Crate {
            world.set(plot, &Loot::draw(&mut Rng::with_stream(place, setup.seed).fork()));
        }
    }
}
