use rollback_ecs::WorldError;
use rollback_ecs::prelude::*;

use crate::{Health, Score, Speed, Stun, assert_panics, crowd, spawn_with};

/// Entity `n` has health if bit 0 of `n` is set, speed if bit 1 is, and a stun if bit 2 is.
fn combinations() -> World {
    let mut world = World::new();
    for n in 0..8 {
        let entity = world.spawn();
        (n & 1 != 0).then(|| world.set(entity, &Health(n)));
        (n & 2 != 0).then(|| world.set(entity, &Speed(n)));
        (n & 4 != 0).then(|| world.set(entity, &Stun));
    }
    world
}

macro_rules! matches_of {
    ($world:expr, $($lists:tt)*) => {{
        let mut found = Vec::new();
        query!($world, |entity: Entity| $($lists)* { found.push(entity.index()) });
        found
    }};
}

#[test]
fn lists_choose_the_entities() {
    #[derive(Component, Clone)]
    struct Unknown;
    let mut world = combinations();
    assert_eq!(matches_of!(&world,), [0, 1, 2, 3, 4, 5, 6, 7]);
    assert_eq!(matches_of!(&world, All = [Health, Speed]), [3, 7]);
    assert_eq!(matches_of!(&world, None = [Health, Stun, Unknown]), [0, 2]);
    assert_eq!(matches_of!(&world, All = [Unknown]), []);
    assert_eq!(matches_of!(world, Remove = [Stun, Speed] None = [Health]), [6]);
    assert_eq!(matches_of!(&world, All = [Stun]), [4, 5, 7]);
    assert_eq!(matches_of!(&world, All = [Speed]), [2, 3, 7]);
}

#[test]
fn optional_components_do_not_narrow_the_match() {
    let (mut world, mut seen) = (combinations(), Vec::new());
    query!(world, |health: Option<&mut ViewMut<Health>>, speed: Option<View<Speed>>| All=[Stun] {
        seen.push(format!("{health:?} {speed:?}"));
        health.into_iter().for_each(|health| health.0 = 0);
    });
    assert_eq!(
        seen,
        [
            "None None",
            "Some(Health(5)) None",
            "None Some(Speed(6))",
            "Some(Health(7)) Some(Speed(7))"
        ]
    );
    assert!(world.storage::<Health>().iter().map(|(_, health)| health.0).eq([1, 3, 0, 0]));
}

#[test]
fn a_query_that_names_nothing_of_an_entity_runs_once() {
    let (world, mut runs) = (combinations(), 0);
    query!(&world, |score: Option<Res<Score>>, healths: Lookup<Health>, tick: Tick| {
        assert!(score.is_none() && healths.len() == 4 && !healths.is_empty() && tick == Tick(0));
        runs += 1;
    });
    assert_eq!(runs, 1);
}

#[test]
fn an_attacker_and_a_target_are_borrowed_at_once() {
    let mut world = crowd(200, 1);
    let [attacker, near, far] = [5, 6, 199].map(|index| Entity::new(index, 0));
    let unhurt = world.spawn();
    world.run();
    query!(world, |healths: &mut LookupMut<Health>| {
        for target in [near, far] {
            let (own, other) = healths.pair_mut(attacker, target).unwrap();
            (own.0, other.0) = (own.0 + other.0, 0);
        }
        assert!(
            healths.pair_mut(attacker, attacker).is_none()
                && healths.pair_mut(attacker, unhurt).is_none()
        );
        assert_eq!(healths.iter().filter(|(_, health)| health.0 == 0).count(), 2);
    });
    assert_eq!(world.get(attacker), Some(&Health(6 + 7 + 200)));
    world.rollback(Tick(0)).unwrap();
    assert_eq!(
        [attacker, near, far].map(|entity| world.get::<Health>(entity).unwrap().0),
        [5, 6, 199]
    );
}

