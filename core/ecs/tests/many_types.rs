//! On its own, because its types take a while to compile.

use rollback_ecs::prelude::*;

#[test]
fn there_is_no_cap_of_128_types() {
    #[derive(State, Clone)]
    struct Nth<const N: u8>(u8);
    impl<const N: u8> rollback_ecs::Stored for Nth<N> {
        const NAME: &'static str = match str::from_utf8(&[b'a' + N / 16, b'a' + N % 16]) {
            Ok(name) => name,
            Err(_) => "",
        };
        const KIND: rollback_ecs::Kind = rollback_ecs::Kind::Component;
        type Codec = rollback_ecs::__private::Saved;
    }
    impl<const N: u8> Component for Nth<N> {}

    let mut world = World::new();
    let entity = world.spawn();
    world.run();
    macro_rules! set {
        ($($tens:literal)*) => { $(set!(@ $tens: 0 1 2 3 4 5 6 7 8 9);)* };
        (@ $tens:literal: $($ones:literal)*) => { $(world.set(entity, &Nth::<{ $tens * 10 + $ones }>($ones));)* };
    }
    set!(0 1 2 3 4 5 6 7 8 9 10 11 12);
    let crc = world.checksum();
    query!(world, |last: &mut ViewMut<Nth<129>>, first: View<Nth<1>>| { last.0 += first.0 });
    assert_eq!((world.schema().len(), world.get::<Nth<129>>(entity).unwrap().0), (132, 10));
    assert_ne!(world.checksum(), crc);
    world.rollback(Tick(0)).unwrap();
    assert!(world.get::<Nth<129>>(entity).is_none());
}
