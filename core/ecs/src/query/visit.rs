//! The loops that call a query's body.

use super::matching::{Match, Matches};
use super::parameter::Parameter;
use crate::storage::Slot;

/// Visits every match in order.
#[inline(always)]
pub(super) fn visit_all<P: Parameter>(
    mut table: P::Table<'_>,
    matches: &Matches,
    mut body: impl FnMut(P::Item<'_>),
) {
    let (mut blocks, mut sparse_slots) = (&matches.blocks[..], &matches.sparse_slots[..]);
    // Each kind of block has a loop of its own, so that neither takes the other's registers.
    while !blocks.is_empty() {
        while let [found @ Match { is_dense: true, .. }, rest @ ..] = blocks {
            visit_block::<P, true>(&mut table, found, 0..usize::from(found.len), &mut body);
            blocks = rest;
        }
        while let [found @ Match { is_dense: false, .. }, rest @ ..] = blocks {
            let (slots, later_slots) = sparse_slots.split_at(found.len.into());
            visit_block::<P, false>(
                &mut table,
                found,
                slots.iter().map(|slot| usize::from(*slot)),
                &mut body,
            );
            (blocks, sparse_slots) = (rest, later_slots);
        }
    }
}

#[inline(always)]
fn visit_block<P: Parameter, const DENSE: bool>(
    table: &mut P::Table<'_>,
    found: &Match,
    slots: impl Iterator<Item = usize>,
    body: &mut impl FnMut(P::Item<'_>),
) {
    let mut block = P::enter::<DENSE>(table, found.block.into(), found.len.into());
    for number in slots {
        let slot = Slot::of(number);
        body(P::visit::<DENSE>(&mut block, slot, number));
        P::after_visit(&mut block, slot);
    }
    let left = P::finish(block);
    P::leave::<DENSE>(table, found.block.into(), found.slots, left);
}
