use super::present_mut;
use crate::storage::IndexSet;
use crate::{Kind, World};

/// What may have changed in a world since it was last asked, for whatever mirrors it.
#[derive(Clone, Debug, Default)]
pub struct Touched {
    indices: IndexSet,
    resources: bool,
    reloaded: bool,
}

impl Touched {
    /// The indices at which an entity came or went, or a component was inserted, written or removed,
    /// in order. [`World::entity_at`] says what is there now.
    pub fn indices(&self) -> impl Iterator<Item = u32> {
        self.indices.iter()
    }

    /// Whether any resource was set, written or removed.
    pub fn resources(&self) -> bool {
        self.resources
    }

    /// Whether a snapshot was loaded. Every index that held an entity before or after is listed.
    pub fn reloaded(&self) -> bool {
        self.reloaded
    }

    /// Empties the set, and keeps its memory.
    pub fn clear(&mut self) {
        self.indices.drain(|_, _| {});
        (self.resources, self.reloaded) = (false, false);
    }
}

impl World {
    /// Adds to `touched` what ticks, writes, rewinds and snapshot loads have touched since the last
    /// call. This record is not state, and does not expire with the history.
    pub fn drain_touched(&mut self, touched: &mut Touched) {
        for (column, entry) in self.columns.iter_mut().zip(self.registry.entries()) {
            let column = present_mut(column);
            column.table.drain_touched(&column.held, &mut |block, word| match entry.schema.kind {
                Kind::Component | Kind::Allocator => touched.indices.add(block, word),
                Kind::Resource => touched.resources = true,
                Kind::Marks => {}
            });
        }
        touched.indices.add_all(&self.touched.indices);
        touched.resources |= self.touched.resources;
        touched.reloaded |= self.touched.reloaded;
        self.touched.clear();
    }

    /// Call before a snapshot replaces the columns.
    pub(crate) fn touch_everything(&mut self) {
        let mut touched =
            Touched { indices: self.allocator().alive.clone(), resources: true, reloaded: true };
        self.drain_touched(&mut touched);
        self.touched = touched;
    }
}
