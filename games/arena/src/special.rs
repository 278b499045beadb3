//! The special, which must cool down between uses.

use retick::prelude::*;

use crate::intent::Intent;
use crate::loadout::Stats;
use crate::{Action, Button, Data, Fighter, Slot};

/// When a fighter's special is ready. Two ticks say it all, so no tick of waiting writes anything.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cooldown {
    /// The last use.
    pub since: Tick,
    /// The first tick in which it can be used again.
    pub until: Tick,
}

impl Cooldown {
    /// Whether the special can be used.
    pub fn is_ready(&self, now: Tick) -> bool {
        now >= self.until
    }

    /// From 0 at the last use to 1 when ready.
    pub fn fraction(&self, now: Tick) -> Fixed {
        crate::game::progress(self.since, self.until, now)
    }
}

system! {
    pub(crate) Special {
        query! {
            fn start(
                now: Tick,
                fighter: View<Fighter>,
                stats: View<Stats>,
                intent: &mut ViewMut<Intent>,
                action: &mut ViewMut<Action>,
                cooldown: &mut ViewMut<Cooldown>,
                data: Res<Data>,
            ) {
                if intent.pressed(Button::Special)
                    && cooldown.is_ready(now)
                    && action.can_follow_up(now, &data)
                    && let Some(character) = data.get(fighter.loadout.character)
                {
                    intent.consume(Button::Special);
                    **cooldown = Cooldown { since: now, until: now + stats.cooldown_ticks.into() };
                    action.perform(character.special, Slot::Special, now);
                }
            }
        }
    }
}
