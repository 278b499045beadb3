//! What rewinding asks of the rules.

use retick::prelude::*;
use retick_arena::*;

use crate::bout::*;

use retick::ecs::Touched;
use retick::{Simulation, TickInputs};

const SEATS: u8 = 4;

struct Played {
    inputs: TickInputs<Arena>,
    crc: u32,
    events: Vec<Event>,
}

fn start() -> Simulation<Arena> {
    let arena = Arena::default();
    let config = Config::default().with_stage(arena.data().find("volcano").unwrap());
    let both = (0..SEATS).map(|seat| Loadout::default().with_character(CharacterId(seat % 2)));
    let setup = Setup::new(SEATS, 3, config.with_seconds(40));
    Simulation::builder(arena.into()).build_with_loadouts(setup, both).unwrap()
}

fn bots(simulation: &Simulation<Arena>, rng: &mut Rng) -> TickInputs<Arena> {
    TickInputs::new(Seat::all(SEATS).map(|seat| Some(simulation.bot_input(seat, rng))).collect())
}

/// Each tick of a round, from tick 1 to its outcome.
fn brawl() -> Vec<Played> {
    let (mut simulation, mut rng, mut ticks) = (start(), Rng::new(1), Vec::new());
    while simulation.outcome().is_none() {
        let inputs = bots(&simulation, &mut rng);
        simulation.step(&inputs);
        let events = simulation.events(simulation.tick()).to_vec();
        ticks.push(Played { inputs, crc: simulation.checksum(), events });
    }
    ticks
}

#[test]
fn rewinding_from_wrong_guesses_equals_a_straight_run() {
    let (mut simulation, mut rng) = (start(), Rng::new(99));
    for played in brawl() {
        let before = simulation.tick();
        for _ in 0..rng.below(9) {
            let mut guess = bots(&simulation, &mut rng);
            guess.seats_mut()[rng.below(SEATS.into()) as usize].take_if(|_| rng.below(4) == 0);
            simulation.step(&guess);
        }
        simulation.rewind(before).unwrap();
        simulation.step(&played.inputs);
        assert_eq!(simulation.checksum(), played.crc, "after tick {before}");
        assert_eq!(simulation.events(simulation.tick()), played.events);
    }
}

#[test]
fn a_snapshot_from_any_tick_has_the_same_future() {
    let (ticks, mut unbroken, mut loaded) = (brawl(), start(), start());
    for (at, next) in ticks.iter().enumerate() {
        if at % 11 == 0 {
            loaded.load_snapshot(&unbroken.snapshot()).unwrap();
        }
        loaded.step(&next.inputs);
        unbroken.step(&next.inputs);
        assert_eq!(loaded.checksum(), next.crc, "tick {}", loaded.tick());
    }
}

#[test]
fn everything_has_a_spawn_key_of_its_own() {
    let mut simulation = start();
    for played in brawl() {
        simulation.step(&played.inputs);
        let world = simulation.world();
        let keys: Vec<_> = world.storage::<SpawnKey>().iter().map(|(_, key)| key).collect();
        let things = world.storage::<Fighter>().len()
            + world.storage::<Projectile>().len()
            + world.storage::<Surface>().len()
            + world.storage::<Item>().len()
            + world.storage::<Hazard>().len();
        assert_eq!(keys.len(), things);
        assert!(keys.iter().enumerate().all(|(at, key)| !keys[..at].contains(key)));
    }
}

#[test]
fn stingers_keep_their_keys_when_a_correction_takes_their_entities() {
    let mut bout = Plan::apart("bee", "bee", 90.0).start();
    let start = bout.now();
    let [guessed, corrected] = [idle(), down(Button::Special)].map(|remote| {
        bout.simulation.rewind(start).unwrap();
        bout.play(1, &[remote, down(Button::Special)]);
        until!(bout, [], Event::Fired { seat: B, .. });
        let world = bout.simulation.world();
        let own = world.storage::<Projectile>().iter().filter(|(_, it)| it.owner == B);
        own.map(|(it, _)| (it, *world.get::<SpawnKey>(it).unwrap())).unzip::<_, _, Vec<_>, Vec<_>>()
    });
    assert_ne!(guessed.0, corrected.0);
    assert_eq!(guessed.1, corrected.1);
}

#[test]
fn a_hit_keeps_its_key_when_a_correction_moves_it() {
    let mut bout = Plan::duel("bee", "bee").start();
    let start = bout.now();
    let [guessed, corrected] = [idle(), run(0, 1)].map(|remote| {
        bout.simulation.rewind(start).unwrap();
        bout.tap(A, Button::Light);
        until!(bout, [idle(), remote], Event::Hit { .. });
        *bout.events.last().unwrap()
    });
    let key = |event| bout.simulation.game().event_key(&event).unwrap();
    assert_ne!(guessed, corrected);
    assert_eq!(key(guessed), key(corrected));
}

#[test]
fn a_tick_in_which_nothing_happens_writes_to_no_entity() {
    let plan = Plan::on("glacier").fighter("bee", at(-4.0, 0.0)).fighter("penguin", at(4.0, 0.0));
    let mut bout = plan
        .item("apple", Vec3::ZERO)
        .tune(|plan| {
            plan.data.rules.items.interval_ticks = 1000;
            plan.stage().hazards.iter_mut().for_each(|it| it.first_ticks = 2000);
        })
        .start();
    bout.play(1, &[run(0, 1).with(Button::Dash), down(Button::Jump)]);
    bout.wait(200);
    let mut touched = Touched::default();
    bout.simulation.drain_touched(&mut touched);
    assert!(touched.indices().count() > 0);
    touched.clear();
    bout.wait(200);
    bout.simulation.drain_touched(&mut touched);
    assert_eq!(touched.indices().count(), 0);
}
