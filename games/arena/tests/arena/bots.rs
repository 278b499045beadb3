//! Whole brawls between bots.

use retick::prelude::*;
use retick::{Simulation, TickInputs};
use retick_arena::{Arena, Config, Event, Outcome};

const MAX_ROUND_TICKS: usize = 60 * 60 * 4;

fn start(seats: u8, seed: u64) -> Simulation<Arena> {
    Simulation::new(Arena::default(), Setup::new(seats, seed, Config::default())).unwrap()
}

fn bots(simulation: &Simulation<Arena>, rng: &mut Rng) -> TickInputs<Arena> {
    let each = Seat::all(simulation.seats()).map(|seat| Some(simulation.bot_input(seat, rng)));
    TickInputs::new(each.collect())
}

struct Played {
    inputs: TickInputs<Arena>,
    crc: u32,
    events: Vec<Event>,
}

/// Each tick of a round, from tick 1 to its outcome.
fn brawl(seats: u8, seed: u64) -> (Vec<Played>, Outcome) {
    let (mut simulation, mut rng, mut ticks) = (start(seats, seed), Rng::new(seed), Vec::new());
    while ticks.len() < MAX_ROUND_TICKS {
        let inputs = bots(&simulation, &mut rng);
        simulation.step(&inputs);
        let events = simulation.events(simulation.tick()).to_vec();
        ticks.push(Played { inputs, crc: simulation.checksum(), events });
        if let Some(outcome) = simulation.outcome() {
            return (ticks, outcome);
        }
    }
    panic!("{seats} bots with seed {seed} never finished");
}

fn count(ticks: &[Played], wanted: fn(&Event) -> bool) -> usize {
    ticks.iter().flat_map(|tick| &tick.events).filter(|event| wanted(event)).count()
}

#[test]
fn bots_fight_to_a_winner_at_every_table_size() {
    for seats in 2..=8 {
        let (mut all, mut winners) = (Vec::new(), Vec::new());
        for seed in 0..8 {
            let (ticks, outcome) = brawl(seats, seed);
            let hits = count(&ticks, |event| matches!(event, Event::Hit { .. }));
            assert!(hits >= 8 * usize::from(seats - 1), "{seats} seats, seed {seed}: {hits} hits");
            if let Outcome::Winner(seat) = outcome {
                winners.push(seat);
            }
            all.extend(ticks);
        }
        assert!(
            winners.len() >= 6 && winners.iter().any(|seat| *seat != winners[0]),
            "{winners:?}"
        );
        assert!(count(&all, |event| matches!(event, Event::RingOut(_))) > 0);
        assert!(count(&all, |event| matches!(event, Event::KnockedOut(_))) > 0);
        assert!(count(&all, |event| matches!(event, Event::Healed(_))) > 0);
        assert!(count(&all, |event| matches!(event, Event::Jumped(_))) > 0);
    }
}

#[test]
fn rewinding_from_wrong_guesses_equals_a_straight_run() {
    let (mut simulation, mut rng) = (start(4, 3), Rng::new(99));
    for played in brawl(4, 3).0 {
        let before = simulation.tick();
        for _ in 0..rng.below(9) {
            let mut guess = bots(&simulation, &mut rng);
            guess.seats_mut()[rng.below(4) as usize].take_if(|_| rng.below(4) == 0);
            simulation.step(&guess);
        }
        simulation.rewind(before).unwrap();
        simulation.step(&played.inputs);
        assert_eq!(simulation.checksum(), played.crc, "after tick {before}");
        assert_eq!(simulation.events(simulation.tick()), played.events);
    }
}

/// Stocks are lost through a `Changed` filter, whose marks must travel in the snapshot.
#[test]
fn a_snapshot_from_any_tick_of_a_brawl_has_the_same_future() {
    let (ticks, _) = brawl(3, 5);
    assert!(count(&ticks, |event| matches!(event, Event::KnockedOut(_) | Event::RingOut(_))) >= 6);
    let mut unbroken = start(3, 5);
    for (at, next) in ticks.iter().enumerate() {
        let fresh = Simulation::builder(unbroken.game().clone());
        let mut loaded = fresh.restore(&unbroken.snapshot()).unwrap();
        for played in ticks[at..].iter().take(300) {
            loaded.step(&played.inputs);
            assert_eq!(loaded.checksum(), played.crc, "tick {}, loaded at {at}", loaded.tick());
        }
        unbroken.step(&next.inputs);
    }
}
