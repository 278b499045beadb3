use std::sync::Arc;

use retick::Identity;
use retick::prelude::*;

use crate::game::{Race, Weather};

#[derive(Component, Clone)]
struct Hat(u8);

system! { Cheer { query! { fn cheer() {} } } }

fn difference(theirs: Race) -> Option<String> {
    let [ours, theirs] =
        [Race::default(), theirs].map(|game| Identity::of(&Arc::new(game)).unwrap());
    let travelled = Identity::from_bytes(&theirs.to_bytes()).unwrap();
    ours.difference(&travelled).map(|difference| difference.to_string())
}

#[test]
fn a_difference_names_the_part_and_both_values() {
    let race = Race::default;
    assert_eq!(difference(race()), None);
    let cases = [
        (Race { tick_rate: 30, ..race() }, "the tick rate differs: 60 here, 30 there"),
        (
            Race { weather: Weather { wind: -2 }, ..race() },
            "the tuning data at `wind` differs: 0 here, -2 there",
        ),
        (
            Race { extra: |world| _ = world.register::<Hat>(), ..race() },
            "the type `Hat` differs: absent here, component {0: u8} there",
        ),
        (
            Race { extra: |world| _ = world.add_system::<Cheer>(), ..race() },
            "the order of systems differs: Run here, Run, Cheer there",
        ),
    ];
    for (game, expected) in cases {
        assert_eq!(difference(game).as_deref(), Some(expected));
    }
}
