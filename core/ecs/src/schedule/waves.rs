//! Cuts the sequential order into wavefronts that give the same result.
//!
//! The systems of a wavefront run together. Then their queued edits apply, in sequential order.

use super::order::Turn;
use crate::query::Access;

/// A system's place in both orders.
pub(super) struct Step {
    pub(super) system: usize,
    pub(super) wave: usize,
    pub(super) access: Access,
    /// Whether it is given the whole world.
    pub(super) alone: bool,
}

fn meet<T: PartialEq>(one: &[T], other: &[T]) -> bool {
    one.iter().any(|item| other.contains(item))
}

/// How many wavefronts `later` must come after `earlier`, or `None` if their order cannot matter.
fn gap(earlier: &Step, later: &Step) -> Option<usize> {
    let (first, second) = (&earlier.access, &later.access);
    let seen_by_second =
        |changed: &[_]| meet(changed, &second.reads) || meet(changed, &second.writes);
    if earlier.alone
        || later.alone
        || first.edits_anything
        || seen_by_second(&first.writes)
        || seen_by_second(&first.edits)
        || meet(&first.reads, &second.writes)
    {
        return Some(1);
    }
    // Edits and events apply after the wavefront, so they only need not to be in an earlier one.
    let edited = [&first.reads, &first.writes, &first.edits]
        .into_iter()
        .any(|used| meet(used, &second.edits));
    (edited || second.edits_anything || meet(&first.events, &second.events)).then_some(0)
}

/// `describe` gives a system's access, and whether it runs alone.
pub(super) fn cut(turns: Vec<Turn>, describe: impl Fn(usize) -> (Access, bool)) -> Vec<Step> {
    let mut steps: Vec<Step> = Vec::new();
    for Turn { system, follows } in turns {
        let (access, alone) = describe(system);
        let mut step = Step { system, wave: 0, access, alone };
        for earlier in &steps {
            let gap = if follows.contains(&earlier.system) { Some(1) } else { gap(earlier, &step) };
            step.wave = step.wave.max(gap.map_or(0, |gap| earlier.wave + gap));
        }
        steps.push(step);
    }
    steps
}
