//! The loop: masks are intersected level by level, and each block that is left is visited.

use smallvec::SmallVec;

use super::lender::Lender;
use super::parameter::Parameter;
use crate::storage::{BLOCK_SLOTS, Bits, IndexSet, Slot};

type Words<'q> = SmallVec<[&'q [u128]; 4]>;

#[inline(always)]
fn word(words: &[u128], block: usize) -> u128 {
    words.get(block).copied().unwrap_or(0)
}

/// Runs a query, and returns how many entities it visited.
#[inline(always)]
pub(super) fn run<P: Parameter>(
    mut lender: Lender<'_>,
    mut body: impl FnMut(P::Item<'_>),
) -> usize {
    let (plan, queue) = (lender.plan, lender.queue);
    let mut table = P::lend(&mut lender);
    if !plan.per_entity {
        return visit_block::<P, false>(&mut table, 0, Slot::of(0).bit, &mut body);
    }
    let (mut needed, mut required, mut excluded) =
        (SmallVec::<[&IndexSet; 8]>::new(), Words::new(), Words::new());
    plan.required.iter().chain(&plan.viewed).for_each(|id| needed.push(lender.held(*id)));
    needed[..plan.required.len()].iter().for_each(|set| required.push(set.words()));
    plan.excluded.iter().for_each(|id| excluded.push(lender.held(*id).words()));
    let (required, excluded, removed) = (&required[..], &excluded[..], &plan.removed[..]);

    let mut visits = 0;
    for middle in Bits(needed.iter().fold(u128::MAX, |mask, set| mask & set.root())) {
        for inner in
            Bits(needed.iter().fold(u128::MAX, |mask, set| mask & set.middle(middle.number)))
        {
            let block = middle.number * BLOCK_SLOTS + inner.number;
            let (mut matched, held) = P::words(&table, block);
            required.iter().for_each(|words| matched &= word(words, block));
            excluded.iter().for_each(|words| matched &= !word(words, block));
            if matched == 0 {
                continue;
            }
            if !removed.is_empty() {
                queue.borrow_mut().remove_matched(removed, block, matched);
            }
            visits += if held == matched {
                visit_dense_block::<P>(&mut table, block, matched, &mut body)
            } else {
                visit_block::<P, false>(&mut table, block, matched, &mut body)
            };
        }
    }
    visits
}

/// Apart from the sparse loop, so that neither takes the other's registers.
#[inline(never)]
fn visit_dense_block<P: Parameter>(
    table: &mut P::Table<'_>,
    number: usize,
    matched: u128,
    body: &mut impl FnMut(P::Item<'_>),
) -> usize {
    visit_block::<P, true>(table, number, matched, body)
}

#[inline(always)]
fn visit_block<P: Parameter, const DENSE: bool>(
    table: &mut P::Table<'_>,
    number: usize,
    matched: u128,
    body: &mut impl FnMut(P::Item<'_>),
) -> usize {
    let mut len = if DENSE { matched.count_ones() as usize } else { 0 };
    let (mut block, mut slots) = (P::enter::<DENSE>(table, number, len), Bits(matched));
    if DENSE {
        for position in 0..len {
            let slot = slots.pop();
            body(P::visit::<true>(&mut block, slot, position));
            P::after_visit(&mut block, slot);
        }
    } else {
        for slot in slots {
            body(P::visit::<false>(&mut block, slot, 0));
            P::after_visit(&mut block, slot);
            len += 1;
        }
    }
    let left = P::finish(block);
    P::leave::<DENSE>(table, number, matched, left);
    len
}
