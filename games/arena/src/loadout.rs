//! What a player brings, and the numbers that follow from it.

use retick::prelude::*;

use crate::{CharacterId, Data, EquipmentId, Factors, StyleId};

/// What each player chooses. A fighter keeps the one that it came with for the round.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Loadout {
    /// Who to play.
    pub character: CharacterId,
    /// How to fight.
    pub style: StyleId,
    /// What to wear.
    pub equipment: EquipmentId,
}

impl Loadout {
    /// As this character.
    #[must_use]
    pub fn with_character(self, character: CharacterId) -> Self {
        Self { character, ..self }
    }

    /// In this style.
    #[must_use]
    pub fn with_style(self, style: StyleId) -> Self {
        Self { style, ..self }
    }

    /// With this equipment.
    #[must_use]
    pub fn with_equipment(self, equipment: EquipmentId) -> Self {
        Self { equipment, ..self }
    }

    pub(crate) fn sanitize(self, data: &Data) -> Self {
        Self {
            character: data.or_first(self.character),
            style: data.or_first(self.style),
            equipment: data.or_first(self.equipment),
        }
    }

    pub(crate) fn random(data: &Data, rng: &mut Rng) -> Self {
        Self { character: data.pick(rng), style: data.pick(rng), equipment: data.pick(rng) }
    }
}

/// A character's numbers after its style and equipment, worked out once.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stats {
    pub(crate) health: u16,
    pub(crate) stamina: Fixed,
    pub(crate) weight: Fixed,
    pub(crate) run_speed: Fixed,
    pub(crate) dash_speed: Fixed,
    pub(crate) grip: Fixed,
    pub(crate) cooldown_ticks: u16,
    pub(crate) damage_factor: Fixed,
    pub(crate) meter_factor: Fixed,
}

impl Stats {
    pub(crate) fn of(loadout: Loadout, data: &Data) -> Option<Self> {
        let character = data.get(loadout.character)?;
        let [style, equipment] = [data.get(loadout.style), data.get(loadout.equipment)]
            .map(|perk| perk.map_or_else(Factors::default, |perk| perk.factors));
        let speed = style.speed * equipment.speed;
        Some(Self {
            health: scale(character.health, style.health * equipment.health).max(1),
            stamina: character.stamina * style.stamina * equipment.stamina,
            weight: character.weight * style.weight * equipment.weight,
            run_speed: character.run_speed * speed,
            dash_speed: character.dash_speed * speed,
            grip: character.grip,
            cooldown_ticks: scale(character.cooldown_ticks, style.cooldown * equipment.cooldown),
            damage_factor: style.damage * equipment.damage,
            meter_factor: style.meter * equipment.meter,
        })
    }
}

/// The whole number nearest to `amount` times `factor`.
pub(crate) fn scale(amount: u16, factor: Fixed) -> u16 {
    (Fixed::from(amount) * factor).round().to_int().clamp(0, u16::MAX.into()) as u16
}
