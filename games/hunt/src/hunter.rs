//! Each occupied seat has a hunter, who comes and goes with its rifle.

use retick::prelude::*;

use crate::cover::Noise;
use crate::rifle::Hitbox;
use crate::{Aim, Controls, Down, Health, Magazine, Map, Position, Quiver, Rifle};

/// A player's figure.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hunter {
    /// Who plays it.
    pub seat: Seat,
    /// The entity of its [`Rifle`].
    pub rifle: Entity,
}

impl Hunter {
    /// It is a circle.
    pub const RADIUS: Fixed = Fixed::HALF;
    /// Where the fog begins.
    pub const SIGHT: Fixed = Fixed::from_int(24);

    /// The hunter of `seat`, if `world` holds it.
    pub fn of(world: &World, seat: Seat) -> Option<Entity> {
        let mut hunters = world.storage::<Self>().iter();
        hunters.find_map(|(entity, hunter)| (hunter.seat == seat).then_some(entity))
    }
}

/// A point in the middle part of the map, which grows with the seats so that hunters meet.
pub(crate) fn somewhere(map: &Map, round: &Round, rng: &mut Rng) -> Vec2 {
    let reach = (Hunter::SIGHT / 2 * Fixed::from(round.seats).sqrt()).min(map.half_side());
    Vec2::new(rng.fixed_range(-reach..reach), rng.fixed_range(-reach..reach))
}

system! {
    pub(crate) Leave {
        query! {
            fn leave(
                entity: Entity,
                hunter: View<Hunter>,
                down: Option<View<Down>>,
                now: Tick,
                inputs: Res<Inputs<Controls>>,
                commands: &mut Commands,
            ) {
                if !inputs.is_occupied(hunter.seat) || down.is_some_and(|down| now >= down.until) {
                    commands.destroy(entity);
                    commands.destroy(hunter.rifle);
                }
            }
        }
    }

    pub(crate) Enter {
        query! {
            fn enter(
                hunters: Lookup<Hunter>,
                now: Tick,
                inputs: Res<Inputs<Controls>>,
                map: Res<Map>,
                round: Res<Round>,
                rng: &mut ResMut<Rng>,
                commands: &mut Commands,
            ) {
                let present = hunters.iter().fold(0_u64, |seats, (_, one)| seats | 1 << one.seat.index());
                for (seat, _) in inputs.occupied().filter(|(seat, _)| present >> seat.index() & 1 == 0) {
                    spawn(seat, somewhere(&map, &round, rng), now, commands);
                }
            }
        }
    }
}

fn spawn(seat: Seat, at: Vec2, now: Tick, commands: &mut Commands) {
    let (hunter, rifle) = (commands.spawn(), commands.spawn());
    commands.insert(hunter, Hunter { seat, rifle });
    commands.insert(hunter, Position(at));
    commands.insert(hunter, Aim::default());
    commands.insert(hunter, Health::FULL);
    commands.insert(hunter, Quiver::full(now));
    commands.insert(hunter, Noise { until: now });
    commands.insert(hunter, Hitbox::new(now, at));
    commands.insert(rifle, Rifle { holder: hunter, seat });
    commands.insert(rifle, Magazine::full(now));
}
