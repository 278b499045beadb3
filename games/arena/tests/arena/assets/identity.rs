use std::sync::Arc;

use retick::prelude::*;
use retick::replay::{Recorder, RecorderOptions, Replay};
use retick::{Identity, Simulation, TickInputs};
use retick_arena::{Arena, Config};
use retick_arena_assets::FILES;

use super::{PIT, folder_with, load, with_value};

fn identity(game: Arena) -> Identity {
    Identity::of(&Arc::new(game)).unwrap()
}

fn with_gravity(gravity: &str) -> Arena {
    load("rules.toml", with_value("rules.toml", "gravity", gravity)).unwrap()
}

#[test]
fn line_endings_a_byte_order_mark_and_comments_change_nothing() {
    let from_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', " \t# é\r\n"));
    let files = Vec::from_iter(FILES.iter().map(|&(name, text)| (name, from_windows(text))));
    assert!(identity(Arena::load(folder_with(&files)).unwrap()) == identity(Arena::default()));
}

#[test]
fn the_order_of_tables_and_keys_and_the_spelling_of_values_change_nothing() {
    let one = "[a]\nname = 'A'\ndescription = ''\nfactors = { speed = 1.5, damage = 2 }\n\
        [b]\nname = 'B'\ndescription = ''\n";
    let other = "b = { description = \"\", name = \"\\u0042\", factors.meter = 1.0 }\n\
        [a.factors]\ndamage = 0x2\nspeed = +15e-1\n[a]\ndescription = ''\nname = 'A'";
    let [one, other] = [one, other].map(|text| identity(load("styles.toml", text).unwrap()));
    assert_eq!(one.difference(&other), None);
}

#[test]
fn every_number_in_a_file_reaches_the_identity() {
    let (usual, mut changed) = (Arena::default().tuning(), 0);
    // One file of each shape. The others would only take longer.
    for name in ["rules.toml", "items.toml", "styles.toml", "stages/glacier.toml"] {
        let lines = super::built_in(name).lines().map(|line| line.split('#').next().unwrap());
        let text = Vec::from_iter(lines).join("\n");
        let is_digit = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
        for at in (0..text.len()).filter(|&at| is_digit(at) && !is_digit(at + 1)) {
            let digit = if &text[at..=at] == "1" { "2" } else { "1" };
            if let Ok(game) = load(name, [&text[..at], digit, &text[at + 1..]].concat()) {
                assert!(game.tuning() != usual, "{name}, after {}", &text[..at]);
                changed += 1;
            }
        }
    }
    assert!(changed > 120, "{changed}");
}

#[test]
fn a_difference_is_named() {
    let difference = identity(with_gravity("17")).difference(&identity(with_gravity("17.5")));
    let expected = "the tuning data at `rules.motion.gravity` differs: 17 here, 17.5 there";
    assert_eq!(difference.unwrap().to_string(), expected);
    let [pit, hole] = [PIT.to_owned(), PIT.replace("Small", "Deep")]
        .map(|text| identity(load("stages/pit.toml", text).unwrap()));
    assert!(pit.difference(&hole).unwrap().part.contains("description"));
}

#[test]
fn a_decimal_becomes_the_nearest_fixed_point_number_without_passing_through_a_float() {
    const ONE: i64 = 1 << 32;
    for (text, bits) in [
        ("1.1", ONE + 429_496_730),
        ("1_0.25", 10 * ONE + ONE / 4),
        ("0.1e2", 10 * ONE),
        // Just over and under half a step. As floats, both would be exactly half.
        ("1.000000000116415321826934814453125001", ONE + 1),
        ("1.000000000116415321826934814453124999", ONE),
    ] {
        assert_eq!(with_gravity(text).data().rules.motion.gravity.to_bits(), bits, "{text}");
    }
}

fn replay_of(game: Arena) -> Replay {
    let mut simulation = Simulation::new(game, Setup::new(2, 7, Config::default())).unwrap();
    let mut recorder = Recorder::new(&simulation, RecorderOptions::default());
    let mut rng = Rng::new(1);
    for _ in 0..300 {
        let bots = Seat::all(2).map(|seat| Some(simulation.bot_input(seat, &mut rng)));
        let inputs = TickInputs::new(bots.collect());
        simulation.step(&inputs);
        recorder.record(&simulation, &inputs);
    }
    Replay::from_bytes(recorder.finish()).unwrap()
}

#[test]
fn a_replay_brings_its_own_assets_unless_no_file_could_hold_them() {
    let game = Arc::new(Arena::default());
    let verified = replay_of(with_gravity("17.5")).verify(&game, |_| {}).unwrap();
    assert_eq!((verified.ticks, verified.first_mismatch), (300, None));

    let mut data = game.data().clone();
    data.rules.motion.gravity = Fixed::ZERO;
    let error = replay_of(Arena::with_data(data)).verify(&game, |_| {}).unwrap_err();
    assert!(error.to_string().contains("rules.motion.gravity"), "{error}");
}
