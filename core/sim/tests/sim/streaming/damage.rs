//! Updates that are cut short, altered or made up.

use super::*;

/// A first update and the next, which between them hold every kind of change.
fn updates() -> (Relay, Vec<u8>, Vec<u8>) {
    let mut relay = Relay::with(|rules| rules.events(|_: &Bang, _: &Audience| true));
    let old = relay.step(|world| {
        let chest = Chest { label: "oak".into(), coins: vec![1, 2], ..Chest::default() };
        world.set(HEROES[0], &chest);
        [5, 6, 7, 8, 300].map(|x| spawn(world, x, Kept(1)))
    });
    let first = relay.streamer.open(1, Viewer::of([SEATS[0]]), 1 << 20, &relay.simulation);
    relay.step(move |world| {
        let chest = world.get_mut::<Chest>(HEROES[0]).unwrap();
        (chest.lid, chest.slots[3]) = (Some(1), 9);
        chest.coins.push(3);
        world.destroy(old[0]);
        world.remove::<Kept>(old[1]);
        mark::<PreventReplication<Kept>>(world, old[2], true);
        world.set(old[3], &at(300));
        world.set(old[4], &at(5));
        world.set_resource(Score(1));
        spawn(world, 5, Fuse(1));
    });
    let next = relay.streamer.update(1, DATAGRAM_BYTES).unwrap().bytes;
    (relay, first, next)
}

fn altered(bytes: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let with = |place: usize, byte| [&bytes[..place], &[byte], &bytes[place + 1..]].concat();
    let each =
        move |place: usize| [1, 0x10, 0x80, 0xff].map(|bits| with(place, bytes[place] ^ bits));
    (0..bytes.len()).flat_map(each)
}

#[test]
fn an_update_that_is_cut_short_or_too_long_is_an_error_and_changes_nothing() {
    let (relay, first, next) = updates();
    let wrong_lengths = |bytes: &[u8]| {
        let longer = [bytes, &[0xff]].concat();
        (0..bytes.len()).map(|length| bytes[..length].to_vec()).chain([longer]).collect::<Vec<_>>()
    };
    for bytes in wrong_lengths(&first) {
        assert!(relay.replica(&bytes).is_err(), "{} bytes", bytes.len());
    }
    assert!(relay.replica(&next).is_err(), "it is not a first update");
    for bytes in wrong_lengths(&next) {
        let mut replica = relay.replica(&first).unwrap();
        let before = (replica.view().contents(), replica.simulation().checksum());
        let outcome = replica.receive(&bytes).and_then(|()| replica.apply_next());
        assert!(outcome.is_err(), "{} bytes", bytes.len());
        assert_eq!((replica.view().contents(), replica.simulation().checksum()), before);
    }
}

#[test]
fn an_altered_update_never_panics_and_never_passes_with_wrong_values() {
    let (relay, first, next) = updates();
    let truth = relay.replica(&first).unwrap().view().contents();
    for bytes in altered(&first) {
        if let Ok(replica) = relay.replica(&bytes) {
            assert_eq!(replica.view().contents().difference(&truth), None);
        }
    }
    let truth = ViewContents::of(&relay.simulation, Viewer::of([SEATS[0]])).unwrap();
    let (mut errors, mut wrong_crcs) = (0, 0);
    for bytes in altered(&next) {
        let mut replica = relay.replica(&first).unwrap();
        match replica.receive(&bytes).and_then(|()| replica.apply_next()) {
            Err(_) => errors += 1,
            Ok(Some(applied)) if applied.crc != applied.relay_crc => wrong_crcs += 1,
            Ok(Some(_)) => assert_eq!(replica.view().contents().difference(&truth), None),
            Ok(None) => {}
        }
        replica.predict(&retick::TickInputs::new(vec![Some(Pad { step: 0, fire: true })]));
    }
    assert!(errors > 0 && wrong_crcs > 0, "{errors} errors, {wrong_crcs} wrong CRCs");
}

#[test]
fn acknowledgements_of_ticks_that_were_never_sent_do_no_harm() {
    let mut relay = Relay::new();
    let mut client = relay.join(0);
    relay.step(|world| spawn(world, 5, Plain(1)));
    for tick in [1, 2, u64::MAX] {
        relay.streamer.acknowledge(client.id, Tick(tick));
        relay.streamer.acknowledge(client.id + 1, Tick(tick));
    }
    relay.sync(&mut client);
    relay.streamer.acknowledge(client.id, Tick(0));
    relay.play(&mut client, |world| spawn(world, 5, Plain(2)));
    relay.streamer.close(client.id);
    relay.idle();
    assert!(relay.streamer.is_empty() && relay.update(&client).is_none());
}
