//! The rules once more, on typed values. It shares no code with the streamer or `ViewContents`.

use std::fmt::Debug;

use super::*;

pub(super) fn assert_shows(replica: &World, world: &World, seats: &[Seat]) {
    let is_own = |it| world.get::<Owner>(it).is_some_and(|owner| seats.contains(&owner.0));
    let is_in_sight = |Place(point): &Place| {
        let reaches = |(it, eye): (Entity, &Eye)| {
            is_own(it) && world.get::<Place>(it).is_some_and(|at| (at.0 - *point).is_within(eye.0))
        };
        world.storage().iter().any(reaches)
    };
    for entity in world.entities() {
        // Which member leads a ring is the streamer's choice.
        let Some(leader) = head(world, entity) else { continue };
        let is_for_us = |it| world.get::<Whisper>(it).is_none_or(|to| seats.contains(&to.0));
        let sees_group = world.entities().any(|it| is_own(it) && head(world, it) == Some(leader))
            || world.get(leader).is_none_or(is_in_sight) && is_for_us(leader);
        let is_visible = is_own(entity) || sees_group && is_for_us(entity);
        assert_eq!(replica.is_alive(entity), is_visible, "{entity}");
        if is_visible {
            let pair = (replica, world, entity);
            assert_sent::<Place>(pair, true);
            assert_sent::<Chest>(pair, true);
            assert_sent::<Vital>(pair, true);
            assert_sent::<Purse>(pair, is_own(entity));
            assert_sent::<Plain>(pair, markers::<Plain>(world, entity) != (false, true));
            assert_sent::<Shy>(pair, markers::<Shy>(world, entity) == (true, false));
            if world.get::<PreventReplication<Kept>>(entity).is_none() {
                assert_sent::<Kept>(pair, true);
            }
        }
    }
    assert!(replica.entities().all(|entity| world.is_alive(entity)));
    assert_eq!(replica.resource::<Score>(), world.resource());
}

fn head(world: &World, entity: Entity) -> Option<Entity> {
    let holder = |&it: &Entity| Some(world.get::<HeldBy>(it)?.0).filter(|&it| world.is_alive(it));
    let mut chain = std::iter::successors(Some(entity), holder).take(world.entity_count());
    chain.find(|it| holder(it).is_none())
}

fn markers<T: Component>(world: &World, entity: Entity) -> (bool, bool) {
    let allows = world.get::<AllowReplication<T>>(entity).is_some();
    (allows, world.get::<PreventReplication<T>>(entity).is_some())
}

#[track_caller]
fn assert_sent<T: Component + Debug + PartialEq>(
    (replica, world, entity): (&World, &World, Entity),
    is_sent: bool,
) {
    assert_eq!(replica.get::<T>(entity), world.get(entity).filter(|_| is_sent), "{entity}");
}
