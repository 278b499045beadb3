use rollback_ecs::prelude::*;

use crate::encoding::Everything;
use crate::{Health, Score, Speed, Stun, crowd, spawn_with};

fn lines(left: &World, right: &World) -> Vec<String> {
    left.diff(right).iter().map(ToString::to_string).collect()
}

#[test]
fn equal_worlds_have_no_differences() {
    assert_eq!(lines(&crowd(200, 3), &crowd(200, 3)), [""; 0]);
}

#[test]
fn a_diff_names_the_entity_the_field_and_both_values() {
    let (mut left, mut right) = (World::new(), World::new());
    let mut value = Everything::sample();
    spawn_with(&mut left, value.clone());
    value.points[1].1 = 0.25;
    value.by_name.insert("sword".into(), 9);
    value.target = None;
    spawn_with(&mut right, value);
    assert_eq!(
        lines(&left, &right),
        [
            "entity 0v0, Everything.points[1].1: -0.0 vs 0.25",
            "entity 0v0, Everything.target: Some vs None",
            "entity 0v0, Everything.target.Some: Entity(3v1) vs absent",
            "entity 0v0, Everything.by_name[\"sword\"]: 2 vs 9",
        ]
    );
}

#[test]
fn a_diff_covers_what_only_one_side_has() {
    let (mut left, mut right) = (crowd(2, 1), crowd(2, 1));
    let [first, second] = [0, 1].map(|index| Entity::new(index, 0));
    left.set(first, &Stun);
    left.remove::<Speed>(second);
    right.set_resource(Score(5));
    right.destroy(second);
    assert_eq!(
        lines(&left, &right),
        [
            "entity 1v0, Health: 1 vs absent",
            "Score: absent vs 5",
            "entity 0v0, Stun: {} vs absent",
            "entity 1v0, ecs.Alive: {} vs absent",
            "entity 1v0, ecs.Generation.generation: 0 vs 1",
        ]
    );
}

#[test]
fn two_ticks_of_one_world_can_be_compared() {
    let mut world = crowd(10, 10);
    world.run();
    let found = world.at(Tick(0)).unwrap().diff(world.at(Tick(1)).unwrap());
    assert_eq!(found.len(), 1);
    assert_eq!(found[0].to_string(), "entity 0v0, Health.0: 0 vs 1");
}

#[test]
fn types_of_one_name_and_two_shapes_are_shown_whole() {
    #[derive(Component, Clone)]
    #[state(name = "Health")]
    struct Wider {
        now: u8,
        most: u8,
    }
    let (mut left, mut right) = (World::new(), World::new());
    spawn_with(&mut left, Health(1));
    spawn_with(&mut right, Wider { now: 1, most: 2 });
    assert_eq!(lines(&left, &right), ["entity 0v0, Health: 1 vs {now: 1, most: 2}"]);
}
