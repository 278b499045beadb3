use retick::Game;
use retick_arena::Arena;
use retick_check::{Mismatch, MismatchKind, SyncError, SyncTest};

use crate::broken::{
    BAD_TICK, CountsInAStatic, Honest, RemembersTheFuture, WritesThroughAView, toy,
};

#[track_caller]
fn caught(game: impl Game, kind: MismatchKind, field: &str) -> Mismatch {
    let Err(SyncError::Mismatch(mismatch)) = SyncTest::new(game).run() else {
        panic!("the fault was not caught");
    };
    assert_eq!((mismatch.tick, mismatch.kind), (BAD_TICK, kind), "{mismatch}");
    let fields = mismatch.differences.iter().map(|at| format!("{}.{}", at.type_name, at.field));
    assert_eq!(fields.collect::<Vec<_>>(), [field]);
    assert_ne!(mismatch.expected, mismatch.found);
    mismatch
}

#[test]
fn a_sound_game_passes_at_any_depth() {
    for depth in [0, 1, 8, 255] {
        SyncTest::new(toy::<Honest>()).ticks(300).depth(depth).assert();
    }
}

#[test]
fn the_arena_stays_in_sync_across_rounds() {
    let mut config = <Arena as Game>::Config::default();
    config.stocks = 1;
    let summary = SyncTest::new(Arena::default()).config(config).ticks(4000).run().unwrap();
    assert!(summary.rounds > 1, "{summary:?}");
}

#[test]
fn a_counter_in_a_static_is_caught_at_its_first_tick() {
    caught(toy::<CountsInAStatic>(), MismatchKind::FirstRun, "Purse.coins");
}

#[test]
fn state_that_only_a_rollback_exposes_is_caught() {
    let text =
        caught(toy::<RemembersTheFuture>(), MismatchKind::Rollback, "Purse.coins").to_string();
    assert!(text.contains("tick 40") && text.contains("Purse.coins: 0 vs 1"), "{text}");
}

#[test]
fn a_write_that_bypasses_tracking_is_caught() {
    caught(toy::<WritesThroughAView>(), MismatchKind::Untracked, "Meter.reading");
}

#[test]
#[should_panic(expected = "Meter.reading: 0 vs 1")]
fn the_one_line_form_panics_with_the_field() {
    SyncTest::new(toy::<WritesThroughAView>()).assert();
}
