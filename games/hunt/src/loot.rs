//! Crates. What one holds is a secret until a hunter steps on its plot, and so lifts the lid.

use retick::prelude::*;
use retick::stream::AllowReplication;

use crate::game::SECOND;
use crate::{Down, Health, Hunter, Magazine, Map, Position, Quiver, Scenery};

const RESTOCK_TICKS: u64 = 20 * SECOND;

/// What a crate holds. A client has it only for an open crate.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loot {
    /// Fills the quiver.
    Arrows,
    /// Fills the magazine.
    Bullets,
    /// Restores all health.
    Bandage,
}

impl Loot {
    pub(crate) fn draw(rng: &mut Rng) -> Self {
        [Self::Arrows, Self::Bullets, Self::Bandage][rng.below(3) as usize]
    }
}

/// A crate whose loot has been taken.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Empty;

/// When an empty crate is filled. It is kept from clients, since it tells when someone was there.
#[derive(Component, Clone)]
pub(crate) struct Delivery(Tick);

system! {
    pub(crate) Rummage {
        query! {
            fn rummage(
                hunter: View<Hunter>,
                position: View<Position>,
                health: &mut ViewMut<Health>,
                quiver: &mut ViewMut<Quiver>,
                magazines: &mut LookupMut<Magazine>,
                loots: Lookup<Loot>,
                open: Lookup<AllowReplication<Loot>>,
                positions: Lookup<Position>,
                map: Res<Map>,
                now: Tick,
                commands: &mut Commands,
            ) None=[Down] {
                let Some(plot) = map.plot_at(position.0) else { return };
                let (Some(loot), Some(at)) = (loots.get(plot), positions.get(plot)) else { return };
                if !open.contains(plot) {
                    return commands.insert(plot, AllowReplication::<Loot>::default());
                }
                if !(position.0 - at.0).is_within(Scenery::Crate.radius() + Hunter::RADIUS) {
                    return;
                }
                // Commands wait for the end of the system, so two who arrive together both get it.
                match loot {
                    Loot::Arrows => quiver.arrows = Quiver::CAPACITY,
                    Loot::Bandage => **health = Health::FULL,
                    Loot::Bullets => {
                        if let Some(magazine) = magazines.get_mut(hunter.rifle) {
                            magazine.bullets = Magazine::CAPACITY;
                        }
                    }
                }
                commands.remove::<Loot>(plot);
                commands.remove::<AllowReplication<Loot>>(plot);
                commands.insert(plot, Empty);
                commands.insert(plot, Delivery(now + RESTOCK_TICKS));
            }
        }
    }

    pub(crate) Restock {
        query! {
            fn restock(
                plot: Entity,
                delivery: View<Delivery>,
                now: Tick,
                rng: &mut ResMut<Rng>,
                commands: &mut Commands,
            ) All=[Empty] {
                if now >= delivery.0 {
                    commands.remove::<Empty>(plot);
                    commands.remove::<Delivery>(plot);
                    commands.insert(plot, Loot::draw(rng));
                }
            }
        }
    }
}
