//! Faults that no seed draws, since they never stop.

use std::sync::Arc;

use retick::prelude::*;

use super::SimFailureKind as Kind;
use super::scenario::Scenario;
use super::trial::{self, Verdict};

#[derive(State, Clone, Debug, Default, PartialEq)]
struct Key(u8);

impl Input for Key {
    fn neutral() -> Self {
        Self::default()
    }

    fn repeat(previous: &Self) -> Self {
        previous.clone()
    }
}

/// Inputs are state, so even this game's CRC depends on them.
struct Blank;

impl Game for Blank {
    const NAME: &'static str = "blank";
    type Input = Key;
    type Config = ();
    type Loadout = ();
    type Event = ();
    type Outcome = Seat;

    fn register(&self, _: &mut World) {}

    fn setup(&self, _: &mut World, _: &Setup<()>) {}

    fn outcome(&self, _: &World) -> Option<Seat> {
        None
    }
}

/// A scenario that passes as it was drawn, after `edit`.
fn verdict_with(edit: impl FnOnce(&mut Scenario)) -> Verdict {
    let mut scenario = Scenario::draw(&Blank, &(), 1, 300);
    assert_eq!(trial::play(Arc::new(Blank), &scenario).verdict, Ok(()));
    edit(&mut scenario);
    trial::play(Arc::new(Blank), &scenario).verdict
}

#[test]
fn a_client_that_never_comes_back_fails_the_seed() {
    let (kind, detail) = verdict_with(|scenario| {
        let machine = &mut scenario.machines[0];
        machine.calm_link = machine.calm_link.loss_percent(100.0);
    })
    .unwrap_err();
    assert_eq!(kind, Kind::NoConvergence, "{detail}");
    assert!(detail.contains("player-0 is not playing"), "{detail}");
}

#[test]
fn a_client_that_stays_connected_but_never_catches_up_fails_the_seed() {
    let (kind, detail) = verdict_with(|scenario| {
        let machine = &mut scenario.machines[0];
        machine.calm_link = machine.calm_link.rtt_ms(3000);
    })
    .unwrap_err();
    assert_eq!(kind, Kind::NoConvergence, "{detail}");
    assert!(detail.contains("player-0 has checked tick"), "{detail}");
}

#[test]
fn a_match_that_never_starts_is_a_hang() {
    let (kind, detail) = verdict_with(|scenario| {
        let machine = &mut scenario.machines[0];
        machine.options = machine.options.clone().spectate(true);
    })
    .unwrap_err();
    assert_eq!(kind, Kind::Hang, "{detail}");
    assert!(detail.contains("closed 0 of 300 ticks"), "{detail}");
}
