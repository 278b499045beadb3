//! Lends a query's parameters their columns.

use std::cell::RefCell;

use smallvec::SmallVec;

use super::plan::Plan;
use super::queue::Queue;
use crate::entity::Entities;
use crate::registry::ColumnId;
use crate::storage::{AnyTable, Column, IndexSet, Table, Values};
use crate::world::present;
use crate::{Stored, World};

/// A column that the running system took out of the world. Anyone may read which slots it holds.
struct Loan<'q> {
    id: ColumnId,
    held: &'q IndexSet,
    table: Lent<'q>,
}

enum Lent<'q> {
    No(&'q mut dyn AnyTable),
    Shared(&'q dyn AnyTable),
    Mutably,
}

/// A query that writes, or filters by, more types than this allocates each time it runs.
pub(super) const MAX_INLINE_TYPES: usize = 16;

const CHECKED: &str = "a plan has no conflicting borrows";

/// Hands out the plan's borrowed columns, in order.
pub struct Lender<'q> {
    pub(super) world: &'q World,
    pub(super) plan: &'q Plan,
    pub(super) queue: &'q RefCell<Queue>,
    borrowed: std::slice::Iter<'q, ColumnId>,
    loans: SmallVec<[Loan<'q>; MAX_INLINE_TYPES]>,
}

impl<'q> Lender<'q> {
    #[inline]
    pub(super) fn new(
        world: &'q World,
        taken: &'q mut [(ColumnId, Box<Column>)],
        plan: &'q Plan,
        queue: &'q RefCell<Queue>,
    ) -> Self {
        let borrowed = plan.borrowed.iter();
        let mut lender = Self { world, plan, queue, borrowed, loans: SmallVec::new() };
        for (id, column) in taken
            .iter_mut()
            .filter(|(id, _)| plan.borrowed.contains(id) || plan.filters.contains(id))
        {
            lender.loans.push(Loan {
                id: *id,
                held: &column.held,
                table: Lent::No(&mut column.table),
            });
        }
        lender
    }

    #[inline]
    pub(super) fn held(&self, id: ColumnId) -> &'q IndexSet {
        match self.world.columns.get(id.0) {
            None => IndexSet::EMPTY,
            Some(column) => match self.loans.iter().find(|loan| loan.id == id) {
                Some(loan) => loan.held,
                None => &present(column).held,
            },
        }
    }

    /// No system takes the allocator's columns: it changes only when a system returns.
    #[inline]
    pub(super) fn entities(&self) -> Entities<'q> {
        self.world.allocator()
    }

    #[inline]
    pub(super) fn read<T: Stored>(&mut self) -> Values<'q, T> {
        let id = *self.borrowed.next().expect("each borrow is declared");
        let Some(loan) = self.loans.iter_mut().find(|loan| loan.id == id) else {
            return self
                .world
                .columns
                .get(id.0)
                .map_or_else(Values::empty, |column| present(column).values());
        };
        let table = match std::mem::replace(&mut loan.table, Lent::Mutably) {
            Lent::No(table) => &*table,
            Lent::Shared(table) => table,
            Lent::Mutably => unreachable!("{CHECKED}"),
        };
        loan.table = Lent::Shared(table);
        Values::new(loan.held, table.typed())
    }

    /// The table is open for this tick's writes.
    #[inline]
    pub(super) fn write<T: Stored>(&mut self) -> (&'q IndexSet, &'q mut Table<T>) {
        let id = *self.borrowed.next().expect("each borrow is declared");
        let loan =
            self.loans.iter_mut().find(|loan| loan.id == id).expect("written columns are taken");
        let Lent::No(table) = std::mem::replace(&mut loan.table, Lent::Mutably) else {
            unreachable!("{CHECKED}")
        };
        let table = table.typed_mut::<T>();
        table.open(self.world.tick);
        (loan.held, table)
    }
}
