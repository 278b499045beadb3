//! Random writes to a world.

use super::*;

const MOST_ENTITIES: usize = 60;

pub(super) fn pad(rng: &mut Rng) -> Pad {
    Pad { step: rng.range(-9..10) as i8, fire: rng.below(40) == 0 }
}

/// Values are few, so that they often change back.
pub(super) fn edit(world: &mut World, rng: &mut Rng) {
    let entities: Vec<_> = world.entities().collect();
    let [Some(entity), Some(other)] = [(); 2].map(|()| rng.pick(&entities).copied()) else {
        world.spawn();
        return;
    };
    let (value, seat, is_on) = (rng.below(3), *rng.pick(&SEATS).unwrap(), rng.below(2) == 0);
    let place = Place(Vec2::from_ints(rng.range(-200..200), rng.range(-100..100)));
    match rng.below(32) {
        0..4 if entities.len() < MOST_ENTITIES => {
            let entity = spawn(world, 0, place);
            world.set(entity, &Plain(value));
        }
        0..=4 => _ = world.destroy(entity),
        5..10 => world.set(entity, &place),
        10 => put(world, rng, entity, place),
        11 => put(world, rng, entity, Eye((50 * value as i32).into())),
        12 if is_on => put(world, rng, entity, Owner(seat)),
        12 | 13 => put(world, rng, entity, HeldBy(other)),
        14 => put(world, rng, entity, Urgency(10 * value as u16)),
        15 => put(world, rng, entity, Whisper(seat)),
        16 => put(world, rng, entity, Plain(value)),
        17 => put(world, rng, entity, Shy(value)),
        18 => put(world, rng, entity, Vital(value)),
        19 => put(world, rng, entity, Kept(value)),
        20 => put(world, rng, entity, Purse(value)),
        21 => put(world, rng, entity, Speed(value as i32 - 1)),
        22 => put(world, rng, entity, Age(value)),
        23 => mark::<AllowReplication<Plain>>(world, entity, is_on),
        24 => mark::<PreventReplication<Plain>>(world, entity, is_on),
        25 => mark::<AllowReplication<Shy>>(world, entity, is_on),
        26 => mark::<PreventReplication<Shy>>(world, entity, is_on),
        27 => mark::<PreventReplication<Vital>>(world, entity, is_on),
        28 => mark::<PreventReplication<Kept>>(world, entity, is_on),
        29 if is_on => world.set_resource(Score(value)),
        29 => _ = world.remove_resource::<Score>(),
        _ => {
            let mut chest = world.get::<Chest>(entity).cloned().unwrap_or_default();
            match rng.below(4) {
                0 => chest.label = "oak".repeat(value as usize),
                1 => chest.slots[rng.below(24) as usize] = rng.next_u64(),
                2 => chest.lid = is_on.then_some(value as u8),
                _ => chest.coins.resize(rng.below(5) as usize, value as u16),
            }
            put(world, rng, entity, chest);
        }
    }
}

/// Sets a component, or now and then removes it.
fn put<T: Component>(world: &mut World, rng: &mut Rng, entity: Entity, value: T) {
    match rng.below(4) {
        0 => _ = world.remove::<T>(entity),
        _ => world.set(entity, &value),
    }
}

/// After this the world stands still.
pub(super) fn stop(world: &mut World) {
    for entity in world.entities().collect::<Vec<_>>() {
        world.remove::<Speed>(entity);
        world.remove::<Age>(entity);
    }
}
