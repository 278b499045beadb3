use super::*;

/// Each event of the next ticks: whether it is a beginning, and its contact.
fn watch(world: &mut World, ticks: u32) -> Vec<(bool, Contact)> {
    let mut seen = Vec::new();
    for _ in 0..ticks {
        world.run();
        let events = physics(world).events().iter();
        seen.extend(events.map(|it| (matches!(it, ContactEvent::Began(_)), it.contact())));
    }
    seen
}

#[test]
fn a_contact_begins_once_lasts_through_sleep_and_ends_with_its_collider() {
    let (mut world, floor) = room();
    let thing = loose(&mut world, at(3.0, 1.0, 0.0), ball());
    let [(true, landing)] = watch(&mut world, 4 * SECOND)[..] else { panic!("one beginning") };
    assert_eq!((landing.colliders, landing.sensor), ([floor, thing], false));
    assert_at(landing.point, at(3.0, 0.0, 0.0), 0.06);
    assert_at(landing.normal, Vector::Y, 0.001);
    assert!(landing.impulse > 1.0, "{landing:?}");

    assert!(is_asleep(&world, thing));
    let [resting] = physics(&world).contacts_of(thing).collect::<Vec<_>>()[..] else { panic!() };
    assert_eq!((resting.colliders, resting.other(floor)), ([thing, floor], Some(thing)));
    assert_at(resting.normal, -Vector::Y, 0.001);

    world.destroy(thing);
    let [(false, last)] = watch(&mut world, 3)[..] else { panic!("one end") };
    assert_eq!(last.colliders, [floor, thing]);
    assert_eq!(physics(&world).contacts(), []);
}

#[test]
fn editing_a_collider_does_not_break_its_contacts() {
    let (mut world, floor) = room();
    let thing = loose(&mut world, Vector::Y * 0.5, cube());
    for edited in [thing, floor] {
        settle(&mut world);
        world.get_mut::<Collider>(edited).unwrap().friction = 0.9;
        assert_eq!(watch(&mut world, 5), []);
        assert_eq!(physics(&world).contacts().len(), 1);
    }
}

#[test]
fn a_sensor_reports_what_passes_and_stops_nothing() {
    let (slow, bullet) = (Body::dynamic(), Body::dynamic().with_ccd(true));
    for (kind, speed) in [(slow, 6.0), (Body::kinematic(), 6.0), (bullet, 360.0)] {
        let mut world = weightless();
        let gate = place(&mut world, Vector::X * 3.0, cube().with_sensor(true));
        let thing = body(&mut world, kind, Vector::ZERO, ball());
        world.set(thing, &Velocity::linear(Vector::X * speed));
        let seen = watch(&mut world, SECOND);
        let [(true, entry), (false, _)] = seen[..] else { panic!("at {speed}: {seen:?}") };
        assert_eq!((entry.colliders, entry.sensor), ([gate, thing], true));
        assert_near(position(&world, thing).x, speed, speed / 100.0);
    }
}

#[test]
fn colliders_meet_only_if_their_layers_do() {
    let (mut world, _) = room();
    let [solid, ghost] = [(0.0, 0b01), (3.0, 0b10)].map(|(x, meets)| {
        loose(&mut world, at(x, 0.5, 0.0), cube().with_layers(Layers { member: 0b10, meets }))
    });
    run(&mut world, SECOND);
    assert_near(position(&world, solid).y, 0.5, 0.02);
    assert!(position(&world, ghost).y < -4.0);
}
