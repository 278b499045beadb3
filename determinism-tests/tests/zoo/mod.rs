//! Games that are wrong on purpose, each played between a room and a predictor that know nothing of
//! the fault. `docs/desyncs.md` shows their reports.

pub(crate) mod game;
mod hash_map;
mod interior_mutability;
mod keeper;
mod platform_sine;
mod pointer_width;
mod static_state;
mod unseeded_rng;
mod wall_clock;

use retick::Tick;
use retick::desync::Cause;

use self::keeper::{Diagnosis, assert_caught, assert_sound};

#[test]
fn state_in_a_static_is_caught_and_a_resource_fixes_it() {
    let expected = Diagnosis {
        heading: "State in a static",
        tick: Some(Tick(30)),
        value: ("Rocket", "serial"),
        system: "Launch",
        cause: Cause::Unsteady,
    };
    assert_caught([static_state::BROKEN; 2], &expected);
    assert_sound([static_state::FIXED; 2]);
}

#[test]
fn a_hash_maps_order_is_caught_and_a_sorted_map_fixes_it() {
    let expected = Diagnosis {
        heading: "A hash map's order",
        // Now and then two orders happen to end alike.
        tick: None,
        value: ("Turret", "target"),
        system: "Aim",
        cause: Cause::Unsteady,
    };
    assert_caught([hash_map::BROKEN; 2], &expected);
    assert_sound([hash_map::FIXED; 2]);
}

#[test]
fn the_wall_clock_is_caught_and_the_tick_fixes_it() {
    let expected = Diagnosis {
        heading: "The wall clock",
        tick: Some(Tick(30)),
        value: ("Bomb", "armed_at"),
        system: "Arm",
        cause: Cause::Unsteady,
    };
    assert_caught([wall_clock::BROKEN; 2], &expected);
    assert_sound([wall_clock::FIXED; 2]);
}

#[test]
fn an_unseeded_rng_is_caught_and_the_worlds_own_fixes_it() {
    let expected = Diagnosis {
        heading: "An unseeded RNG",
        tick: Some(Tick(30)),
        value: ("Chest", "gold"),
        system: "Refill",
        cause: Cause::Unsteady,
    };
    assert_caught([unseeded_rng::BROKEN; 2], &expected);
    assert_sound([unseeded_rng::FIXED; 2]);
}

#[test]
fn interior_mutability_is_caught_and_a_tracked_write_fixes_it() {
    let expected = Diagnosis {
        heading: "Interior mutability",
        tick: None,
        // Both ends make the write, so their states are equal and no field stands out.
        value: ("Shrine", ""),
        system: "Visit",
        cause: Cause::Untracked,
    };
    assert_caught([interior_mutability::BROKEN; 2], &expected);
    assert_sound([interior_mutability::FIXED; 2]);
}

#[test]
fn a_pointer_width_is_caught_and_a_sized_integer_fixes_it() {
    let expected = Diagnosis {
        heading: "Pointer width",
        tick: Some(Tick(59)),
        value: ("Portal", "exit"),
        system: "Shuffle",
        cause: Cause::System,
    };
    assert_caught(pointer_width::BROKEN, &expected);
    assert_sound(pointer_width::FIXED);
}

#[test]
#[cfg_attr(target_env = "musl", ignore = "the `libm` crate is a port of this platform's sine")]
fn a_platforms_sine_is_caught_and_fixed_point_fixes_it() {
    let expected = Diagnosis {
        heading: "A platform's sine",
        tick: None,
        value: ("Buoy", "height"),
        system: "Bob",
        cause: Cause::System,
    };
    assert_caught(platform_sine::BROKEN, &expected);
    assert_sound(platform_sine::FIXED);
}
