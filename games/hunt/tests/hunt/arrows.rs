//! What a client predicts.

use retick::Simulation;
use retick::prelude::*;
use retick_hunt::{Arrow, Controls, Hunt, Position, Quiver};
use retick_protocol::rig::{Direction, Rig};

use crate::field::{ADA, meadow, of, wood};
use crate::online::{Online, SECOND, link, room_options};

fn arrows(simulation: &Simulation<Hunt>) -> Vec<(Entity, SpawnKey)> {
    let world = simulation.world();
    world.storage::<Arrow>().iter().map(|(arrow, _)| (arrow, *world.get(arrow).unwrap())).collect()
}

fn arrows_left(simulation: &Simulation<Hunt>) -> u8 {
    of::<Quiver>(simulation.world(), ADA).unwrap().arrows
}

#[test]
fn an_arrow_appears_at_once_and_is_handed_over_by_its_key() {
    let mut online = Online::new(meadow(), room_options());
    let ada = online.ada;
    online.walk_to(online.bob, Vec2::from_ints(0, -20));
    let tick = online.press(Controls::default().aiming(Vec2::X).with_bow(true));
    let [(guess, key)] = arrows(online.replica(ada))[..] else { panic!("no arrow at once") };
    assert_eq!((key.tick(), arrows(online.relay()).len()), (tick, 0));

    let (mut ids, mut path) = (Vec::new(), Vec::new());
    let watch = |rig: &Rig<Hunt>| {
        let replica = rig[ada].predictor().simulation().unwrap();
        let held = arrows(replica);
        assert!(held.len() == 1 && held[0].1 == key, "{held:?} in tick {}", replica.tick());
        ids.push(held[0].0);
        path.push((replica.tick(), *replica.world().get::<Position>(held[0].0).unwrap()));
        replica.tick() >= tick + 30
    };
    online.rig.run_until(SECOND, watch).unwrap();
    let [(real, real_key)] = arrows(online.relay())[..] else { panic!("the relay has no arrow") };
    ids.dedup();
    assert_eq!((ids, real_key), (vec![guess, real], key));

    online.rig.run_for(SECOND / 4);
    for (tick, predicted) in path {
        assert_eq!(online.relay().world().at(tick).unwrap().get(real), Some(&predicted));
    }
}

#[test]
fn an_arrow_whose_input_is_lost_is_withdrawn() {
    let mut online = Online::new(meadow(), room_options());
    let ada = online.ada;
    online.rig[ada].set_conditions_one_way(Direction::Up, link().loss_percent(100.0));
    let tick = online.press(Controls::default().with_bow(true));
    assert_eq!(arrows(online.replica(ada)).len(), 1);
    assert_eq!(arrows_left(online.replica(ada)), Quiver::CAPACITY - 1);

    let is_confirmed = |rig: &Rig<Hunt>| {
        assert_eq!(arrows(rig.room().unwrap().simulation()), []);
        rig[ada].predictor().confirmed_tick() >= Some(tick)
    };
    online.rig.run_until(SECOND, is_confirmed).unwrap();
    assert!(online.replica(ada).tick() < tick + 20, "it could have fallen by itself");
    assert_eq!(arrows(online.replica(ada)), []);
    assert_eq!(arrows_left(online.replica(ada)), Quiver::CAPACITY);
}

#[test]
fn a_walk_and_arrows_through_the_wood_are_predicted_exactly() {
    let mut online = Online::new(wood(), room_options());
    let ada = online.ada;
    online.walk_to(online.bob, Vec2::from_ints(-20, -20));
    online.walk_to(ada, Vec2::ZERO);
    online.rig[ada].set_inputs(|simulation, _| {
        let angle = Fixed::ratio(simulation.tick().0 as i32, 37);
        let way = Vec2::from_angle(angle.sin() / 2 + Fixed::HALF);
        Controls::default().walking(way).aiming(Vec2::from_angle(angle)).with_bow(true)
    });

    // What she owns at each tick, as she first predicts it and as the relay later has it.
    let owned = |simulation: &Simulation<Hunt>| {
        let world = simulation.world();
        let flying = arrows(simulation)
            .into_iter()
            .map(|(arrow, key)| (key.tick(), world.get::<Position>(arrow).unwrap().0));
        (of::<Position>(world, ADA).unwrap().0, std::collections::BTreeMap::from_iter(flying))
    };
    let (mut guesses, mut compared) = (std::collections::BTreeMap::new(), Vec::new());
    let compare = |rig: &Rig<Hunt>| {
        let (replica, relay) =
            (rig[ada].predictor().simulation().unwrap(), rig.room().unwrap().simulation());
        guesses.entry(replica.tick()).or_insert_with(|| owned(replica));
        if let Some(guess) = guesses.remove(&relay.tick()) {
            assert_eq!(guess, owned(relay), "in tick {}", relay.tick());
            compared.push(guess.0);
        }
        compared.len() == 360
    };
    online.rig.run_until(8 * SECOND, compare).unwrap();
    let is_slowed = |step: &[Vec2]| step[0].distance(step[1]) < Fixed::ratio(9, 100);
    assert!(compared.windows(2).skip(1).any(is_slowed), "she met no scenery");
}
