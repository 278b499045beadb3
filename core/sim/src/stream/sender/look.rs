//! What a tick did to a client's eyes.

use super::catalog::Catalog;
use super::grid::Area;
use crate::stream::onlooker::Eye;

/// One eye before and after a tick.
pub(super) struct Look {
    before: Option<Eye>,
    after: Option<Eye>,
}

impl Look {
    /// Both lists are in order of entity.
    pub(super) fn all(before: &[Eye], after: &[Eye]) -> Vec<Self> {
        let find = |eye: &Eye, among: &[Eye]| {
            among.binary_search_by_key(&eye.entity, |other| other.entity).ok().map(|at| among[at])
        };
        let open = after.iter().map(|eye| Self { before: find(eye, before), after: Some(*eye) });
        let closed = before.iter().filter(|eye| find(eye, after).is_none());
        open.chain(closed.map(|eye| Self { before: Some(*eye), after: None })).collect()
    }

    /// All that it sees or saw. That is one area, unless it has jumped.
    pub(super) fn areas(&self) -> impl Iterator<Item = Area> + use<> {
        let areas = match self.before.zip(self.after) {
            Some((old, new)) if old.sees(new.position) => [Area::around([&old, &new]), None],
            _ => [Area::around(&self.before), Area::around(&self.after)],
        };
        areas.into_iter().flatten()
    }

    /// Adds what may have come into view or left it without being touched.
    pub(super) fn add_suspects(&self, catalog: &Catalog, suspects: &mut Vec<u32>) {
        let sees = |eye: &Option<Eye>, point| eye.as_ref().is_some_and(|eye| eye.sees(point));
        for area in self.areas() {
            catalog.placed_conditional.visit(area, |index, _| suspects.push(index));
            if self.before != self.after {
                catalog.placed.visit(area, |index, point| {
                    if sees(&self.before, point) != sees(&self.after, point) {
                        suspects.push(index);
                    }
                });
            }
        }
    }
}
