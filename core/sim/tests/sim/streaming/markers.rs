//! Which components travel: policies, markers, owners and resources.

use super::*;

/// Whether `AllowReplication` and `PreventReplication` are on the entity.
type Markers = (bool, bool);

const NEITHER: Markers = (false, false);
const ALLOWED: Markers = (true, false);
const PREVENTED: Markers = (false, true);
const BOTH: Markers = (true, true);

const BY_DEFAULT: [(Markers, bool); 4] =
    [(NEITHER, true), (ALLOWED, true), (PREVENTED, false), (BOTH, true)];
const NOT_BY_DEFAULT: [(Markers, bool); 4] =
    [(NEITHER, false), (ALLOWED, true), (PREVENTED, false), (BOTH, false)];
const ALWAYS: [(Markers, bool); 4] =
    [(NEITHER, true), (ALLOWED, true), (PREVENTED, true), (BOTH, true)];

fn set_markers<T: Component>(world: &mut World, entity: Entity, (allows, prevents): Markers) {
    mark::<AllowReplication<T>>(world, entity, allows);
    mark::<PreventReplication<T>>(world, entity, prevents);
}

fn check_pairings<T: Component + PartialEq>(make: fn(u32) -> T, table: [(Markers, bool); 4]) {
    for (markers, is_sent) in table {
        let mut relay = Relay::new();
        let mut early = relay.join(0);
        let entity = relay.play(&mut early, move |world| {
            let entity = spawn(world, 5, make(1));
            set_markers::<T>(world, entity, markers);
            entity
        });
        assert_eq!(early.notices(), [], "{markers:?}");
        for client in [&early, &relay.join(0)] {
            assert!(client.sees(entity));
            assert!(client.get(entity) == is_sent.then_some(&make(1)), "{markers:?}");
            assert!(client.get::<AllowReplication<T>>(entity).is_none());
            assert!(client.get::<PreventReplication<T>>(entity).is_none());
        }
        relay.play(&mut early, move |world| world.set(entity, &make(2)));
        assert!(early.get(entity) == is_sent.then_some(&make(2)), "{markers:?}");
    }
}

#[test]
fn all_twelve_pairings_of_policy_and_markers() {
    check_pairings(Plain, BY_DEFAULT);
    check_pairings(Shy, NOT_BY_DEFAULT);
    check_pairings(Vital, ALWAYS);
}

/// Goes from each pairing to each other, in a tick that also changes the value.
fn check_changes<T: Component + PartialEq>(
    make: fn(u32) -> T,
    name: &str,
    table: [(Markers, bool); 4],
    lost_updates: u32,
) {
    let mut relay = Relay::new();
    let mut client = relay.join(0);
    let entity = relay.play(&mut client, move |world| spawn(world, 5, make(0)));
    let changes = table.into_iter().flat_map(|from| table.map(|to| (from, to)));
    for (value, ((from, was_sent), (to, is_sent))) in (1..).zip(changes) {
        relay.play(&mut client, move |world| set_markers::<T>(world, entity, from));
        relay.step(move |world| {
            set_markers::<T>(world, entity, to);
            world.set(entity, &make(value));
        });
        for _ in 0..lost_updates {
            relay.lose(&client);
            relay.idle();
        }
        relay.sync(&mut client);
        let expected = match (was_sent, is_sent) {
            (false, true) => vec![(entity, started(name))],
            (true, false) => vec![(entity, stopped(name))],
            _ => vec![],
        };
        assert_eq!(client.notices(), expected, "{name} from {from:?} to {to:?}");
        assert!(client.get(entity) == is_sent.then_some(&make(value)), "{from:?} to {to:?}");
    }
}

#[test]
fn every_change_of_markers_in_mid_match_gives_its_notice_even_after_loss() {
    for lost_updates in [0, 3] {
        check_changes(Plain, "Plain", BY_DEFAULT, lost_updates);
        check_changes(Shy, "Shy", NOT_BY_DEFAULT, lost_updates);
        check_changes(Vital, "Vital", ALWAYS, lost_updates);
    }
}

