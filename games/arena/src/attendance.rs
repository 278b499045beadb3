//! Players who arrive, leave and come back.

use retick::prelude::*;

use crate::fighter::take_off_stage;
use crate::intent::Intent;
use crate::loadout::Stats;
use crate::score::LastAttackers;
use crate::{
    Body, Config, Controls, Cooldown, Data, Fighter, Health, Loadout, Meter, Respawn, Score, Seats,
    Stamina, Stocks,
};

/// On a fighter whose seat is empty. It stands idle and can be hit, so leaving dodges nothing.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Away {
    /// From this tick it is off the stage and cannot win, until its player returns.
    pub benched_from: Tick,
}

impl Away {
    pub(crate) fn is_benched(&self, now: Tick) -> bool {
        now >= self.benched_from
    }
}

system! {
    pub(crate) Attend {
        query! {
            fn arrive(
                now: Tick,
                fighters: Lookup<Fighter>,
                stocks: Lookup<Stocks>,
                inputs: Res<Inputs<Controls>>,
                loadouts: Res<Loadouts<Loadout>>,
                config: Res<Config>,
                data: Res<Data>,
                commands: &mut Commands,
            ) {
                let present: Seats = fighters.iter().map(|(_, fighter)| fighter.seat).collect();
                for (seat, _) in inputs.occupied().filter(|(seat, _)| !present.contains(*seat)) {
                    let loadout = loadouts.get(seat);
                    let Some(stats) = Stats::of(loadout, &data) else { continue };
                    let left = fewest_left(stocks).unwrap_or(config.stocks);
                    let entity = commands.spawn();
                    commands.insert(entity, SpawnKey::new(&(*b"fighter", seat), now));
                    commands.insert(entity, Fighter { seat, loadout });
                    commands.insert(entity, stats);
                    commands.insert(entity, Intent::default());
                    commands.insert(entity, Health { points: stats.health, max: stats.health });
                    commands.insert(entity, Stamina { points: stats.stamina, max: stats.stamina });
                    commands.insert(entity, Meter { points: 0, max: data.rules.meter.full });
                    commands.insert(entity, Cooldown { since: now, until: now });
                    commands.insert(entity, Stocks { left, out_at: None });
                    commands.insert(entity, Score::default());
                    commands.insert(entity, LastAttackers::default());
                    commands.insert(entity, Respawn { at: now });
                }
            }
        }
        query! {
            fn come_back(
                entity: Entity,
                now: Tick,
                fighter: View<Fighter>,
                away: View<Away>,
                stocks: &mut LookupMut<Stocks>,
                inputs: Res<Inputs<Controls>>,
            ) {
                if away.is_benched(now)
                    && inputs.is_occupied(fighter.seat)
                    && let Some(fewest) = fewest_left(stocks.as_lookup())
                    && let Some(own) = stocks.get_mut(entity)
                {
                    own.left = own.left.min(fewest);
                }
            }
        }
        query! {
            fn notice(
                entity: Entity,
                now: Tick,
                fighter: View<Fighter>,
                away: Option<View<Away>>,
                inputs: Res<Inputs<Controls>>,
                data: Res<Data>,
                commands: &mut Commands,
            ) {
                match (inputs.is_occupied(fighter.seat), away.is_some()) {
                    (true, true) => commands.remove::<Away>(entity),
                    (false, false) => {
                        let benched_from = now + data.rules.round.grace_ticks.into();
                        commands.insert(entity, Away { benched_from });
                    }
                    _ => {}
                }
            }
        }
        query! {
            fn bench(
                entity: Entity,
                now: Tick,
                fighter: View<Fighter>,
                away: View<Away>,
                inputs: Res<Inputs<Controls>>,
                commands: &mut Commands,
            ) All=[Body] {
                if away.is_benched(now) && !inputs.is_occupied(fighter.seat) {
                    take_off_stage(entity, commands);
                    commands.insert(entity, Respawn { at: now });
                }
            }
        }
    }
}

/// The most stocks that one can bring onto the stage: sitting out must be no way to keep them.
fn fewest_left(stocks: Lookup<'_, Stocks>) -> Option<u8> {
    stocks.iter().map(|(_, it)| it.left).filter(|left| *left > 0).min()
}
