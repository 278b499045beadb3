//! Too few bytes for all that changes.

use super::*;

const TICKS_PER_SECOND: u64 = 60;

/// Entities in sight that count their own age, so each changes in every tick.
fn herd(relay: &mut Relay, size: i32) -> Vec<Entity> {
    relay.step(move |world| (0..size).map(|x| spawn(world, x % SIGHT, Age(0))).collect())
}

/// Plays, and counts for each entity the updates that brought it a new age.
fn refreshes(relay: &mut Relay, client: &mut Client, herd: &[Entity], ticks: u64) -> Vec<u32> {
    let mut counts = vec![0; herd.len()];
    for _ in 0..ticks {
        relay.idle();
        if relay.serve(client).is_some() {
            for (count, &entity) in counts.iter_mut().zip(herd) {
                *count += u32::from(client.get::<Age>(entity) == relay.world().get(entity));
            }
        }
    }
    counts
}

#[test]
fn the_budget_holds_in_every_stretch_and_is_used() {
    for bytes_per_second in [2000, 12_000] {
        let mut relay = Relay::new();
        let mut client = relay.join_on_a_budget(bytes_per_second as u32);
        // Saving up while nothing happens buys no great burst later.
        for _ in 0..5 * TICKS_PER_SECOND {
            relay.play(&mut client, |_| {});
        }
        let herd = herd(&mut relay, 1);
        relay.serve(&mut client);
        relay.step(|world| (0..300).for_each(|_| _ = spawn(world, 300, Age(0))));
        relay.step(move |world| {
            world.set(HEROES[0], &at(250));
            world.destroy(herd[0]);
        });
        let mut second = || -> usize {
            let tick = |_| {
                relay.idle();
                relay.serve(&mut client)
            };
            (0..TICKS_PER_SECOND).filter_map(tick).sum()
        };
        assert!(second() <= bytes_per_second * 3 / 2);
        for _ in 0..4 {
            let bytes = second();
            assert!(bytes.abs_diff(bytes_per_second) <= bytes_per_second / 10, "{bytes}");
        }
    }
}

#[test]
fn headers_count_against_the_budget() {
    let mut relay = Relay::new();
    herd(&mut relay, 100);
    let mut client = relay.join_on_a_budget(6000);
    let mut bytes = 0;
    for _ in 0..10 * TICKS_PER_SECOND {
        relay.idle();
        bytes += relay.serve(&mut client).unwrap_or(0) + 50;
        relay.streamer.charge(client.id, 50);
    }
    assert!((50_000..=63_000).contains(&bytes), "{bytes}");
}

#[test]
fn priority_shares_out_the_budget_and_nothing_starves() {
    let mut relay = Relay::new();
    let herd = herd(&mut relay, 100);
    let (urgent, idle) = (herd[..20].to_vec(), herd[99]);
    relay.step(move |world| {
        urgent.into_iter().for_each(|it| world.set(it, &Urgency(8)));
        world.set(idle, &Urgency(0));
    });
    let mut client = relay.join_on_a_budget(4000);
    refreshes(&mut relay, &mut client, &herd, 120);
    let counts = refreshes(&mut relay, &mut client, &herd, 600);
    let (urgent, usual) = counts.split_at(20);
    let (fewest, most) = (*usual.iter().min().unwrap(), *usual.iter().max().unwrap());
    assert!(fewest >= 3 && most < 100, "{counts:?}");
    assert!(urgent.iter().all(|&count| count > 3 * most), "{counts:?}");
}

#[test]
fn an_entity_that_costs_more_than_a_seconds_budget_gets_its_turn() {
    let mut relay = Relay::new();
    let herd = herd(&mut relay, 50);
    let chest = relay.step(|world| spawn(world, 5, Chest::default()));
    let mut client = relay.join_on_a_budget(2000);
    refreshes(&mut relay, &mut client, &herd, 120);
    let coins = || (0..2000).map(|coin: u16| coin.wrapping_mul(40_503)).collect::<Vec<_>>();
    relay.step(move |world| world.get_mut::<Chest>(chest).unwrap().coins = coins());
    refreshes(&mut relay, &mut client, &herd, 600);
    assert_eq!(client.get::<Chest>(chest).unwrap().coins, coins());
}

#[test]
fn own_entities_and_resources_are_in_every_update() {
    let mut relay = Relay::new();
    herd(&mut relay, 100);
    let mut client = relay.join_on_a_budget(3000);
    let mut updates = 0;
    for value in 0..240 {
        relay.step(move |world| {
            world.set(HEROES[0], &Plain(value));
            world.set_resource(Score(value));
        });
        if relay.serve(&mut client).is_some() {
            updates += 1;
            assert_eq!(client.get(HEROES[0]), Some(&Plain(value)));
            assert_eq!(client.world().resource(), Some(&Score(value)));
            assert_eq!(client.view().entity_confirmed_tick(HEROES[0]), Some(relay.tick()));
        }
    }
    assert!(updates > 40, "{updates}");
}

