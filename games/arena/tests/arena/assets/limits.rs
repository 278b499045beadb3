//! The limits, through the tuning data of replays, which is checked as files are.

use std::collections::BTreeMap;
use std::ops::Range;

use retick::prelude::*;
use retick::{Simulation, TickInputs, Tuning};
use retick_arena::{Arena, Button, Config, Controls, Data, MoveId, StageId};

const MANUAL: &str = include_str!("../../../../../docs/assets.md");
/// Every end of a range, in order.
const ENDS: &str = "-100 0 0.05 0.1 0.25 1 2 4 5 8 10 32 60 100 180 200 600 1000 10000 10800 18000";

fn retuned(data: &Data) -> Option<Arena> {
    Arena::default().retuned(&Tuning::of(data))
}

/// Where each key's numbers lie in the data's bytes, over all entries.
fn numbers_by_key() -> BTreeMap<String, Vec<Range<usize>>> {
    let mut keys = BTreeMap::<_, Vec<_>>::new();
    for field in Arena::default().tuning().fields().into_iter().filter(|field| field.is_number) {
        let key = field.path.replace(|character: char| character.is_ascii_digit(), "");
        keys.entry(key).or_default().push(field.bytes);
    }
    keys
}

/// `None` if the places hold whole numbers that cannot be `value`.
fn with_numbers(data: &Data, places: &[Range<usize>], value: Fixed) -> Option<Data> {
    let mut bytes = data.to_bytes();
    for place in places {
        let encoded = match place.len() {
            1 => u8::try_from(value.to_int()).ok()?.to_bytes(),
            2 => u16::try_from(value.to_int()).ok()?.to_bytes(),
            _ => value.to_bytes(),
        };
        bytes[place.clone()].copy_from_slice(&encoded);
    }
    Some(Data::from_bytes(&bytes).unwrap())
}

#[test]
fn every_number_has_a_limit_at_both_ends() {
    let (game, keys) = (Arena::default(), numbers_by_key());
    assert!(retuned(game.data()).is_some() && keys.len() > 100);
    for (key, places) in keys {
        let most = Fixed::from_int(if places[0].len() == 1 { 255 } else { 65_535 });
        for value in [most, -most] {
            let data = with_numbers(game.data(), &places[places.len() - 1..], value);
            assert!(data.is_none_or(|data| retuned(&data).is_none()), "{key} can be {value}");
        }
    }
}

#[test]
fn lists_and_references_are_checked_too() {
    let edits: [fn(&mut Data); 7] = [
        |data| data.stages.clear(),
        |data| data.items.clear(),
        |data| data.styles.reverse(),
        |data| data.equipment[1] = data.equipment[0].clone(),
        |data| data.characters[1].special = MoveId(data.moves.len() as u8),
        |data| data.stages[0].spawn_points.clear(),
        |data| data.stages[0].hazards = vec![data.stages[0].hazards[0].clone(); 17],
    ];
    for (number, edit) in edits.into_iter().enumerate() {
        let mut data = Arena::default().data().clone();
        edit(&mut data);
        assert!(retuned(&data).is_none(), "edit {number}");
    }
    assert!(Arena::default().retuned(&Tuning::of(&7_u32)).is_none());
}

/// The game with each key at its least, at its most, or as it was.
fn extreme(rng: &mut Rng) -> Arena {
    let mut game = Arena::default();
    for places in numbers_by_key().values() {
        let mut ends = Vec::from_iter(ENDS.split(' ').map(|end| end.parse::<Fixed>().unwrap()));
        match rng.below(3) {
            0 => ends.clear(),
            1 => ends.reverse(),
            _ => {}
        }
        let with = |end| retuned(&with_numbers(game.data(), places, end)?);
        game = ends.into_iter().find_map(with).unwrap_or(game);
    }
    game
}

#[test]
fn a_match_ends_with_numbers_at_their_limits() {
    const SECONDS: u16 = 10;
    const LONGEST_PAUSES_TICKS: u64 = 2 * 600;
    for seed in 0..9 {
        let mut rng = Rng::new(seed);
        let config = Config::default().with_stage(StageId(seed as u8 % 3)).with_seconds(SECONDS);
        let setup = Setup::new(8, seed, config.with_stocks(9));
        let mut simulation = Simulation::new(extreme(&mut rng), setup).unwrap();
        while simulation.outcome().is_none() {
            let limit = u64::from(SECONDS) * 60 + LONGEST_PAUSES_TICKS;
            assert!(simulation.tick().0 <= limit, "seed {seed}");
            let inputs = Seat::all(8).map(|seat| match seat.index() % 2 {
                0 => Some(simulation.bot_input(seat, &mut rng)),
                _ => Some(mashing(&mut rng)),
            });
            let inputs = TickInputs::new(inputs.collect());
            simulation.step(&inputs);
        }
    }
}

fn mashing(rng: &mut Rng) -> Controls {
    let button = Button::ALL[rng.below(Button::ALL.len() as u32) as usize];
    Controls::towards(Vec2::from_angle(rng.angle())).with(button)
}

#[test]
fn the_manual_has_every_key() {
    for field in Arena::default().tuning().fields() {
        let steps = field.path.split(['.', '[']).skip(1);
        let is_key = |step: &&str| {
            step.len() > 1 && step.chars().all(|it| it.is_ascii_lowercase() || it == '_')
        };
        for key in steps.filter(is_key).filter(|&key| key != "id") {
            let is_there = ['`', '.'].iter().any(|end| MANUAL.contains(&format!("{key}{end}")));
            assert!(is_there, "docs/assets.md lacks `{key}`, of {}", field.path);
        }
    }
}
