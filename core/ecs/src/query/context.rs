//! Running a system's queries. It takes the columns that it writes out of the world, so that the
//! rest can be shared with other threads without a lock.

use std::cell::RefCell;

use super::lender::Lender;
use super::matching::{Match, Matches};
use super::parameter::Parameter;
use super::plan::Plan;
use super::queue::Queue;
use super::visit::visit_all;
use crate::World;
use crate::registry::ColumnId;
use crate::storage::{Column, IndexSet};

/// What a system holds while it runs.
#[derive(Default)]
pub(crate) struct Workspace {
    taken: Vec<(ColumnId, Box<Column>)>,
    queue: Queue,
    /// One for each query.
    matches: Vec<Matches>,
    /// How many entities the last run visited.
    pub(crate) visits: usize,
}

impl Workspace {
    #[inline]
    pub(crate) fn take(&mut self, world: &mut World, writes: &[ColumnId]) {
        writes.iter().for_each(|id| self.taken.push((*id, world.take_column(*id))));
    }

    #[inline(always)]
    pub(crate) fn run(
        &mut self,
        world: &World,
        plans: &[Plan],
        body: impl FnOnce(&mut SystemContext<'_>),
    ) {
        self.matches.resize_with(plans.len(), Matches::default);
        let queue = RefCell::new(std::mem::take(&mut self.queue));
        let mut context = SystemContext {
            world,
            plans,
            taken: &mut self.taken,
            matches: &mut self.matches,
            queue: &queue,
            visits: 0,
        };
        body(&mut context);
        self.visits = context.visits;
        self.queue = queue.into_inner();
    }

    #[inline]
    pub(crate) fn give_back(&mut self, world: &mut World) {
        while let Some((id, column)) = self.taken.pop() {
            world.columns[id.0] = Some(column);
        }
    }

    /// Every column must be back in the world.
    #[inline]
    pub(crate) fn apply(&mut self, world: &mut World) {
        self.queue.apply(world);
    }
}

/// What a system's queries run on.
pub struct SystemContext<'a> {
    world: &'a World,
    plans: &'a [Plan],
    taken: &'a mut [(ColumnId, Box<Column>)],
    matches: &'a mut [Matches],
    queue: &'a RefCell<Queue>,
    visits: usize,
}

impl SystemContext<'_> {
    /// Runs the query at this position in the system.
    #[inline(always)]
    pub fn run_query<P: Parameter>(&mut self, position: usize, body: impl FnMut(P::Item<'_>)) {
        let plan = &self.plans[position];
        let mut lender = Lender::new(self.world, self.taken, plan, self.queue);
        let matches = self.matches[position].refresh(&lender);
        let table = P::lend(&mut lender);
        drop(lender);
        visit_all::<P>(table, matches, body);
        self.visits += matches.entities;
        if !plan.removed.is_empty() {
            queue_removals(&mut self.queue.borrow_mut(), plan, &matches.blocks);
        }
        self.update_marks(plan);
    }

    /// Clears the query's own marks, and tells the other readers what it wrote.
    fn update_marks(&mut self, plan: &Plan) {
        let (world, tick) = (self.world, self.world.tick);
        if let Some(marks) = plan.marks {
            self.column(marks).clear(tick);
        }
        for id in plan.written.iter().filter(|id| !world.registry[**id].readers.is_empty()) {
            let mut written = std::mem::take(self.collected_writes(*id));
            written.drain(|block, word| {
                let readers = world.registry[*id]
                    .readers
                    .iter()
                    .filter(|reader| Some(**reader) != plan.marks);
                readers.for_each(|reader| self.column(*reader).mark(tick, block, word));
            });
            *self.collected_writes(*id) = written;
        }
    }

    fn collected_writes(&mut self, id: ColumnId) -> &mut IndexSet {
        self.column(id).table.collected_writes().expect("a watched type collects its writes")
    }

    fn column(&mut self, id: ColumnId) -> &mut Column {
        let found = self.taken.iter_mut().find(|(taken, _)| *taken == id);
        &mut found.expect("a system takes the marks of what it writes").1
    }
}

fn queue_removals(queue: &mut Queue, plan: &Plan, matches: &[Match]) {
    matches
        .iter()
        .for_each(|found| queue.remove_matched(&plan.removed, found.block.into(), found.slots));
}
