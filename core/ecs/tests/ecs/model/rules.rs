//! A small game that uses every kind of parameter and list.

use rollback_ecs::prelude::*;

#[derive(Component, Clone, Debug, PartialEq)]
pub(super) struct Level(pub(super) u32);
#[derive(Component, Clone, Debug, PartialEq)]
pub(super) struct Bag(pub(super) Vec<u8>);
#[derive(Component, Clone, Debug, PartialEq)]
pub(super) struct Link(pub(super) Entity);
#[derive(Component, Clone, Debug, PartialEq)]
pub(super) struct Tag;
#[derive(Component, Clone, Debug, PartialEq)]
pub(super) struct Once;
#[derive(Resource, Clone, Debug, PartialEq)]
pub(super) struct Seen(pub(super) u64);

pub(super) fn see(seen: &mut u64, entity: Entity) {
    *seen = seen.wrapping_mul(31).wrapping_add(u64::from(entity.index() + entity.generation()));
}

pub(super) fn pack(bag: &mut Vec<u8>, level: Option<u32>) {
    bag.insert(0, level.unwrap_or(0) as u8);
    bag.truncate(3);
}

system! {
    Drift {
        query! {
            fn drift(level: &mut ViewMut<Level>, tick: Tick) None=[Tag] {
                if !(u64::from(level.0) + tick.0 % 4).is_multiple_of(4) {
                    level.0 += 1;
                }
            }
            fn fill(bag: &mut ViewMut<Bag>, level: Option<View<Level>>) All=[Tag] {
                if level.is_none_or(|level| level.0 % 2 == 0) {
                    pack(&mut bag.0, level.map(|level| level.0));
                }
            }
        }
    }
    Census {
        query! {
            fn census(link: View<Link>, seen: Option<&mut ResMut<Seen>>) All=[Tag] {
                seen.into_iter().for_each(|seen| see(&mut seen.0, link.0));
            }
        }
    }
    Watch {
        query! {
            fn levels(entity: Entity, level: &mut ViewMut<Level>, seen: Option<&mut ResMut<Seen>>) Changed=[Level] {
                if let Some(seen) = seen {
                    see(&mut seen.0, entity);
                }
                if level.0.is_multiple_of(5) {
                    level.0 += 2;
                }
            }
            fn both(entity: Entity, once: &mut Edit<Once>) Changed=[Level, Bag] None=[Link] {
                once.insert(entity, Once);
            }
        }
    }
    Expire {
        query! {
            fn expire(entity: Entity, level: Option<&mut ViewMut<Level>>, expired: &mut Emit<Entity>) Remove=[Once] {
                if let Some(level) = level {
                    level.0 += 100;
                }
                expired.emit(entity);
            }
        }
    }
    Trade {
        query! {
            fn trade(entity: Entity, link: View<Link>, levels: &mut LookupMut<Level>) {
                match levels.pair_mut(entity, link.0) {
                    Some((own, other)) => std::mem::swap(own, other),
                    None => _ = levels.get_mut(link.0).map(|other| other.0 += 3),
                }
            }
        }
    }
    Breed {
        query! {
            fn breed(entity: Entity, level: View<Level>, commands: &mut Commands) None=[Tag] {
                match level.0 % 61 {
                    1 => commands.destroy(entity),
                    2 => {
                        let child = commands.spawn();
                        commands.insert(child, Level(level.0 + 7));
                        commands.insert(child, Link(entity));
                        commands.remove::<Level>(entity);
                    }
                    _ => {}
                }
            }
        }
    }
}

pub(super) fn world(history: u32, start: Tick) -> World {
    // With no threshold, a wavefront of two systems runs on the pool.
    let mut world = World::builder().history(history).start_tick(start).build();
    world
        .set_parallel_threshold(0)
        .add_system::<Drift>()
        .add_system::<Census>()
        .add_system::<Watch>()
        .add_system::<Expire>();
    world.add_system::<Trade>().add_system::<Breed>();
    assert!(world.schedule().unwrap().to_string().starts_with("wave 0: Drift, Census"));
    world
}
