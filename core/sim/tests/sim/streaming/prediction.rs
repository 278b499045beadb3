//! Running ahead of the view.

use super::*;

const STEP: Pad = Pad { step: 1, fire: false };
const FIRE: Pad = Pad { step: 0, fire: true };

fn shots(client: &Client) -> Vec<(Entity, SpawnKey)> {
    client.world().storage().iter().map(|(entity, key)| (entity, *key)).collect()
}

/// Delivers this tick's update, and says whether the client had guessed wrong.
fn reconcile(relay: &mut Relay, client: &mut Client) -> bool {
    client.replica.receive(&relay.update(client).unwrap().bytes).unwrap();
    let applied = client.replica.apply_next().unwrap().unwrap();
    assert_eq!(
        (applied.crc, client.replica.simulation().tick()),
        (applied.relay_crc, relay.tick())
    );
    relay.streamer.acknowledge(client.id, applied.tick);
    applied.was_mispredicted
}

#[test]
fn prediction_runs_the_marked_systems_on_own_entities_alone() {
    let mut relay = Relay::new();
    let [own, others, nobodys] = relay.step(|world| {
        world.set(HEROES[0], &Age(0));
        let shots = [(); 3].map(|()| spawn(world, 0, Speed(1)));
        world.set(shots[0], &Owner(SEATS[0]));
        world.set(shots[1], &Owner(SEATS[1]));
        shots
    });
    let mut client = relay.join(0);
    (0..3).for_each(|_| client.predict(STEP));

    assert_eq!((client.replica.simulation().tick(), client.view().tick()), (Tick(4), Tick(1)));
    let all = [HEROES[0], own, others, nobodys];
    assert_eq!(all.map(|it| client.get(it).cloned()), [3, 4, 1, 1].map(|x| Some(at(x))));
    assert_eq!(all.map(|it| client.view().is_predicted(it)), [true, true, false, false]);
    assert_eq!(client.get(HEROES[0]), Some(&Age(1)), "`Grow` is not marked");
}

#[test]
fn a_predicted_system_cannot_change_or_destroy_what_is_not_its_own() {
    for has_plain in [true, false] {
        let mut relay = Relay::new();
        let deer = relay.step(move |world| {
            let deer = spawn(world, 5, Kept(1));
            if has_plain {
                world.set(deer, &Plain(1));
            }
            deer
        });
        let mut client = relay.join(0);
        relay.play(&mut client, move |world| world.set(HEROES[0], &Grudge(deer)));
        client.predict(STEP);
        assert_eq!(client.get(HEROES[0]), Some(&at(1)));
        assert_eq!((client.get(deer), client.get::<Vital>(deer)), (Some(&Kept(1)), None));
        assert_eq!(client.get(deer), has_plain.then_some(&Plain(1)));

        relay.play(&mut client, |_| {});
        assert_eq!(client.get::<Kept>(deer), None, "on the relay the system has its way");
    }
}

#[test]
fn the_view_and_its_crc_ignore_prediction() {
    let mut relay = Relay::new();
    let mut client = relay.join(0);
    let crc = client.view().checksum();
    client.predict(STEP);
    client.predict(FIRE);
    assert_eq!((client.view().checksum(), client.view().contents()), (crc, relay.truth(&client)));
    relay.play(&mut client, |_| {});
    assert_eq!(client.get(HEROES[0]), Some(&at(0)));
}

#[test]
fn a_wrong_guess_is_put_right_by_rewinding_and_replaying() {
    let mut relay = Relay::new();
    let mut client = relay.join(0);
    relay.pads[0] = STEP;
    (0..4).for_each(|_| client.predict(STEP));
    relay.step(|world| spawn(world, 5, Plain(1)));
    assert!(!reconcile(&mut relay, &mut client), "others' news are no misprediction");
    (0..3).for_each(|_| client.predict(STEP));
    assert_eq!(client.get(HEROES[0]), Some(&at(4)));

    relay.step(|world| world.set(HEROES[0], &at(50)));
    assert!(reconcile(&mut relay, &mut client));
    (0..2).for_each(|_| client.predict(STEP));
    assert_eq!(client.get(HEROES[0]), Some(&at(53)));
    (0..2).for_each(|_| relay.idle());
    assert_eq!(client.get::<Place>(HEROES[0]), relay.world().get(HEROES[0]));
}

#[test]
fn a_shot_appears_at_once_and_is_handed_over_with_no_duplicate() {
    let mut relay = Relay::new();
    let mut client = relay.join(0);
    let pads = [Pad::default(), FIRE, Pad::default(), Pad::default()];
    pads.into_iter().for_each(|pad| client.predict(pad));
    let [(guess, key)] = shots(&client)[..] else { panic!("{:?}", shots(&client)) };
    assert!(client.view().is_predicted(guess));
    assert_eq!(client.get(guess), Some(&at(6)));

    for tick in 0..pads.len() {
        relay.pads[0] = pads[tick];
        // Unseen spawns take the low indices, so the client could never guess the relay's handle.
        relay.step(|world| spawn(world, 300, Plain(1)));
        assert!(!reconcile(&mut relay, &mut client), "tick {tick}");
        pads[tick + 1..].iter().for_each(|&pad| client.predict(pad));
        let [(shot, same_key)] = shots(&client)[..] else { panic!("{:?}", shots(&client)) };
        assert_eq!((same_key, client.get(shot)), (key, Some(&at(6))));
        assert_eq!(relay.world().get(shot), (tick >= 1).then_some(&key));
    }
}

#[test]
fn a_shot_that_the_relay_never_spawns_is_withdrawn() {
    let mut relay = Relay::new();
    let mut client = relay.join(0);
    client.predict(FIRE);
    assert_eq!(shots(&client).len(), 1);
    relay.idle();
    assert!(reconcile(&mut relay, &mut client));
    client.predict(Pad::default());
    assert_eq!(shots(&client), []);
}

#[test]
fn an_entity_is_predicted_while_it_is_owned() {
    let mut relay = Relay::new();
    let mut client = relay.join(0);
    let ball = relay.play(&mut client, |world| spawn(world, 0, Speed(1)));
    for (seat, ahead) in [(0, 1), (1, 0)] {
        relay.play(&mut client, move |world| world.set(ball, &Owner(SEATS[seat])));
        client.predict(Pad::default());
        assert_eq!(client.get(ball), Some(&at(relay.tick().0 as i32 + ahead)));
    }
}

#[test]
fn others_can_be_drawn_between_the_updates_that_arrived() {
    let mut relay = Relay::new();
    let mut client = relay.join(0);
    let deer = relay.play(&mut client, |world| spawn(world, 0, Speed(1)));
    for _ in 0..3 {
        relay.idle();
        relay.lose(&client);
    }
    relay.play(&mut client, |_| {});
    relay.play(&mut client, |_| {});
    let spans = [2, 5, 6].map(|tick| client.view().span(deer, Tick(tick)));
    assert_eq!(spans, [(1, 5), (1, 5), (5, 6)].map(|(from, to)| Some((Tick(from), Tick(to)))));
    assert_eq!(client.view().span(deer, Tick(7)), None);
    for tick in [1, 5, 6] {
        assert_eq!(client.world().at(Tick(tick)).unwrap().get(deer), Some(&at(tick as i32)));
    }
    assert_eq!(client.view().checksum_at(Tick(3)), None);
}
