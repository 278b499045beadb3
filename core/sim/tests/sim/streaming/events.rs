//! Events, which a streamed client cannot work out for itself.

use super::*;

fn audible(rules: Streaming) -> Streaming {
    rules.events(|bang: &Bang, audience: &Audience| audience.sees(bang.source))
}

fn heard(client: &Client) -> Vec<(u64, u32)> {
    let bangs = |tick| client.replica.simulation().events(Tick(tick));
    let ticks = 0..=client.view().tick().0;
    ticks.flat_map(|tick| bangs(tick).iter().map(move |bang| (tick, bang.number))).collect()
}

fn near_and_far(world: &mut World) {
    spawn(world, 5, Fuse(1));
    spawn(world, 300, Fuse(2));
}

#[test]
fn events_are_hidden_unless_a_rule_lets_the_client_hear_them() {
    for (mut relay, expected) in [(Relay::new(), vec![]), (Relay::with(audible), vec![(1, 1)])] {
        let mut client = relay.join(0);
        relay.play(&mut client, near_and_far);
        assert_eq!(relay.simulation.events(Tick(1)).len(), 2);
        assert_eq!(heard(&client), expected);
    }
}

#[test]
fn each_event_arrives_once_and_in_its_own_tick_through_loss_and_repeats() {
    let mut relay = Relay::with(audible);
    let mut client = relay.join(0);
    for number in 1..=9 {
        relay.step(move |world| world.set(HEROES[0], &Fuse(number)));
        match number % 3 {
            1 => drop(relay.lose(&client)),
            2 => drop(client.take(&relay.update(&client).unwrap().bytes)),
            _ => drop(relay.sync(&mut client)),
        }
        client.predict(Pad::default());
    }
    assert_eq!(heard(&client), (1..=9).map(|number| (number.into(), number)).collect::<Vec<_>>());
}

#[test]
fn an_event_of_a_tick_that_got_no_update_comes_with_the_next() {
    let mut relay = Relay::with(audible);
    let mut client = relay.join(0);
    relay.step(near_and_far);
    relay.play(&mut client, |_| {});
    assert_eq!(heard(&client), [(1, 1)]);
}

#[test]
fn what_is_despawned_in_sight_is_still_heard_of_but_not_what_has_left() {
    let mut relay = Relay::with(|rules| {
        rules.events(|bang: &Bang, audience: &Audience| audience.sees(Entity::new(bang.number, 0)))
    });
    let mut client = relay.join(0);
    let [dies, flees] = relay.play(&mut client, |world| [5, 6].map(|x| spawn(world, x, Plain(1))));
    for _ in 0..2 {
        relay.play(&mut client, move |world| {
            world.destroy(dies);
            world.set(flees, &at(300));
            world.set(HEROES[0], &Fuse(dies.index()));
            world.set(HEROES[1], &Fuse(flees.index()));
        });
    }
    assert_eq!(heard(&client), [(2, dies.index())]);
}
