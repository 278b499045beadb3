//! Games that are right.

use retick_arena::{Arena, Config, StageId};
use retick_check::SimTest;
use retick_hunt::Hunt;

use super::game::{STREAMED_TALE, TALE, Tale};
use crate::bench::arena;

#[test]
fn every_fault_fires_and_every_seed_converges() {
    let summary = SimTest::new(STREAMED_TALE).seeds(0..32).run().unwrap();
    assert_eq!((summary.seeds, &summary.failures[..]), (32, &[][..]));
    assert!(summary.ticks >= 32 * 1200, "{summary}");
    assert!(summary.faults().chain(summary.effects()).all(|(_, count)| count > 0), "{summary}");
}

#[test]
fn slow_and_fast_tick_rates_converge() {
    SimTest::new(Tale { tick_rate: 10, ..STREAMED_TALE }).seeds(0..4).ticks(300).assert();
    SimTest::new(Tale { tick_rate: 240, ..STREAMED_TALE }).seeds(0..4).assert();
}

#[test]
fn a_game_without_rules_for_it_is_never_streamed() {
    let summary = SimTest::new(TALE).seeds(0..6).ticks(300).run().unwrap();
    assert_eq!(summary.failures, []);
    assert!(summary.effects().any(|effect| effect == ("checked_views", 0)), "{summary}");
}

#[test]
fn the_arena_converges() {
    for (stage, _) in Arena::default().data().all::<StageId>() {
        let (config, first) = (Config::default().with_stage(stage), 2 * u64::from(stage.0));
        SimTest::new(arena()).config(config).seeds(first..first + 2).assert();
    }
}

#[test]
fn the_hunt_converges() {
    let config = retick_hunt::Config::default().with_scenery(300).with_metres(100);
    let summary = SimTest::new(Hunt).config(config).seeds(0..5).ticks(400).run().unwrap();
    assert_eq!(summary.failures, []);
    let groups_were_cut = |(name, count)| name == "groups_in_cut_updates" && count > 0;
    assert!(summary.effects().any(groups_were_cut), "{summary}");
}

#[test]
fn a_seed_gives_the_same_match_on_any_number_of_threads() {
    let figures = |seeds, threads| {
        let summary =
            SimTest::new(STREAMED_TALE).seeds(seeds).ticks(300).threads(threads).run().unwrap();
        (summary.simulated, summary.faults().chain(summary.effects()).collect::<Vec<_>>())
    };
    assert_eq!(figures(0..4, 1), figures(0..4, 3));
    assert_ne!(figures(0..4, 1), figures(4..8, 1));
}
