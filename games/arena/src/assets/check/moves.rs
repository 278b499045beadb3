//! Moves and items, and the hits that they deal.

use super::limit::*;
use crate::{Data, Effect, Hit, ItemKind, MAX_PARTS, Move, Part, Purpose, Strike};

pub(super) fn attack(attack: &Move) -> Checked {
    name(&attack.name)?;
    id("pose", &attack.pose)?;
    numbers!(attack;
        startup_ticks: TICKS,
        active_ticks: SOME_TICKS,
        recovery_ticks: TICKS,
        mobility: SHARE,
    );
    list("parts", &attack.parts, 1, MAX_PARTS, |part| {
        timing(part, attack.active_ticks)?;
        under("effect", || effect(&part.effect))
    })
}

fn timing(part: &Part, active_ticks: u16) -> Checked {
    let problem = format_args!("it must be less than active_ticks, which is {active_ticks}");
    require("at", part.at < active_ticks, problem)?;
    let left = active_ticks - part.at;
    let fits = part.ticks.is_none_or(|ticks| (1..=left).contains(&ticks));
    require("ticks", fits, format_args!("it must be from 1 to {left}, to end within active_ticks"))
}

fn effect(effect: &Effect) -> Checked {
    match effect {
        Effect::Strike(values) => under("strike", || strike(values)),
        Effect::Grab(values) => under("grab", || strike(values)),
        Effect::Projectile(shot) => under("projectile", || {
            id("look", &shot.look)?;
            numbers!(shot;
                count: Limit("1", "32"),
                spread: ANGLE,
                speed: SPEED,
                radius: SIZE,
                lifetime_ticks: SOME_TICKS,
            );
            hit("hit", &shot.hit)
        }),
        Effect::Surface(patch) => under("surface", || {
            id("look", &patch.look)?;
            numbers!(patch;
                ahead: COORDINATE,
                radius: SIZE,
                lifetime_ticks: SOME_LONG_TICKS,
                speed: Limit("0", "10"),
                grip: Limit("0", "10"),
            );
            Ok(())
        }),
        &Effect::Lunge { speed, lift } => under("lunge", || {
            number("speed", speed, VELOCITY)?;
            number("lift", lift, VELOCITY)
        }),
    }
}

fn strike(strike: &Strike) -> Checked {
    under("hitbox", || {
        numbers!(strike.hitbox; ahead: COORDINATE, radius: SIZE);
        Ok(())
    })?;
    hit("hit", &strike.hit)
}

pub(super) fn hit(key: &str, hit: &Hit) -> Checked {
    under(key, || {
        numbers!(hit;
            damage: AMOUNT,
            knockback: SPEED,
            growth: SPEED,
            lift: SPEED,
            stun_ticks: TICKS,
        );
        Ok(())
    })
}

pub(super) fn item(item: &ItemKind, data: &Data) -> Checked {
    name(&item.name)?;
    id("look", &item.look)?;
    numbers!(item; frequency: Limit("1", "100"));
    hit("thrown", &item.thrown)?;
    match item.purpose {
        Purpose::Heal { points } => number("purpose.heal.points", points, Limit("1", "1000")),
        Purpose::Weapon { swing, uses } => under("purpose.weapon", || {
            reference("swing", swing, data)?;
            number("uses", uses, Limit("1", "100"))
        }),
        Purpose::Bomb { fuse_ticks, radius, hit: blast } => under("purpose.bomb", || {
            number("fuse_ticks", fuse_ticks, SOME_TICKS)?;
            number("radius", radius, SIZE)?;
            hit("hit", &blast)
        }),
    }
}
