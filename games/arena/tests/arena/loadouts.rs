//! Characters, styles and equipment.

use retick::prelude::*;
use retick_arena::*;

use crate::bout::*;

/// What a script shows of A's health, stamina, speed, damage, meter, cooldown and weight.
fn measure(loadout: Loadout) -> [Fixed; 7] {
    let mut plan = Plan::duel("penguin", "penguin");
    plan.fighters[0].0 = loadout;
    // Large numbers keep rounding out of the comparison.
    plan.data.characters.iter_mut().for_each(|it| it.health = 10_000);
    plan.data.rules.meter.full = u16::MAX;
    for part in plan.data.moves.iter_mut().flat_map(|it| &mut it.parts) {
        if let Effect::Strike(strike) = &mut part.effect {
            (strike.hit.damage, strike.hit.growth) = (500, Fixed::ZERO);
        }
    }
    let mut bout = plan.start();
    bout.play(1, &[down(Button::Light), idle()]);
    bout.approach(B, A);
    let damage = Fixed::from(bout.damage(B));
    let meter = Fixed::from(bout.get::<Meter>(A).points) / damage;
    bout.tap(B, Button::Light);
    until!(bout, [], Event::Hit { target: A, .. });
    let weight = Fixed::ONE / bout.body(A).velocity.xz().length();
    bout.play(90, &[run(0, 1)]);
    let speed = bout.body(A).velocity.z;
    bout.tap(A, Button::Special);
    let cooldown = bout.get::<Cooldown>(A).until.saturating_since(bout.now()) as u16;
    let (health, stamina) = (bout.get::<Health>(A).max, bout.get::<Stamina>(A).max);
    [health.into(), stamina, speed, damage, meter, cooldown.into(), weight]
}

fn in_order(it: Factors) -> [Fixed; 7] {
    [it.health, it.stamina, it.speed, it.damage, it.meter, it.cooldown, it.weight]
}

#[test]
fn every_style_and_equipment_multiplies_what_it_says() {
    let data = Plan::new().data;
    let plain = measure(Loadout::default());
    for (style, first) in data.all::<StyleId>() {
        for (equipment, second) in data.all::<EquipmentId>() {
            let tuned = measure(Loadout::default().with_style(style).with_equipment(equipment));
            let [first, second] = [first, second].map(|perk| in_order(perk.factors));
            for at in 0..plain.len() {
                assert_near(tuned[at] / plain[at], first[at] * second[at]);
            }
        }
    }
}

#[test]
fn the_bee_is_quick_and_light_and_the_penguin_heavy() {
    let data = Plan::new().data;
    let [bee, penguin] = ["bee", "penguin"].map(|id| {
        let [.., speed, _, _, _, weight] =
            measure(Loadout::default().with_character(data.find(id).unwrap()));
        (speed, weight)
    });
    assert!(bee.0 > penguin.0 && bee.1 < penguin.1);
}