#[test]
fn a_real_insertion_or_removal_gives_no_notice() {
    for lost_updates in [0, 3] {
        let mut relay = Relay::new();
        let mut client = relay.join(0);
        let entity = relay.play(&mut client, |world| spawn(world, 5, Vital(0)));
        for holds in [true, false] {
            relay.step(move |world| {
                if holds {
                    world.set(entity, &Plain(1));
                    world.set(entity, &Kept(1));
                } else {
                    world.remove::<Plain>(entity);
                    world.remove::<Kept>(entity);
                }
            });
            for _ in 0..lost_updates {
                relay.lose(&client);
                relay.idle();
            }
            relay.sync(&mut client);
            assert_eq!(client.notices(), []);
            assert_eq!(client.get(entity), holds.then_some(&Plain(1)));
            assert_eq!(client.get(entity), holds.then_some(&Kept(1)));
        }
    }
}

#[test]
fn a_notice_comes_once_although_updates_repeat_it_until_it_is_acknowledged() {
    let mut relay = Relay::new();
    let mut client = relay.join(0);
    let entity = relay.play(&mut client, |world| spawn(world, 5, Plain(1)));
    let mut play_unacknowledged = |markers| {
        relay.step(move |world| set_markers::<Plain>(world, entity, markers));
        client.take(&relay.update(&client).unwrap().bytes);
        (client.notices(), client.get::<Plain>(entity).is_some())
    };
    assert_eq!(play_unacknowledged(PREVENTED), (vec![(entity, stopped("Plain"))], false));
    assert_eq!(play_unacknowledged(PREVENTED), (vec![], false));
    // Against its baseline this update changes nothing, but the client has seen the stop.
    assert_eq!(play_unacknowledged(NEITHER), (vec![(entity, started("Plain"))], true));
    assert_eq!(play_unacknowledged(NEITHER), (vec![], true));
}

#[test]
fn a_stop_and_a_start_that_were_both_missed_cancel_out() {
    let mut relay = Relay::new();
    let mut client = relay.join(0);
    let entity = relay.play(&mut client, |world| spawn(world, 5, Plain(1)));
    relay.step(move |world| set_markers::<Plain>(world, entity, PREVENTED));
    relay.lose(&client);
    relay.play(&mut client, move |world| set_markers::<Plain>(world, entity, NEITHER));
    assert_eq!((client.notices(), client.get(entity)), (vec![], Some(&Plain(1))));
}

#[test]
fn a_notice_says_which_type_it_concerns() {
    let mut relay = Relay::new();
    let mut client = relay.join(0);
    let entity = relay.play(&mut client, |world| spawn(world, 5, Shy(1)));
    relay.play(&mut client, move |world| set_markers::<Shy>(world, entity, ALLOWED));
    let [change] = client.replica.simulation().view_changes(relay.tick()) else { panic!() };
    assert!(change.concerns::<Shy>() && !change.concerns::<Plain>());
}

#[test]
fn a_type_may_keep_its_last_value_while_it_is_withheld() {
    let mut relay = Relay::new();
    let mut client = relay.join(0);
    let entity = relay.play(&mut client, |world| spawn(world, 5, Kept(1)));
    relay.play(&mut client, move |world| {
        mark::<PreventReplication<Kept>>(world, entity, true);
        world.set(entity, &Kept(2));
    });
    assert_eq!(client.notices(), [(entity, stopped("Kept"))]);
    assert_eq!(client.get(entity), Some(&Kept(1)));
    relay.play(&mut client, move |world| world.set(entity, &Kept(3)));
    assert_eq!((client.notices(), client.get(entity)), (vec![], Some(&Kept(1))));
    assert_eq!(relay.join(0).get::<Kept>(entity), None, "it never had a last value");

    relay.play(&mut client, move |world| mark::<PreventReplication<Kept>>(world, entity, false));
    assert_eq!(client.notices(), [(entity, started("Kept"))]);
    assert_eq!(client.get(entity), Some(&Kept(3)));
}