#[test]
fn confirmed_ticks_say_how_far_an_entity_and_the_view_have_arrived() {
    let mut relay = Relay::new();
    let herd = herd(&mut relay, 100);
    let stone = relay.step(|world| spawn(world, 5, Plain(1)));
    let mut client = relay.join_on_a_budget(4000);
    refreshes(&mut relay, &mut client, &herd, 240);
    while relay.serve(&mut client).is_none() {
        relay.idle();
    }
    let view = client.view();
    // The herd was born in tick 1, so an age is the tick that it is from.
    let age = |entity| Tick(client.get::<Age>(entity).unwrap().0.into());
    for &entity in &herd {
        assert_eq!(view.entity_confirmed_tick(entity), Some(age(entity)));
    }
    let oldest = herd.iter().map(|&entity| age(entity)).min().unwrap();
    assert!(oldest + 2 < view.tick(), "the budget is tight");
    assert_eq!(view.confirmed_tick(), oldest);
    // The client cannot tell an entity that is unchanged from one that is put off.
    assert_eq!(view.entity_confirmed_tick(stone), Some(oldest));
    assert_eq!(view.entity_confirmed_tick(HEROES[1]), None);

    // Once the herd stands still, the backlog drains.
    let ages = herd.clone();
    relay.step(move |world| ages.into_iter().for_each(|it| _ = world.remove::<Age>(it)));
    refreshes(&mut relay, &mut client, &herd, 120);
    assert_eq!(relay.streamer.backlog(client.id), 0);
    assert_eq!(client.view().confirmed_tick(), relay.tick());
}

/// Counts the updates after which a fighter and its item are not both there, or differ in age.
fn torn_pairs(are_grouped: bool) -> usize {
    let mut relay = Relay::new();
    let mut client = relay.join_on_a_budget(3000);
    let pairs: Vec<_> = relay.step(move |world| {
        let [fighters, items] = [(); 2].map(|()| [(); 40].map(|()| spawn(world, 300, Age(0))));
        for (fighter, item) in fighters.into_iter().zip(items) {
            world.set(fighter, &Urgency(5));
            if are_grouped {
                world.set(item, &HeldBy(fighter));
            }
        }
        fighters.into_iter().zip(items).collect()
    });
    relay.serve(&mut client);
    relay.step(|world| world.set(HEROES[0], &at(250)));
    let mut torn = 0;
    for _ in 0..300 {
        relay.idle();
        relay.serve(&mut client);
        let is_torn = |&(fighter, item): &_| client.get::<Age>(fighter) != client.get(item);
        torn += usize::from(pairs.iter().any(is_torn));
    }
    assert!(pairs.iter().all(|&(_, item)| client.sees(item)));
    assert!(client.view().confirmed_tick() < client.view().tick(), "the budget is tight");
    torn
}

#[test]
fn a_group_enters_and_changes_together() {
    assert_eq!(torn_pairs(true), 0);
    assert!(torn_pairs(false) > 100);
}

#[test]
fn a_group_is_as_visible_as_its_head_or_an_owned_member() {
    let mut relay = Relay::new();
    let mut client = relay.join(0);
    let group = relay.play(&mut client, |world| {
        let fighter = spawn(world, SIGHT, Plain(1));
        let bow = spawn(world, SIGHT + 5, HeldBy(fighter));
        [fighter, bow, spawn(world, SIGHT + 9, HeldBy(bow))]
    });
    let [fighter, bow, arrow] = group;
    assert_eq!(group.map(|it| client.sees(it)), [true; 3]);
    relay.play(&mut client, move |world| {
        world.set(fighter, &at(SIGHT + 1));
        world.set(bow, &at(SIGHT - 4));
    });
    assert_eq!(group.map(|it| client.sees(it)), [false; 3]);
    relay.play(&mut client, move |world| world.set(arrow, &Owner(SEATS[0])));
    assert_eq!(group.map(|it| client.sees(it)), [true; 3]);
    relay.play(&mut client, move |world| world.remove::<Owner>(arrow));
    relay.play(&mut client, move |world| world.destroy(fighter));
    assert_eq!(group.map(|it| client.sees(it)), [false, true, true], "the bow leads now");
}

#[test]
fn a_followers_condition_hides_it_alone() {
    let mut relay = Relay::new();
    let mut client = relay.join(0);
    let [fighter, dagger] = relay.play(&mut client, |world| {
        let fighter = spawn(world, 5, Plain(1));
        let dagger = spawn(world, 5, HeldBy(fighter));
        world.set(dagger, &Whisper(SEATS[1]));
        [fighter, dagger]
    });
    assert_eq!([client.sees(fighter), client.sees(dagger)], [true, false]);
    relay.play(&mut client, move |world| world.set(fighter, &Owner(SEATS[0])));
    assert!(!client.sees(dagger), "owning the holder does not reveal it");
    relay.play(&mut client, move |world| world.set(dagger, &Whisper(SEATS[0])));
    assert!(client.sees(dagger));
}

#[test]
fn a_fighter_that_swaps_its_item_is_never_seen_with_neither() {
    let mut relay = Relay::new();
    herd(&mut relay, 100);
    let [fighter, old, new] = relay.step(|world| {
        let fighter = spawn(world, 5, Plain(1));
        [fighter, spawn(world, 5, HeldBy(fighter)), spawn(world, 300, Plain(2))]
    });
    let mut client = relay.join_on_a_budget(3000);
    refreshes(&mut relay, &mut client, &[], 240);
    assert_eq!([client.sees(old), client.sees(new)], [true, false]);
    relay.step(move |world| {
        world.destroy(old);
        world.set(new, &HeldBy(fighter));
    });
    while relay.serve(&mut client).is_none() {
        relay.idle();
    }
    assert_eq!([client.sees(old), client.sees(new)], [false, true]);
}
