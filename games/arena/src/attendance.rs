//! Players who arrive, leave and come back.

use retick::prelude::*;

use crate::controls::Intent;
use crate::fighter::take_off_stage;
use crate::{Body, Config, Controls, Fighter, Health, Respawn, Stocks, Tuning, phase};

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
    pub(crate) Arrive Parent=phase::Input {
        query! {
            fn arrive(
                now: Tick,
                inputs: Res<Inputs<Controls>>,
                config: Res<Config>,
                fighters: Lookup<Fighter>,
                commands: &mut Commands,
            ) {
                for (seat, _) in inputs.occupied() {
                    if fighters.iter().all(|(_, fighter)| fighter.seat != seat) {
                        let fighter = commands.spawn();
                        commands.insert(fighter, Fighter { seat });
                        commands.insert(fighter, Intent::default());
                        commands.insert(fighter, Health { points: 0 });
                        commands.insert(fighter, Stocks { left: config.stocks });
                        commands.insert(fighter, Respawn { at: now });
                    }
                }
            }
        }
    }

    pub(crate) Leave Parent=phase::Input {
        query! {
            fn notice(
                entity: Entity,
                now: Tick,
                fighter: View<Fighter>,
                away: Option<View<Away>>,
                inputs: Res<Inputs<Controls>>,
                tuning: Res<Tuning>,
                commands: &mut Commands,
            ) {
                match (inputs.is_occupied(fighter.seat), away.is_some()) {
                    (true, true) => commands.remove::<Away>(entity),
                    (false, false) => {
                        let benched_from = now + tuning.round.grace_ticks.into();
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
                away: View<Away>,
                commands: &mut Commands,
            ) All=[Body] {
                if away.is_benched(now) {
                    take_off_stage(entity, commands);
                    commands.insert(entity, Respawn { at: now });
                }
            }
        }
    }
}
