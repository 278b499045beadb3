//! What an update holds, and when it applies.

use super::*;

fn full_chest() -> Chest {
    let rng = &mut Rng::new(1);
    let slots = std::array::from_fn(|_| rng.next_u64());
    Chest { label: "oak ".repeat(25), slots, lid: Some(1), coins: (1000..1050).collect() }
}

#[test]
fn only_changed_fields_travel() {
    let mut relay = Relay::new();
    let mut client = relay.join(0);
    let chest = relay.step(|world| spawn(world, 5, full_chest()));
    assert!(relay.sync(&mut client) > 350);
    relay.idle();
    let empty = relay.sync(&mut client);

    let edits: [fn(&mut Chest); 4] = [
        |chest| chest.slots[17] = !chest.slots[17],
        |chest| chest.lid = Some(2),
        |chest| chest.lid = None,
        |chest| chest.slots[0] += 1,
    ];
    for (number, edit) in edits.into_iter().enumerate() {
        relay.step(move |world| edit(world.get_mut(chest).unwrap()));
        let bytes = relay.sync(&mut client) - empty;
        assert!((1..=24).contains(&bytes), "edit {number} took {bytes} bytes");
        assert_eq!(client.get::<Chest>(chest), relay.world().get(chest));
    }
    // A field that changes its length does not drag along those behind it.
    relay.step(move |world| world.get_mut::<Chest>(chest).unwrap().label = "elm".into());
    assert!(relay.sync(&mut client) - empty <= 24);
}

#[test]
fn a_tick_with_no_change_is_announced_and_hidden_changes_cost_nothing() {
    let mut relay = Relay::new();
    let mut client = relay.join(0);
    let [near, far] = relay.play(&mut client, |world| [5, 300].map(|x| spawn(world, x, Plain(1))));
    relay.idle();
    let empty = relay.sync(&mut client);
    assert!(empty <= 24, "{empty}");
    assert_eq!((client.view().tick(), client.view().confirmed_tick()), (Tick(2), Tick(2)));
    assert_eq!(client.replica.simulation().tick(), Tick(2));
    assert!(relay.update(&client).is_none(), "each tick is sent once");

    relay.step(move |world| {
        world.set(near, &Plain(1));
        world.set(near, &Shy(2));
        world.set(far, &Plain(2));
        world.set_resource(Plot(2));
    });
    assert_eq!(relay.sync(&mut client), empty);
}

#[test]
fn a_change_is_repeated_until_it_is_acknowledged_and_no_longer() {
    let mut relay = Relay::new();
    let mut client = relay.join(0);
    let chest = relay.step(|world| spawn(world, 5, full_chest()));
    let first = relay.lose(&client);
    relay.idle();
    assert!(relay.sync(&mut client) >= first.len());
    assert_eq!(client.get(chest), Some(&full_chest()));
    relay.idle();
    assert!(relay.sync(&mut client) <= 24);
}

#[test]
fn a_value_that_changes_back_before_an_acknowledgement_is_put_right() {
    let mut relay = Relay::new();
    let mut client = relay.join(0);
    let deer = relay.play(&mut client, |world| spawn(world, 5, Plain(1)));
    let spark = relay.step(move |world| {
        world.set(deer, &Plain(2));
        spawn(world, 5, Plain(3))
    });
    client.take(&relay.update(&client).unwrap().bytes);
    assert_eq!((client.get(deer), client.sees(spark)), (Some(&Plain(2)), true));
    relay.play(&mut client, move |world| {
        world.set(deer, &Plain(1));
        world.destroy(spark);
    });
    assert_eq!((client.get(deer), client.sees(spark)), (Some(&Plain(1)), false));
}

#[test]
fn stale_and_repeated_updates_change_nothing() {
    let mut relay = Relay::new();
    let mut client = relay.join(0);
    let [old, new] = [1, 2].map(|score| {
        relay.step(move |world| world.set_resource(Score(score)));
        relay.lose(&client)
    });
    assert_eq!(client.take(&new), [Tick(2)]);
    assert_eq!([client.take(&old), client.take(&new)], [[], []]);
    assert_eq!(client.world().resource(), Some(&Score(2)));
}

#[test]
fn values_that_overtake_their_structure_wait_for_it() {
    let mut relay = Relay::new();
    let mut client = relay.join(0);
    let chests = relay.step(|world| [0; 8].map(|x| spawn(world, x, full_chest())));
    let structure = relay.update(&client).unwrap();
    assert!(structure.is_ordered && structure.bytes.len() > DATAGRAM_BYTES);

    relay.step(move |world| world.get_mut::<Chest>(chests[3]).unwrap().lid = Some(9));
    let values = relay.lose(&client);
    assert_eq!(client.take(&values), []);
    assert_eq!((client.view().tick(), client.world().entity_count()), (Tick(0), 1));

    assert_eq!(client.take(&structure.bytes), [Tick(1), Tick(2)]);
    assert_eq!(client.get::<Chest>(chests[3]).unwrap().lid, Some(9));
    assert_eq!(client.view().contents(), relay.truth(&client));
}