#[test]
fn direct_writes_to_a_storage_are_rewound() {
    let mut world = crowd(3, 5);
    let [first, second, third] = [0, 1, 2].map(|index| Entity::new(index, 0));
    world.run();
    let mut speeds = world.storage_mut::<Speed>();
    speeds.insert(second, Speed(2)).unwrap();
    speeds.get_mut(second).unwrap().0 += 1;
    assert!(
        speeds.remove(first) && !speeds.remove(third) && speeds.pair_mut(second, second).is_none()
    );
    assert!(speeds.iter().eq([(second, &Speed(3))]) && speeds.get(first).is_none());
    world.rollback(Tick(0)).unwrap();
    assert!(world.storage().iter().eq([(first, &Speed(1))]));
}

#[test]
fn edits_wait_until_the_system_returns_and_a_spawn_has_its_id_at_once() {
    system! {
        Split {
            query! {
                fn split(parent: Entity, commands: &mut Commands, born: &mut Emit<Entity>) Remove=[Stun] {
                    let child = commands.spawn();
                    commands.insert(child, Health(1));
                    commands.insert(parent, Stun);
                    born.emit(child);
                }
            }
            query! {
                fn count(healths: Lookup<Health>, score: &mut ResMut<Score>) {
                    score.0 += healths.len() as i64;
                }
            }
        }
    }
    let mut world = World::new();
    let parent = spawn_with(&mut world, Stun);
    world.add_system::<Split>().set_resource(Score(0));
    world.run();
    let child = world.events::<Entity>(Tick(1))[0];
    assert_eq!(
        (world.get(child), world.get(parent), world.resource()),
        (Some(&Health(1)), Some(&Stun), Some(&Score(0)))
    );
    world.run();
    assert_eq!(world.resource(), Some(&Score(1)));
}

#[test]
fn a_conflict_that_an_alias_hides_is_named_before_anything_runs() {
    type Hearts = Health;
    type Writer<'a> = ViewMut<'a, Health>;
    let mut world = crowd(1, 1);
    assert_panics("`query!` borrows `Health` twice", || {
        query!(world, |health: &mut ViewMut<Health>, _all: Lookup<Hearts>| { health.0 = 1 });
    });
    assert_panics("take that parameter as `&mut`", || {
        query!(&world, |mut health: Writer| { health.0 = 1 })
    });
    assert_eq!(world.get(Entity::new(0, 0)), Some(&Health(0)));
}

#[test]
fn a_missing_resource_is_named_with_its_query() {
    system! { Judge { query! { fn judge(_score: Res<Score>) {} } } }
    assert_panics("`Judge.judge` needs the resource `Score`", || {
        World::new().add_system::<Judge>().run()
    });
}

#[test]
fn a_world_whose_query_panicked_gives_no_wrong_answers() {
    let mut world = crowd(3, 1);
    assert_panics("on purpose", || {
        query!(world, |_health: &mut ViewMut<Health>| { panic!("on purpose") })
    });
    assert_panics("can no longer be used", || world.checksum());
}

#[test]
fn a_frozen_schema_and_a_shared_name_are_errors_that_name_the_type() {
    mod elsewhere {
        #[derive(rollback_ecs::Component, Clone)]
        pub(super) struct Health;
    }
    let mut world = World::new();
    let entity = spawn_with(&mut world, Health(1));
    let clash = world.insert(entity, elsewhere::Health).unwrap_err().to_string();
    assert!(
        clash.contains("`ecs::Health` and `")
            && clash.contains("elsewhere::Health` are both named `Health`"),
        "{clash}"
    );
    world.freeze_schema();
    assert_eq!(world.insert(entity, Stun), Err(WorldError::Unlisted("Stun".into())));
    assert_panics("adds its systems in `register`", || _ = world.add_system::<crate::Regenerate>());
    assert_panics("`Score` is not in the schema", || world.set_resource(Score(0)));
    assert_panics("`Stun` is not in the schema", || {
        query!(world, |commands: &mut Commands| { commands.insert(entity, Stun) })
    });
}
