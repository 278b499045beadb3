use retick::desync::Cause;
use retick::prelude::*;
use retick_arena::{Arena, Config, Rule, StageId};
use retick_check::{SyncError, SyncMismatch, SyncMismatchKind, SyncMode, SyncTest};

use super::broken::{BAD_TICK, Toy};

const MODES: [SyncMode; 3] = [SyncMode::Rollback, SyncMode::WrongGuess, SyncMode::Reload];

#[track_caller]
fn mismatch(test: SyncTest<Toy>) -> SyncMismatch {
    match test.run() {
        Err(SyncError::Mismatch(mismatch)) => mismatch,
        other => panic!("the fault was not caught: {other:?}"),
    }
}

#[track_caller]
fn caught(test: SyncTest<Toy>, kind: SyncMismatchKind, field: &str) -> SyncMismatch {
    let mismatch = mismatch(test);
    let report = &mismatch.report;
    assert_eq!(
        (mismatch.tick, report.tick, mismatch.kind),
        (BAD_TICK, BAD_TICK, kind),
        "{mismatch}"
    );
    let fields = mismatch.differences.iter().map(|at| format!("{}.{}", at.type_name, at.field));
    assert_eq!(fields.collect::<Vec<_>>(), [field]);
    assert_eq!(report.findings[0].component, "Purse", "{mismatch}");
    mismatch
}

#[track_caller]
fn assert_only_seen_by(mode: SyncMode, toy: Toy, kind: SyncMismatchKind) {
    let others = MODES.into_iter().filter(|other| *other != mode);
    SyncTest::new(toy).modes(others).assert();
    for test in [SyncTest::new(toy).modes([mode]), SyncTest::new(toy)] {
        let mismatch = caught(test, kind, "Purse.coins");
        assert_eq!(mismatch.report.system(), Some("Earn"), "{mismatch}");
    }
}

#[test]
fn a_sound_game_passes_at_any_depth_and_length() {
    for depth in [0, 1, 8, 255] {
        for ticks in [1, 8, 300] {
            SyncTest::new(Toy::Honest).ticks(ticks).depth(depth).assert();
        }
    }
}

#[test]
fn the_arena_stays_in_sync_across_rounds() {
    let config = Config::default().with_stocks(1);
    let summary = SyncTest::new(Arena::default()).config(config).ticks(4000).run().unwrap();
    assert!(summary.rounds > 1, "{summary:?}");
}

#[test]
fn a_crowd_stays_in_sync_on_every_stage() {
    for (stage, _) in Arena::default().data().all::<StageId>() {
        let config = Config::default().with_stage(stage).with_rule(Rule::Timed);
        SyncTest::new(Arena::default()).config(config).players(8).depth(3).ticks(1000).assert();
    }
}

#[test]
fn only_a_rollback_exposes_a_memory_of_what_has_run() {
    assert_only_seen_by(SyncMode::Rollback, Toy::RemembersWhatItPaid, SyncMismatchKind::Rollback);
}

#[test]
fn only_a_wrong_guess_exposes_a_cache_by_tick() {
    assert_only_seen_by(SyncMode::WrongGuess, Toy::CachesByTick, SyncMismatchKind::WrongGuess);
}

#[test]
fn only_a_reload_exposes_a_field_that_is_not_saved() {
    assert_only_seen_by(SyncMode::Reload, Toy::PaysAnUnsavedBonus, SyncMismatchKind::Reload);
}

#[test]
fn the_last_tick_is_guessed_at_too() {
    let test = SyncTest::new(Toy::CachesByTick).ticks(BAD_TICK.0);
    caught(test, SyncMismatchKind::WrongGuess, "Purse.coins");
}

#[test]
fn a_counter_in_a_static_is_caught_at_its_first_tick_with_its_system() {
    let report =
        caught(SyncTest::new(Toy::CountsInAStatic), SyncMismatchKind::FirstRun, "Purse.coins")
            .report;
    assert_eq!((report.cause, report.system()), (Cause::Unsteady, Some("Earn")));
}

#[test]
fn guesses_do_not_hide_a_static_that_remembers_the_future() {
    caught(SyncTest::new(Toy::RemembersTheFuture), SyncMismatchKind::Rollback, "Purse.coins");
}

#[test]
fn an_unsteady_set_up_is_blamed_on_the_set_up() {
    let SyncMismatch { tick, report, .. } = mismatch(SyncTest::new(Toy::SetsUpFromAStatic));
    assert_eq!((tick, report.cause, &*report.findings[0].field), (Tick(1), Cause::Setup, "coins"));
}

#[test]
fn a_write_that_bypasses_tracking_is_caught_with_its_system() {
    let test = SyncTest::new(Toy::WritesThroughAView);
    let report = caught(test, SyncMismatchKind::Untracked, "Purse.meter").report;
    assert_eq!((report.cause, report.system()), (Cause::Untracked, Some("Earn")));
}

#[test]
fn a_snapshot_that_does_not_load_is_named_by_its_tick() {
    let result = SyncTest::new(Toy::SavesWhatCannotBeLoaded).run();
    assert!(matches!(result, Err(SyncError::Snapshot { tick: BAD_TICK, .. })), "{result:?}");
}

#[test]
#[should_panic(expected = "Purse.meter: was 0, is 1")]
fn the_one_line_form_panics_with_the_field() {
    SyncTest::new(Toy::WritesThroughAView).assert();
}

/// Its bot says one byte more in every tick.
struct Chatter;

#[derive(State, Clone, Debug, PartialEq)]
struct Words(Vec<u8>);

impl Input for Words {
    fn neutral() -> Self {
        Self(Vec::new())
    }

    fn repeat(_: &Self) -> Self {
        Self::neutral()
    }
}

impl Game for Chatter {
    const NAME: &'static str = "chatter";
    type Input = Words;
    type Config = ();
    type Loadout = ();
    type Event = ();
    type Outcome = u8;

    fn register(&self, _: &mut World) {}

    fn setup(&self, _: &mut World, _: &Setup<()>) {}

    fn bot(&self, world: &World, _: Seat, _: &mut Rng) -> Words {
        Words(vec![1; world.tick().0 as usize])
    }
}

#[test]
fn a_bot_whose_input_is_too_long_to_send_fails() {
    SyncTest::new(Chatter).ticks(253).assert();
    assert_eq!(
        SyncTest::new(Chatter).run().unwrap_err().to_string(),
        "the bot's input for tick 254 cannot be sent: it has 257 bytes, and Input::MAX_BYTES is 256"
    );
}
