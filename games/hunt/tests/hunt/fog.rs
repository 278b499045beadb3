//! What a client is sent, and what it is not.

use std::sync::Arc;

use retick::prelude::*;
use retick::stream::{Replica, Streamer, Viewer};
use retick::{Simulation, TickInputs};
use retick_hunt::*;
use retick_protocol::rig::Rig;
use retick_protocol::{ClientEvent, RoomEvent};

use crate::field::{ADA, BOB, meadow, nearest, of, place, wood};
use crate::online::{Online, SECOND, room_options};

#[test]
fn a_replica_holds_what_is_in_sight_and_nothing_else() {
    let mut online = Online::new(wood(), room_options());
    let (ada, bob) = (online.ada, online.bob);
    let (_, rock) = nearest(online.relay().world(), Scenery::Rock);
    online.walk_to(ada, rock + Vec2::Y * Fixed::ratio(6, 5));
    let here = place(online.relay().world(), ADA).unwrap();
    // Crates are neither solid nor cover, so Bob can stand on one in plain view.
    let crate_at = |online: &Online, metres: std::ops::Range<i32>| {
        let world = online.relay().world();
        let crates = world.storage::<Scenery>().iter().filter(|(_, kind)| **kind == Scenery::Crate);
        let mut places = crates.map(|(piece, _)| world.get::<Position>(piece).unwrap().0);
        places.find(|at| metres.contains(&at.distance(here).to_int())).unwrap()
    };

    for (metres, sees_bob) in [(25..35, false), (10..23, true), (25..35, false)] {
        online.walk_to(bob, crate_at(&online, metres));
        let (world, replica) = (online.relay().world(), online.replica(ada).world());
        let in_sight = world.entities().filter(|&entity| {
            let seen = world.get::<Rifle>(entity).map_or(entity, |rifle| rifle.holder);
            (world.get::<Position>(seen).unwrap().0 - here).is_within(Hunter::SIGHT)
        });
        assert_eq!(Vec::from_iter(replica.entities()), Vec::from_iter(in_sight));
        assert!((100..130).contains(&replica.entity_count()));
        assert_eq!(place(replica, BOB), place(world, BOB).filter(|_| sees_bob));
        assert_eq!(replica.storage::<Rifle>().len(), 1 + usize::from(sees_bob));

        assert_eq!(
            (replica.storage::<Quiver>().len(), replica.storage::<Magazine>().len()),
            (1, 1)
        );
        assert!(of::<Quiver>(replica, ADA).is_some() && replica.resource::<Rng>().is_none());
        for hidden in ["Hitbox", "Delivery", "Wounds"] {
            assert!(
                !world.encoded(hidden).is_empty() && replica.encoded(hidden).is_empty(),
                "{hidden}"
            );
        }
    }
}

#[test]
fn a_hunter_in_a_bush_is_sent_only_when_found_or_heard() {
    let mut online = Online::new(wood(), room_options());
    let (ada, bob) = (online.ada, online.bob);
    let (_, bush) = nearest(online.relay().world(), Scenery::Bush);
    let bob_sees_ada = |online: &Online| {
        let world = online.replica(bob).world();
        let is_seen = Hunter::of(world, ADA).is_some();
        assert_eq!(world.storage::<Rifle>().iter().any(|(_, rifle)| rifle.seat == ADA), is_seen);
        is_seen
    };
    online.walk_to(ada, bush);
    online.walk_to(bob, bush + Vec2::X * Fixed::ratio(3, 2));
    assert!(bob_sees_ada(&online));
    online.walk_to(bob, nearest(online.relay().world(), Scenery::Crate).1);
    let apart = place(online.relay().world(), BOB).unwrap().distance(bush);
    assert!((Concealed::FOUND_WITHIN..Hunter::SIGHT).contains(&apart));
    assert!(!bob_sees_ada(&online));
    assert!(of::<Concealed>(online.replica(ada).world(), ADA).is_some());

    online.press(Controls::default().with_rifle(true));
    online.rig.run_for(SECOND);
    assert!(bob_sees_ada(&online));
    online.rig.run_for(2 * SECOND);
    assert!(!bob_sees_ada(&online));
}

