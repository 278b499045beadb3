//! What the chosen fighter is good at.

use retick_arena::{Character, CharacterId, Data, EquipmentId, Factors, StyleId};

use crate::choices::Choices;

/// A number of the character's, and the factor by which a perk changes it.
type Measure = (&'static str, fn(&Character) -> f32, fn(&Factors) -> f32);

const MEASURES: [Measure; 6] = [
    ("Health", |it| it.health.into(), |it| it.health.to_f32()),
    ("Speed", |it| it.run_speed.to_f32(), |it| it.speed.to_f32()),
    ("Weight", |it| it.weight.to_f32(), |it| it.weight.to_f32()),
    ("Stamina", |it| it.stamina.to_f32(), |it| it.stamina.to_f32()),
    ("Damage", |_| 1.0, |it| it.damage.to_f32()),
    ("Recharge", |it| f32::from(it.cooldown_ticks.max(1)).recip(), |it| 1.0 / it.cooldown.to_f32()),
];

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Sheet {
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) special: String,
    pub(crate) ultimate: String,
    pub(crate) bars: [Bar; MEASURES.len()],
}

/// Its lengths are shares of the best that any loadout has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bar {
    pub(crate) label: &'static str,
    /// Of the character alone.
    pub(crate) plain: f32,
    /// With its style and equipment.
    pub(crate) tuned: f32,
}

impl Sheet {
    pub(super) fn of(choices: &Choices) -> Self {
        let (data, loadout) = (choices.arena().data(), choices.loadout);
        let character = choices.entry(loadout.character);
        let perks = [choices.entry(loadout.style), choices.entry(loadout.equipment)];
        let bars = MEASURES.map(|measure @ (label, number, factor)| {
            let plain = number(character) / best(data, measure);
            let tuned = perks.iter().fold(plain, |share, perk| share * factor(&perk.factors));
            // NaN would make the view differ from itself, and so be drawn anew in every frame.
            let [plain, tuned] = [plain, tuned].map(|it| if it > 0.0 { it.min(1.0) } else { 0.0 });
            Bar { label, plain, tuned }
        });
        Self {
            name: character.name.clone(),
            description: character.description.clone(),
            special: choices.entry(character.special).name.clone(),
            ultimate: choices.entry(character.ultimate).name.clone(),
            bars,
        }
    }
}

fn best(data: &Data, (_, number, factor): Measure) -> f32 {
    data.all::<CharacterId>().map(|(_, it)| number(it)).fold(0.0, f32::max)
        * data.all::<StyleId>().map(|(_, it)| factor(&it.factors)).fold(0.0, f32::max)
        * data.all::<EquipmentId>().map(|(_, it)| factor(&it.factors)).fold(0.0, f32::max)
}