#[test]
fn preventing_an_always_type_warns_once() {
    let mut relay = Relay::new();
    let mut clients = [relay.join(0), relay.join(0)];
    let mut play = |relay: &mut Relay, script: fn(&mut World)| {
        relay.step(script);
        for client in &mut clients {
            relay.sync(client);
        }
        let warnings = std::iter::from_fn(|| relay.streamer.poll_warning());
        warnings.map(|warning| warning.to_string()).collect::<Vec<_>>()
    };
    let harmless = |world: &mut World| {
        let entity = spawn(world, 5, Vital(1));
        world.set(entity, &Plain(1));
        set_markers::<Vital>(world, entity, ALLOWED);
        set_markers::<Plain>(world, entity, PREVENTED);
    };
    let prevent = |world: &mut World| {
        for x in 0..3 {
            let entity = spawn(world, x, Vital(1));
            set_markers::<Vital>(world, entity, PREVENTED);
        }
    };
    assert_eq!(play(&mut relay, harmless), [""; 0]);
    let warnings = play(&mut relay, prevent);
    assert!(matches!(&warnings[..], [only] if only.contains("Vital")), "{warnings:?}");
    assert_eq!(play(&mut relay, prevent), [""; 0]);
}

#[test]
fn an_owner_only_type_follows_the_owner() {
    let mut relay = Relay::with(Streaming::spectators_see_all);
    let mut clients = [relay.join(0), relay.join(1), relay.join_as(Viewer::of([]), 1 << 20)];
    let mut play = |script: fn(&mut World, Entity)| {
        let wallet = Entity::new(2, 0);
        relay.step(move |world| script(world, wallet));
        clients.each_mut().map(|client| {
            relay.sync(client);
            assert!(client.sees(wallet), "it has no position");
            (client.get::<Purse>(wallet).map(|purse| purse.0), client.notices())
        })
    };
    let (wallet, nothing) = (Entity::new(2, 0), || (None, vec![]));
    let spawned = play(|world, wallet| {
        assert_eq!(world.spawn(), wallet);
        world.set(wallet, &Purse(1));
        world.set(wallet, &Owner(SEATS[0]));
        // No marker opens it to others.
        mark::<AllowReplication<Purse>>(world, wallet, true);
    });
    assert_eq!(spawned, [(Some(1), vec![]), nothing(), nothing()]);

    let (start, stop) = (vec![(wallet, started("Purse"))], vec![(wallet, stopped("Purse"))]);
    let stolen = play(|world, wallet| world.set(wallet, &Owner(SEATS[1])));
    assert_eq!(stolen, [(None, stop.clone()), (Some(1), start), nothing()]);
    let dropped = play(|world, wallet| assert!(world.remove::<Owner>(wallet)));
    assert_eq!(dropped, [nothing(), (None, stop), nothing()]);
}

#[test]
fn resources_are_hidden_unless_marked() {
    let mut relay = Relay::new();
    relay.pads[1].step = 1;
    let mut client = relay.join(0);
    relay.play(&mut client, |world| {
        world.set_resource(Score(3));
        world.set_resource(Plot(4));
    });
    let world = client.world();
    assert_eq!((world.resource(), world.resource::<Plot>()), (Some(&Score(3)), None));
    assert_eq!(world.resource::<Round>(), relay.world().resource());
    assert!(world.resource::<Rng>().is_none());
    assert!(world.resource::<Inputs<Pad>>().is_none_or(|inputs| !inputs.is_occupied(SEATS[1])));

    relay.play(&mut client, |world| world.remove_resource::<Score>());
    assert_eq!(client.world().resource::<Score>(), None);
}
