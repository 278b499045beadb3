//! A kite climbs for a tick, is destroyed, and comes back with a rewind.

use rollback_ecs::prelude::*;

#[derive(Component, Default, Clone, Debug, PartialEq)]
struct Height {
    metres: f32,
}
#[derive(Component, Clone)]
struct Climb {
    rate: f32,
}
#[derive(Component, Clone)]
struct Airborne;

system! {
    Rise {
        query! {
            fn rise(height: &mut ViewMut<Height>, climb: View<Climb>) All=[Airborne] {
                height.metres += climb.rate;
            }
        }
    }
}

fn main() {
    let mut world = World::new();
    world.add_system::<Rise>();
    let kite = world.spawn();
    world.set(kite, &Height { metres: 1.0 });
    world.set(kite, &Climb { rate: 0.5 });
    world.set(kite, &Airborne);

    let (start, crc): (Tick, u32) = (world.tick(), world.checksum());
    world.run();
    assert_eq!(world.get::<Height>(kite), Some(&Height { metres: 1.5 }));
    assert_eq!(world.checksum_at(start).unwrap(), crc);

    world.remove::<Airborne>(kite);
    world.destroy(kite);
    world.rollback(start).unwrap();
    assert_eq!(world.get::<Height>(kite), Some(&Height { metres: 1.0 }));
    assert_eq!(world.checksum(), crc);
}
