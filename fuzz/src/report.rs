//! Desync reports: reading, printing and reproducing them.

use std::sync::Arc;

use retick::Game;
use retick::desync::{Evidence, Report, compare};
use retick_arena::Arena;
use retick_portable::Sweep;

use crate::inquiry::{CASES, Case};
use crate::{after, arena, seal, show};

pub fn seeds() -> Vec<Vec<u8>> {
    let of_case = |case: &Case| compare(case.relay.evidence(), case.client.evidence());
    let mut reports: Vec<_> = CASES.with(|cases| cases[..2].iter().map(of_case).collect());
    let mut played = after(200, arena());
    let (inputs, simulation) = (played.step(), played.simulation());
    let evidence = || Evidence::capture(simulation, simulation.tick(), &inputs).expect("retained");
    reports.push(compare(evidence(), evidence()));
    assert!(reports.iter().all(|report| run(&report.to_bytes())), "sealing is out of date");
    reports.push(reports[0].without_state());
    reports.iter().map(Report::to_bytes).collect()
}

/// Says whether its tick ran.
pub fn run(bytes: &[u8]) -> bool {
    let mut bytes = bytes.to_vec();
    seal::nested(&mut bytes);
    seal::trailer(&mut bytes);
    let Ok(report) = Report::from_bytes(&bytes).map_err(show) else { return false };
    show(&report);
    assert_eq!(Report::from_bytes(&report.to_bytes()).as_ref(), Ok(&report));
    let reproduction = match report.game.as_str() {
        Arena::NAME => report.reproduce(&Arc::new(Arena::default())),
        _ => report.reproduce(&Arc::new(Sweep::default())),
    };
    reproduction.map(show).map_err(show).is_ok()
}