#[test]
fn a_crate_shows_its_loot_once_it_is_open() {
    let mut online = Online::new(wood(), room_options());
    let ada = online.ada;
    let (plot, at) = nearest(online.relay().world(), Scenery::Crate);
    let known = |online: &Online| {
        let world = online.replica(ada).world();
        assert_eq!(world.get(plot), Some(&Scenery::Crate));
        (world.get::<Loot>(plot).copied(), world.get::<Empty>(plot).is_some())
    };
    let loot = *online.relay().world().get::<Loot>(plot).unwrap();
    online.rig[ada].set_inputs(move |simulation, seat| {
        let way = at - place(simulation.world(), seat).unwrap();
        Controls::default().walking(if way.is_within(Fixed::from(6)) { Vec2::ZERO } else { way })
    });
    online.rig.run_for(8 * SECOND);
    assert_eq!(known(&online), (None, false));
    let way = (place(online.relay().world(), ADA).unwrap() - at).normalize();
    online.walk_to(ada, at + way * Fixed::ONE);
    assert_eq!(known(&online), (Some(loot), false));
    online.walk_to(ada, at);
    assert_eq!(known(&online), (None, true));
}

#[test]
fn a_shot_is_heard_only_by_those_who_see_the_shooter() {
    let mut online = Online::new(meadow(), room_options());
    let (ada, bob) = (online.ada, online.bob);
    online.walk_to(ada, Vec2::ZERO);
    for (metres, heard_by_bob) in [(20, 2), (26, 0)] {
        online.walk_to(bob, Vec2::from_ints(0, metres));
        let tick = online.press(Controls::default().with_bow(true).with_rifle(true));
        online.rig.run_for(SECOND / 2);
        let heard = [ada, bob].map(|id| online.replica(id).events(tick).len());
        assert_eq!(heard, [2, heard_by_bob]);
    }
}

#[test]
fn bots_play_a_round_from_their_views_and_each_client_knows_who_won() {
    let mut online = Online::new(wood().with_goal(2), room_options());
    let clients = [online.ada, online.bob];
    for id in clients {
        let mut rng = Rng::new(9);
        online.rig[id].set_inputs(move |simulation, seat| simulation.bot_input(seat, &mut rng));
    }
    let all_know = |rig: &Rig<Hunt>| {
        let is_the_end = |event: &ClientEvent<_>| matches!(event, ClientEvent::RoundEnded { .. });
        clients.iter().all(|&id| rig[id].events().iter().any(is_the_end))
    };
    online.rig.run_until(120 * SECOND, all_know).unwrap();
    let winner = online.rig.room_events().iter().find_map(|event| match event {
        RoomEvent::RoundEnded { outcome: Outcome::Won(seat), .. } => Some(*seat),
        _ => None,
    });
    let won = Outcome::Won(winner.expect("it was no draw"));
    for id in clients {
        let agrees = |event: &ClientEvent<_>| matches!(event, ClientEvent::RoundEnded { outcome, .. } if *outcome == won);
        assert!(online.rig[id].events().iter().any(agrees));
        let stats = online.rig[id].predictor().stats();
        assert!(stats.desyncs == 0 && stats.checked_ticks > 300, "{stats:?}");
    }
}

#[test]
fn a_bot_that_is_given_the_whole_world_does_what_it_would_do_from_its_view() {
    let mut simulation = Simulation::new(Hunt, Setup::new(16, 2, wood())).unwrap();
    let (mut streamer, mut rng) = (Streamer::new(&mut simulation).unwrap(), Rng::new(2));
    for tick in 0..960 {
        let inputs = Seat::all(16).map(|seat| Some(simulation.bot_input(seat, &mut rng)));
        simulation.step(&TickInputs::new(inputs.collect()));
        streamer.observe(&mut simulation);
        if tick % 3 == 0 {
            let seat = Seat::new((tick % 16) as u8);
            let first = streamer.open(0, Viewer::of([seat]), u32::MAX, &simulation);
            let replica = Replica::new(Simulation::builder(Arc::new(Hunt)), &first).unwrap();
            let decide = |from: &Simulation<Hunt>| from.bot_input(seat, &mut rng.clone());
            assert_eq!(decide(replica.simulation()), decide(&simulation));
        }
    }
}
