//! Games that are wrong on purpose.

use retick::SetupError;
use retick_check::{SimFailure, SimFailureKind, SimTest};

use super::flock::Rules;
use super::game::{Flaw, TALE, Tale};

#[test]
fn state_outside_the_world_fails_as_a_desync_and_the_run_stops_early() {
    let test = SimTest::new(TALE).config(Flaw::CountsInAStatic).seeds(0..1000).threads(1);
    let summary = test.run().unwrap();
    assert_eq!((summary.seeds, summary.failures.len()), (10, 10));
    for failure in &summary.failures {
        assert_eq!(failure.kind, SimFailureKind::Desync, "{failure}");
        assert!(["Story.digest", "Tell"].iter().all(|it| failure.detail.contains(it)), "{failure}");
    }
}

#[test]
fn a_panic_that_needs_a_fault_is_caught_and_its_seed_replays_it() {
    let test = || SimTest::new(TALE).config(Flaw::PanicsWhenASeatEmpties).ticks(400);
    let summary = test().seeds(0..10).run().unwrap();
    assert!((1..10).contains(&summary.failures.len()), "only some seeds empty a seat: {summary}");
    let last = summary.failures.last().unwrap();
    assert_eq!(last.kind, SimFailureKind::Panic);
    assert!(last.detail.contains("who left?"), "{last}");
    let again = test().seeds(last.seed..last.seed + 1).run().unwrap();
    assert_eq!(again.failures, std::slice::from_ref(last));
}

fn failures_with(rules: Rules) -> Vec<SimFailure> {
    let test = SimTest::new(Tale { rules: Some(rules), ..TALE }).seeds(0..8).ticks(200);
    let summary = test.run().unwrap();
    assert!((1..8).contains(&summary.failures.len()), "only some seeds stream: {summary}");
    summary.failures
}

#[test]
fn a_view_that_is_not_the_filtered_world_fails_although_its_crc_is_right() {
    for failure in failures_with(Rules::MisplacesTheWell) {
        assert_eq!(failure.kind, SimFailureKind::View, "{failure}");
    }
}

#[test]
fn a_group_that_arrives_in_part_fails() {
    for failure in failures_with(Rules::OrphansLambs) {
        assert_eq!(failure.kind, SimFailureKind::TornGroup, "{failure}");
    }
}

#[test]
#[should_panic = "replay it with .seeds(7..8).ticks(1200)"]
fn assert_names_the_seed() {
    SimTest::new(TALE).config(Flaw::CountsInAStatic).seeds(7..9).assert();
}

#[test]
fn a_game_that_cannot_be_set_up_is_an_error() {
    assert_eq!(
        SimTest::new(Tale { tick_rate: 0, ..TALE }).run().unwrap_err(),
        SetupError::TickRate(0)
    );
}
