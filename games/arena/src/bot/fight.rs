//! Closing in on a rival, attacking it, and answering its attacks.

use retick::prelude::*;

use super::hands::Plan;
use super::mood::{Defence, Tactic};
use super::range::Range;
use super::sight::{Rival, Sight};
use super::{items, route};
use crate::game::STEP;
use crate::{Activity, Button, Cooldown, Meter, MoveId, MovePhase, Slot};

/// Within this distance it spars, and beyond it just runs closer.
const SPARRING_DISTANCE: Fixed = Fixed::ratio(9, 2);
/// It lowers its guard with this little stamina left.
const LAST_STAMINA: Fixed = Fixed::from_int(12);
/// Chances at each opportunity to press.
const ATTACK_CHANCE: Fixed = Fixed::ratio(3, 5);
const SPECIAL_CHANCE: Fixed = Fixed::ratio(1, 8);
const ULTIMATE_CHANCE: Fixed = Fixed::ratio(1, 3);
const COMBO_CHANCE: Fixed = Fixed::ratio(4, 5);

/// `None` if nobody is left to fight.
pub(super) fn engage(sight: &Sight<'_>, rng: &mut Rng) -> Option<Plan> {
    let duel = Duel { sight, rival: sight.rival? };
    Some(duel.go_on(rng).or_else(|| duel.defend()).unwrap_or_else(|| duel.attack(rng)))
}

struct Duel<'a> {
    sight: &'a Sight<'a>,
    rival: Rival<'a>,
}

