use std::collections::BTreeSet;
use std::sync::Arc;

use retick::desync::{self, Cause, Evidence};
use retick::math::Rng;
use retick::{Identity, Setup, Simulation, Tick, TickInputs};
use retick_arena::{Arena, CharacterId, Config, Loadout, StageId};
use retick_check::Planted;

use super::folder::{SEATS, bots};

/// Both characters, on a stage where they have lives to spare.
fn brawl(stage: &str, seed: u64) -> Simulation<Arena> {
    let game = Arc::new(Arena::default());
    let stage: StageId = game.data().find(stage).unwrap();
    let setup = Setup::new(SEATS, seed, Config::default().with_stage(stage).with_stocks(9));
    let loadouts = (0..SEATS).map(|seat| Loadout::default().with_character(CharacterId(seat % 2)));
    Simulation::builder(game).build_with_loadouts(setup, loadouts).unwrap()
}

#[test]
fn a_planted_game_keeps_its_identity() {
    let planted = Arc::new(Planted::new(Arena::default(), Tick(5), 1));
    assert_eq!(Identity::of(&planted), Identity::of(&Arc::new(Arena::default())));
}

#[test]
fn every_seed_alters_just_the_field_it_names_and_again_after_a_rewind() {
    let mut rng = Rng::new(3);
    let mut honest = brawl("volcano", 9);
    let (mut systems, mut types) = (BTreeSet::new(), BTreeSet::new());
    for seed in 0..2000 {
        let (before, snapshot) = (honest.tick(), honest.snapshot());
        let inputs = bots(&honest, &mut rng);
        honest.step(&TickInputs::new(inputs.clone()));

        let game = Arc::new(Planted::new(Arena::default(), honest.tick(), seed));
        let mut planted = Simulation::builder(game.clone()).restore(&snapshot).unwrap();
        let inputs = TickInputs::new(inputs);
        planted.step(&inputs);
        let (crc, fault) = (planted.checksum(), game.fault().expect("a write was made"));
        assert_ne!(crc, honest.checksum(), "seed {seed}: {fault}");
        let mut differences = honest.world().diff(planted.world());
        // A tracked write also sets the marks of `Changed` queries.
        differences.retain(|difference| !difference.type_name.starts_with("ecs.Changed."));
        let [only] = &differences[..] else { panic!("seed {seed}: {fault}: {differences:?}") };
        assert_eq!(
            (only.entity, &only.type_name, &only.field, only.right.as_ref()),
            (fault.entity, &fault.type_name, &fault.field, Some(&fault.wrong)),
        );

        planted.rewind(before).unwrap();
        planted.step(&inputs);
        assert_eq!(planted.checksum(), crc, "seed {seed}: {fault}");
        // The client plays on in the wrong world until it is healed.
        for _ in 0..20 {
            planted.step(&TickInputs::new(bots(&planted, &mut rng)));
        }
        systems.insert(fault.system);
        types.insert(fault.type_name);
    }
    assert!(systems.len() >= 8 && types.len() >= 8, "{systems:?} {types:?}");
}

#[test]
fn the_ticks_before_the_fault_are_untouched_and_an_empty_world_still_gets_one() {
    for seed in 0..30 {
        let setup = || Setup::new(SEATS, seed, Default::default());
        let mut honest = Simulation::new(Arena::default(), setup()).unwrap();
        let mut planted =
            Simulation::new(Planted::new(Arena::default(), Tick(3), seed), setup()).unwrap();
        for tick in 1..=3 {
            honest.step(&TickInputs::new(Vec::new()));
            planted.step(&TickInputs::new(Vec::new()));
            assert_eq!(honest.checksum() == planted.checksum(), tick < 3, "seed {seed}");
        }
    }
}

#[test]
fn the_report_names_what_was_planted_in_many_systems() {
    let mut rng = Rng::new(5);
    let mut honest = brawl("glacier", 2);
    let mut systems = BTreeSet::new();
    for seed in 0..1000 {
        let (snapshot, inputs) = (honest.snapshot(), bots(&honest, &mut rng));
        honest.step(&TickInputs::new(inputs.clone()));
        let tick = honest.tick();
        let game = Arc::new(Planted::new(Arena::default(), tick, seed));
        let mut planted = Simulation::builder(game.clone()).restore(&snapshot).unwrap();
        planted.step(&TickInputs::new(inputs));
        let fault = game.fault().expect("a write was made");

        let report = desync::compare(
            Evidence::capture(&honest, tick, &honest.inputs()).unwrap(),
            Evidence::capture(&planted, tick, &planted.inputs()).unwrap(),
        );
        let context = format!("seed {seed}: {fault}\n{report}");
        let [only] = &report.findings[..] else { panic!("{context}") };
        assert_eq!(
            (report.tick, report.cause, report.system()),
            (tick, Cause::System, Some(fault.system)),
            "{context}"
        );
        assert_eq!(
            (only.entity, &only.component, &only.field, only.relay.as_ref(), only.client.as_ref()),
            (fault.entity, &fault.type_name, &fault.field, Some(&fault.right), Some(&fault.wrong)),
            "{context}"
        );
        systems.insert(fault.system);
    }
    assert!(systems.len() >= 8, "{systems:?}");
}
