//! Which entities travel.

use retick::stream::ViewChangeKind::{Entered, Left};

use super::*;

#[test]
fn the_distance_rule_reaches_exactly_as_far_as_the_sight() {
    let mut relay = Relay::new();
    let mut client = relay.join(0);
    let places = [(SIGHT, 0), (-60, -80), (0, -SIGHT), (SIGHT + 1, 0), (-71, 71), (-FAR, -FAR)];
    let entities = relay.play(&mut client, move |world| {
        places.map(|(x, y)| spawn(world, 0, Place(Vec2::from_ints(x, y))))
    });
    assert_eq!(entities.map(|it| client.sees(it)), [true, true, true, false, false, false]);
    assert_eq!(HEROES.map(|hero| client.sees(hero)), [true, false]);

    relay.play(&mut client, |world| world.set(HEROES[0], &Eye((2 * FAR).into())));
    assert!(entities.into_iter().chain(HEROES).all(|entity| client.sees(entity)));
    relay.play(&mut client, |world| world.remove::<Eye>(HEROES[0]));
    assert!(client.world().entities().eq([HEROES[0]]));
}

#[test]
fn an_entity_enters_and_leaves_whole_whichever_of_the_two_moves() {
    let mut relay = Relay::new();
    let mut client = relay.join(0);
    let deer = relay.play(&mut client, |world| spawn(world, 300, Kept(1)));
    for (mover, near, far) in [(deer, 50, 300), (HEROES[0], 250, 0)] {
        relay.play(&mut client, move |world| world.get_mut::<Kept>(deer).unwrap().0 += 1);
        assert_eq!((client.sees(deer), client.notices()), (false, vec![]));
        relay.play(&mut client, move |world| world.set(mover, &at(near)));
        assert_eq!(client.notices(), [(deer, Entered)]);
        assert_eq!(client.get::<Kept>(deer), relay.world().get(deer));
        relay.play(&mut client, move |world| world.set(mover, &at(far)));
        assert_eq!((client.sees(deer), client.notices()), (false, vec![(deer, Left)]));
        assert_eq!(client.world().storage::<Kept>().iter().count(), 0);
    }
}

#[test]
fn a_real_spawn_or_despawn_gives_no_notice_even_after_loss() {
    let mut relay = Relay::new();
    let mut client = relay.join(0);
    let deer = relay.step(|world| spawn(world, 5, Plain(1)));
    relay.lose(&client);
    relay.play(&mut client, |_| {});
    assert_eq!((client.sees(deer), client.notices()), (true, vec![]));
    relay.step(move |world| world.destroy(deer));
    relay.lose(&client);
    relay.play(&mut client, |_| {});
    assert_eq!((client.sees(deer), client.notices()), (false, vec![]));
}

#[test]
fn a_death_out_of_sight_is_not_told_even_to_a_client_that_missed_the_leaving() {
    let mut relay = Relay::new();
    let mut client = relay.join(0);
    let deer = relay.play(&mut client, |world| spawn(world, 5, Plain(1)));
    relay.step(move |world| world.set(deer, &at(300)));
    relay.lose(&client);
    relay.play(&mut client, move |world| world.destroy(deer));
    assert_eq!(client.notices(), [(deer, Left)]);
}

#[test]
fn an_index_that_is_used_again_is_another_entity() {
    for lost_updates in [0, 2] {
        let mut relay = Relay::new();
        let mut client = relay.join(0);
        let first = relay.play(&mut client, |world| spawn(world, 5, Kept(1)));
        let replace = |old| {
            move |world: &mut World| {
                world.destroy(old);
                spawn(world, 5, Plain(2))
            }
        };
        let mut last = relay.step(replace(first));
        for _ in 0..lost_updates {
            relay.lose(&client);
            last = relay.step(replace(last));
        }
        relay.sync(&mut client);
        assert_eq!(last.index(), first.index());
        assert_eq!((client.sees(first), client.notices()), (false, vec![]));
        assert_eq!((client.get(last), client.get::<Kept>(last)), (Some(&Plain(2)), None));
    }
}