impl Duel<'_> {
    /// How to go on with what the fighter is in the middle of.
    fn go_on(&self, rng: &mut Rng) -> Option<Plan> {
        let Self { sight, rival } = self;
        Some(match sight.action.activity {
            Activity::Holding { .. } => {
                let outwards = Plan::REST.aiming(sight.here());
                outwards.with_if(Button::Grab, sight.has_noticed(sight.action.since))
            }
            Activity::Charging => {
                let charge = sight.action.charge(sight.now, sight.data)?;
                let is_due = match self.can_hit(sight.character.heavy) {
                    true => charge >= sight.mood.patience,
                    false => !rival.gap.is_within(SPARRING_DISTANCE + Fixed::ONE),
                };
                self.approach().with_if(Button::Heavy, !is_due)
            }
            Activity::Performing(performance) => {
                let next = match performance.slot {
                    Slot::Light(step) => sight.character.light.get(usize::from(step) + 1),
                    _ => None,
                };
                // With a long input delay, waiting to see the hit would be too late.
                let is_early =
                    sight.action.move_phase(sight.now, sight.data) == Some(MovePhase::Startup);
                let goes_on = (is_early || performance.has_connected())
                    && next.is_some_and(|id| self.can_hit(*id))
                    && rng.chance(COMBO_CHANCE);
                self.approach().with_if(Button::Light, goes_on)
            }
            Activity::Held { .. } | Activity::Stunned { .. } | Activity::Dazed { .. } => Plan::REST,
            _ => return None,
        })
    }

    fn defend(&self) -> Option<Plan> {
        let Self { sight, rival } = self;
        let reach = match rival.action.activity {
            Activity::Charging => SPARRING_DISTANCE * 2 / 3,
            Activity::Performing(it) => Range::of(it.id, sight.data).reach + Fixed::ONE,
            _ => return None,
        };
        // Whoever guards against a charge keeps the guard up for its blow.
        let is_seen = sight.has_noticed(rival.action.since) || sight.action.is_guarding();
        let is_over = rival.action.move_phase(sight.now, sight.data) == Some(MovePhase::Recovery);
        if !is_seen || is_over || !rival.gap.is_within(reach) {
            return None;
        }
        match sight.mood.defence? {
            Defence::Guard => self.guard(),
            Defence::Dodge => Some(self.dash(self.circle())),
        }
    }

    fn attack(&self, rng: &mut Rng) -> Plan {
        let Self { sight, rival } = self;
        let (character, is_near) = (sight.character, rival.gap.is_within(SPARRING_DISTANCE));
        if rival.protected {
            return if is_near { self.circle() } else { Plan::REST };
        }
        let approach = self.approach();
        let tactic = match rival.action.activity {
            _ if !sight.has_noticed(rival.action.since) => sight.mood.tactic,
            Activity::Guarding { .. } if sight.mood.tactic == Tactic::Rush => Tactic::Grapple,
            Activity::Dazed { .. } => Tactic::Smash,
            _ => sight.mood.tactic,
        };
        let mut strike = |plan: Plan, button, id: Option<MoveId>| {
            plan.with_if(button, id.is_some_and(|id| self.can_hit(id)) && rng.chance(ATTACK_CHANCE))
        };
        let light = items::weapon(sight).or(character.light.first().copied());
        let plan = match tactic {
            Tactic::Hesitate => return Plan::REST,
            Tactic::DashIn if !is_near => self.dash(approach),
            _ if !is_near => approach,
            Tactic::Rush | Tactic::DashIn => strike(approach, Button::Light, light),
            Tactic::JumpIn if sight.can_jump() => approach.with(Button::Jump),
            Tactic::JumpIn => strike(approach, Button::Light, light),
            Tactic::Grapple => strike(approach, Button::Grab, Some(character.grab)),
            Tactic::Smash => {
                let has_way = route::has_room(sight, rival.gap, rival.gap.length());
                return approach.with_if(Button::Heavy, self.is_level() && has_way);
            }
            Tactic::Shield => return self.guard().unwrap_or_else(|| self.circle()),
            Tactic::Circle => self.circle(),
        };
        self.unleash(rng).map_or(plan, |button| plan.aiming(rival.gap).with(button))
    }

    /// The ultimate or the special, if it is time for one.
    fn unleash(&self, rng: &mut Rng) -> Option<Button> {
        let (sight, character) = (self.sight, self.sight.character);
        let (button, id, chance) = if sight.own::<Meter>()?.is_full() {
            (Button::Ultimate, character.ultimate, ULTIMATE_CHANCE)
        } else if sight.own::<Cooldown>()?.is_ready(sight.now) {
            (Button::Special, character.special, SPECIAL_CHANCE)
        } else {
            return None;
        };
        let is_time = sight.is_on_beat() && sight.action.is_free() && rng.chance(chance);
        (is_time && self.can_hit(id)).then_some(button)
    }

    fn can_hit(&self, id: MoveId) -> bool {
        let Range { reach, travel } = Range::of(id, self.sight.data);
        self.is_level()
            && self.rival.gap.is_within(reach + self.rival.body.radius)
            && route::has_room(self.sight, self.rival.gap, travel)
    }

    fn is_level(&self) -> bool {
        (self.rival.body.position.y - self.sight.body.position.y).abs() < self.rival.body.height
    }

    fn approach(&self) -> Plan {
        let Self { sight, rival } = self;
        // It waits for one who is in the air to come down.
        let Some(height) = sight.stage.ground_under(rival.body.middle()) else {
            return Plan::REST.aiming(rival.gap);
        };
        let plan = route::to(sight, rival.body.position.xz().at_height(height));
        if plan.stick == Vec2::ZERO { plan.aiming(rival.gap) } else { plan }
    }

    /// Sideways, and a little away.
    fn circle(&self) -> Plan {
        let gap = self.rival.gap;
        let side = if self.sight.mood.leftwards { gap.perp() } else { -gap.perp() };
        route::along(self.sight, side - gap * Fixed::ratio(1, 4))
    }

    fn guard(&self) -> Option<Plan> {
        // It takes more to raise a guard than to keep one, or a tired one would flicker.
        let needed = if self.sight.action.is_guarding() { LAST_STAMINA } else { LAST_STAMINA * 3 };
        self.sight.has_stamina(needed).then_some(Plan::REST.with(Button::Guard))
    }

    fn dash(&self, plan: Plan) -> Plan {
        let sight = self.sight;
        let length = sight.character.dash_speed * STEP * Fixed::from(sight.data.rules.dash.ticks);
        let is_clear = plan.stick != Vec2::ZERO && route::has_room(sight, plan.stick, length);
        plan.with_if(Button::Dash, is_clear && sight.can_dash() && sight.action.is_free())
    }
}
