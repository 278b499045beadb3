//! The loops that call a query's body.

use super::matching::Match;
use super::parameter::Parameter;
use crate::storage::Bits;

/// Visits every match in order, and returns how many entities that was.
#[inline(always)]
pub(super) fn visit_all<P: Parameter>(
    mut table: P::Table<'_>,
    mut matches: &[Match],
    mut body: impl FnMut(P::Item<'_>),
) -> usize {
    let mut visits = 0_usize;
    // Each kind of block has a loop of its own, so that neither takes the other's registers.
    while !matches.is_empty() {
        while let [next @ Match { dense_len: 1.., .. }, rest @ ..] = matches {
            visits = visits.wrapping_add(visit_dense::<P>(&mut table, next, &mut body));
            matches = rest;
        }
        while let [next @ Match { dense_len: 0, .. }, rest @ ..] = matches {
            visits = visits.wrapping_add(visit_sparse::<P>(&mut table, next, &mut body));
            matches = rest;
        }
    }
    visits
}

#[inline(always)]
fn visit_dense<P: Parameter>(
    table: &mut P::Table<'_>,
    found: &Match,
    body: &mut impl FnMut(P::Item<'_>),
) -> usize {
    let (number, len) = (usize::from(found.block), usize::from(found.dense_len));
    let (mut block, mut slots) = (P::enter::<true>(table, number, len), Bits(found.slots));
    for position in 0..len {
        let slot = slots.pop();
        body(P::visit::<true>(&mut block, slot, position));
        P::after_visit(&mut block, slot);
    }
    let left = P::finish(block);
    P::leave::<true>(table, number, found.slots, left);
    len
}

#[inline(always)]
fn visit_sparse<P: Parameter>(
    table: &mut P::Table<'_>,
    found: &Match,
    body: &mut impl FnMut(P::Item<'_>),
) -> usize {
    let (number, mut len) = (usize::from(found.block), 0_usize);
    let (mut block, mut slots) = (P::enter::<false>(table, number, 0), Bits(found.slots));
    loop {
        let slot = slots.pop();
        body(P::visit::<false>(&mut block, slot, 0));
        P::after_visit(&mut block, slot);
        len = len.wrapping_add(1);
        if slots.0 == 0 {
            break;
        }
    }
    let left = P::finish(block);
    P::leave::<false>(table, number, found.slots, left);
    len
}
