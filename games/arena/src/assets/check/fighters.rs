use super::limit::*;
use crate::{Character, Data, Perk};

const MAX_COMBO_STEPS: usize = 8;

pub(super) fn character(character: &Character, data: &Data) -> Checked {
    name(&character.name)?;
    description(&character.description)?;
    id("look", &character.look)?;
    numbers!(character;
        health: Limit("1", "1000"),
        stamina: Limit("1", "1000"),
        weight: Limit("0.1", "10"),
        radius: Limit("0.05", "5"),
        height: Limit("0.1", "10"),
        run_speed: SPEED,
        grip: ACCELERATION,
        dash_speed: SPEED,
        jump_speed: SPEED,
        air_jumps: Limit("0", "8"),
        cooldown_ticks: LONG_TICKS,
    );
    list("light", &character.light, 1, MAX_COMBO_STEPS, |&step| reference("", step, data))?;
    reference("heavy", character.heavy, data)?;
    reference("grab", character.grab, data)?;
    reference("special", character.special, data)?;
    reference("ultimate", character.ultimate, data)
}

pub(super) fn perk(perk: &Perk) -> Checked {
    name(&perk.name)?;
    description(&perk.description)?;
    under("factors", || {
        numbers!(perk.factors;
            health: FACTOR,
            stamina: FACTOR,
            weight: FACTOR,
            speed: FACTOR,
            damage: FACTOR,
            cooldown: FACTOR,
            meter: FACTOR,
        );
        Ok(())
    })
}