#[test]
fn a_ticks_structure_is_one_unit_even_under_a_tiny_budget() {
    for bytes_per_second in [AMPLE_BYTES_PER_SECOND, 600] {
        let mut relay = Relay::new();
        let old: Vec<_> = relay.step(|world| (0..60).map(|x| spawn(world, x, Plain(1))).collect());
        let mut client = relay.join_on_a_budget(bytes_per_second);
        let shape = |world: &World| {
            let parts =
                |it| (it, world.get::<Plain>(it).is_some(), world.get::<Vital>(it).is_some());
            world.entities().filter(|&it| it != HEROES[1]).map(parts).collect::<Vec<_>>()
        };
        while client.view().confirmed_tick() < Tick(1)
            || shape(client.world()) != shape(relay.world())
        {
            assert!(relay.tick() < Tick(2000));
            relay.idle();
            relay.serve(&mut client);
        }
        relay.step(move |world| {
            for three in old.chunks(3) {
                world.destroy(three[0]);
                world.remove::<Plain>(three[1]);
                world.set(three[2], &Vital(2));
            }
            (0..40).for_each(|x| _ = spawn(world, x, Vital(3)));
        });
        while relay.serve(&mut client).is_none() {
            relay.idle();
        }
        assert_eq!(shape(client.world()), shape(relay.world()), "{bytes_per_second}");
    }
}

#[test]
fn the_crc_is_of_the_view_alone() {
    let crc_after = |script: fn(&mut World)| {
        let mut relay = Relay::new();
        let mut client = relay.join(0);
        relay.play(&mut client, script);
        assert_eq!(client.view().checksum(), relay.join(0).view().checksum());
        assert_eq!(client.view().checksum_at(Tick(1)), Some(client.view().checksum()));
        client.view().checksum()
    };
    let untouched = crc_after(|_| {});
    assert_eq!(crc_after(|world| world.set(HEROES[0], &Shy(1))), untouched);
    assert_eq!(crc_after(|world| world.set(HEROES[1], &Plain(1))), untouched);
    let mut different = vec![
        untouched,
        crc_after(|world| world.set(HEROES[0], &Plain(1))),
        crc_after(|world| world.set(HEROES[0], &Plain(2))),
        crc_after(|world| world.set(HEROES[0], &Vital(1))),
        crc_after(|world| world.set_resource(Score(1))),
        crc_after(|world| _ = world.spawn()),
        crc_after(|world| _ = [1, 2].map(|value| spawn(world, 5, Plain(value)))),
        crc_after(|world| _ = [2, 1].map(|value| spawn(world, 5, Plain(value)))),
    ];
    different.sort_unstable();
    different.dedup();
    assert_eq!(different.len(), 8);
}

#[test]
fn the_crc_catches_a_view_that_has_gone_wrong_and_opening_it_again_heals() {
    // The client's first update is from another world, so the next ones apply to wrong values.
    let [mut relay, mut other] = [Relay::new(), Relay::new()];
    relay.step(|world| spawn(world, 5, Plain(1)));
    other.step(|world| spawn(world, 5, Plain(2)));
    let mut client = Client { replica: other.join(0).replica, ..relay.join(0) };
    relay.idle();
    client.replica.receive(&relay.update(&client).unwrap().bytes).unwrap();
    let applied = client.replica.apply_next().unwrap().unwrap();
    assert_ne!(applied.crc, applied.relay_crc);
    let difference = client.view().contents().difference(&relay.truth(&client)).unwrap();
    assert!(difference.contains("Plain"), "{difference}");

    let fresh = relay.streamer.open(client.id, client.viewer, 1 << 20, &relay.simulation);
    client.replica = relay.replica(&fresh).unwrap();
    relay.play(&mut client, |world| world.set_resource(Score(1)));
}

#[test]
fn updates_pause_while_too_much_that_went_in_order_is_unacknowledged() {
    let mut relay = Relay::new();
    let mut client = relay.join(0);
    for _ in 0..400 {
        relay.idle();
        if let Some(update) = relay.streamer.update(client.id, 0) {
            client.take(&update.bytes);
        }
    }
    assert!(client.view().tick() < Tick(300), "{}", client.view().tick());
    relay.streamer.acknowledge(client.id, client.view().tick());
    relay.play(&mut client, |world| world.set_resource(Score(1)));
}

#[test]
fn a_long_outage_ends_by_itself() {
    let mut relay = Relay::new();
    let mut client = relay.join(0);
    let mut ordered = Vec::new();
    for score in 0..1000 {
        relay.step(move |world| world.set_resource(Score(score)));
        ordered.extend(relay.update(&client).filter(|update| update.is_ordered));
    }
    ordered.iter().for_each(|update| drop(client.take(&update.bytes)));
    relay.play(&mut client, |_| {});
}

#[test]
fn a_flush_brings_the_whole_view_whatever_the_budget() {
    let mut relay = Relay::new();
    relay.step(|world| (0..50).for_each(|x| _ = spawn(world, x, full_chest())));
    let mut client = relay.join_on_a_budget(2000);
    assert!(!client.view().is_complete());
    relay.idle();
    client.take(&relay.streamer.flush(client.id).unwrap());
    assert_eq!(client.view().contents(), relay.truth(&client));
    assert_eq!(relay.streamer.flush(client.id), None);
}