#[test]
fn a_reference_to_an_unseen_entity_resolves_to_nothing() {
    let mut relay = Relay::new();
    let mut client = relay.join(0);
    let target = |client: &Client| client.get::<Plain>(client.get::<Aim>(HEROES[0])?.0).cloned();
    let deer = relay.play(&mut client, |world| {
        let deer = spawn(world, 300, Plain(1));
        world.set(HEROES[0], &Aim(deer));
        deer
    });
    assert_eq!(target(&client), None);
    // Nor does a spawn of the client's own take the unseen entity's handle.
    client.predict(Pad { fire: true, step: 0 });
    assert_eq!((client.world().entity_count(), client.sees(deer)), (2, false));

    relay.play(&mut client, move |world| world.set(deer, &at(5)));
    assert_eq!(target(&client), Some(Plain(1)));
    relay.play(&mut client, move |world| world.set(deer, &at(300)));
    assert_eq!(target(&client), None);
}

#[test]
fn a_condition_of_the_game_holds_for_each_client_on_top_of_distance() {
    let mut relay = Relay::new();
    let [mut ann, mut bob] = [relay.join(0), relay.join(1)];
    let [note, distant] = relay.play(&mut ann, |world| {
        let note = world.spawn();
        world.set(note, &Whisper(SEATS[0]));
        [note, spawn(world, 300, Whisper(SEATS[0]))]
    });
    relay.sync(&mut bob);
    assert_eq!([ann.sees(note), ann.sees(distant), bob.sees(note)], [true, false, false]);
    relay.play(&mut ann, move |world| world.set(note, &Whisper(SEATS[1])));
    relay.sync(&mut bob);
    assert_eq!((ann.notices(), bob.notices()), (vec![(note, Left)], vec![(note, Entered)]));
}

#[test]
fn a_condition_is_asked_again_when_only_the_rest_of_the_world_changes() {
    let mut relay = Relay::with(|rules| {
        rules.visible_if(|plain: &Plain, _, onlooker: &Onlooker| {
            onlooker.world().resource() == Some(&Plot(plain.0))
        })
    });
    let mut client = relay.join(0);
    let ghost = relay.play(&mut client, |world| spawn(world, 5, Plain(1)));
    assert!(!client.sees(ghost));
    relay.play(&mut client, |world| world.set_resource(Plot(1)));
    assert_eq!(client.notices(), [(ghost, Entered)]);
}

#[test]
fn own_entities_are_always_visible_and_each_local_player_adds_its_own() {
    let mut relay = Relay::new();
    let [scout, deer] = relay.step(|world| {
        let scout = spawn(world, -FAR, Owner(SEATS[0]));
        world.set(scout, &Whisper(SEATS[1]));
        [scout, spawn(world, FAR + 5, Plain(1))]
    });
    assert!(relay.join(0).world().entities().eq([HEROES[0], scout]));
    let both = relay.join_as(Viewer::of(SEATS), AMPLE_BYTES_PER_SECOND);
    assert!(both.world().entities().eq([HEROES[0], HEROES[1], scout, deer]));
}

#[test]
fn a_spectator_sees_only_what_has_no_position_unless_the_game_shows_it_all() {
    let watch = |mut relay: Relay| {
        relay.step(|world| {
            let banner = world.spawn();
            world.set(banner, &Plain(1));
        });
        relay.join_as(Viewer::of([]), AMPLE_BYTES_PER_SECOND).world().entity_count()
    };
    assert_eq!((watch(Relay::new()), watch(Relay::with(Streaming::spectators_see_all))), (1, 3));
}

#[test]
fn a_new_round_replaces_the_view() {
    let mut relay = Relay::new();
    let mut client = relay.join(0);
    relay.play(&mut client, |world| spawn(world, 5, Kept(1)));
    relay.new_round();
    relay.sync(&mut client);
    assert!(client.world().entities().eq([Entity::new(0, 1)]));
    assert_eq!(client.world().resource::<Round>().unwrap().number, 2);
    assert_eq!(client.notices(), []);
}
