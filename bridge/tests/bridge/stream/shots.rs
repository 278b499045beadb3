//! What the client spawns, and the relay takes over.

use bevy::prelude::*;
use retick_bridge::SimEntity;

use super::outpost::{FRAMES_PER_TICK, LEAD_TICKS, Outpost};
use super::scouts::DRONE_SPEED;
use crate::motion::assert_steps_within;

const STEP: f32 = DRONE_SPEED as f32 / FRAMES_PER_TICK as f32;

/// It is seen within the tick, long before the relay has the input.
fn launch(outpost: &mut Outpost, is_piloted: bool) -> Entity {
    outpost.link().orders[0].launch = Some(is_piloted);
    outpost.run(1);
    let [drone] = outpost.seen_drones()[..] else { panic!("not one drone") };
    outpost.run(1);
    drone
}

fn path_as_the_only_one(outpost: &mut Outpost, drone: Entity) -> Vec<f32> {
    outpost.film(30, |it| {
        assert_eq!(it.seen_drones(), [drone]);
        it.seen_at(drone).unwrap()
    })
}

#[test]
fn a_shot_keeps_its_entity_and_its_pace_when_the_relay_takes_it_over() {
    let losses: [fn(u64) -> bool; 2] = [|_| false, |tick| tick % 4 != 0];
    for loses in losses {
        let mut outpost = Outpost::streamed(0, 0);
        outpost.link().loses = loses;
        let drone = launch(&mut outpost, true);
        let predicted = *outpost.world().get::<SimEntity>(drone).unwrap();
        assert_steps_within(&path_as_the_only_one(&mut outpost, drone), STEP, STEP);
        assert_ne!(*outpost.world().get::<SimEntity>(drone).unwrap(), predicted);
    }
}

#[test]
fn a_shot_that_nobody_owns_waits_for_the_view_and_is_never_hidden() {
    let mut outpost = Outpost::streamed(0, 0);
    let drone = launch(&mut outpost, false);
    let path = path_as_the_only_one(&mut outpost, drone);
    assert_steps_within(&path, 0.0, 1.1 * STEP);
    assert_steps_within(&path[path.len() - 20..], 0.9 * STEP, 1.1 * STEP);
}

#[test]
fn a_shot_that_the_relay_never_spawns_is_withdrawn() {
    let mut outpost = Outpost::streamed(0, 0);
    let drone = launch(&mut outpost, true);
    outpost.link().unsent.iter_mut().for_each(|orders| orders.launch = None);
    outpost.run(1);
    assert!(outpost.seen_drones().is_empty());
    outpost.run(2 * LEAD_TICKS);
    assert!(outpost.world().get_entity(drone).is_err());
}

#[test]
fn a_rivals_next_shot_is_not_taken_for_one_whose_spawn_was_lost() {
    let mut outpost = Outpost::streamed(0, 0);
    outpost.link().loses = |tick| tick % 3 != 0;
    outpost.link().orders[1].launch = Some(true);
    outpost.run(3);
    let mut drones = outpost.world_mut().query::<(Entity, &SimEntity)>();
    let (first, id) = drones.iter(outpost.world()).max_by_key(|(_, id)| id.index()).unwrap();
    let id = *id;
    outpost.link().orders[1].shoot_down = true;
    outpost.run(1);
    outpost.link().orders[1].launch = Some(true);
    outpost.film(25, |it| {
        assert!(it.world().get::<SimEntity>(first).is_none_or(|now| *now == id));
    });
    assert!(matches!(outpost.seen_drones()[..], [second] if second != first));
}
