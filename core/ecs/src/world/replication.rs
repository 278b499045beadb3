//! What `retick` needs to copy one world's values into another, and to run a part of that one.
//! None of it is stable.

use super::{RESOURCE_INDEX, present_mut};
use crate::registry::ColumnId;
use crate::storage::{Bits, Slot, block_of, index_of};
use crate::{DecodeError, Entity, Kind, MAX_ENTITIES, Tick, World};

/// A type of one world, known at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RawType(ColumnId);

impl RawType {
    /// Counted from 0 in its world, without gaps.
    pub fn number(self) -> usize {
        self.0.0
    }
}

/// A resource has no `index` of its own.
fn place(index: Option<u32>) -> u32 {
    index.unwrap_or(RESOURCE_INDEX)
}

#[doc(hidden)]
impl World {
    pub fn raw_type(&self, name: &str) -> Option<RawType> {
        self.registry.find_name(name).map(RawType)
    }

    #[inline]
    pub fn raw_holds(&self, of: RawType, index: Option<u32>) -> bool {
        self.column(of.0).held.contains(place(index))
    }

    /// Appends the canonical bytes of the value, if there is one.
    pub fn raw_encode(&self, of: RawType, index: Option<u32>, out: &mut Vec<u8>) {
        let column = self.column(of.0);
        column.table.encode_one(&column.held, place(index), out);
    }

    /// The index must be a living entity's.
    pub fn raw_set(
        &mut self,
        of: RawType,
        index: Option<u32>,
        bytes: &[u8],
    ) -> Result<(), DecodeError> {
        let tick = self.tick;
        let column = self.column_mut(of.0);
        column.table.insert_decoded(&mut column.held, tick, place(index), bytes)?;
        self.mark_changed(of.0, place(index), None);
        Ok(())
    }

    pub fn raw_remove(&mut self, of: RawType, index: Option<u32>) {
        let index = place(index);
        self.remove_slots(of.0, block_of(index), Slot::of(index as usize).bit);
    }

    /// [`drain_touched`](Self::drain_touched) type by type. The two drain one record.
    pub fn raw_drain_touched(&mut self, each: &mut dyn FnMut(RawType, Option<u32>)) {
        for (id, entry) in self.registry.entries().iter().enumerate() {
            let (column, kind) = (present_mut(&mut self.columns[id]), entry.schema.kind);
            if kind != Kind::Marks {
                column.table.drain_touched(&column.held, &mut |block, word| {
                    for index in Bits(word).map(|slot| index_of(block, slot)) {
                        each(RawType(ColumnId(id)), (kind != Kind::Resource).then_some(index));
                    }
                });
            }
        }
    }

    /// Adds an event to the current tick's.
    pub fn raw_emit<E: Send + Sync + 'static>(&mut self, event: E) {
        self.events.append(self.tick, &mut vec![event]);
    }

    /// Goes on at a later tick with no history.
    pub fn raw_skip_to(&mut self, tick: Tick) {
        self.tick = tick;
        self.forget_before(tick);
    }

    /// Takes the place of `earlier` for whatever mirrors it, as if by a snapshot.
    pub fn raw_succeed(&mut self, mut earlier: World) {
        earlier.touch_everything();
        self.touched = std::mem::take(&mut earlier.touched);
        self.touch_everything();
    }

    /// Says whether [`raw_run_scoped`](Self::raw_run_scoped) may touch this index. It is not state.
    pub fn raw_set_scope(&mut self, index: u32, is_inside: bool) {
        let (block, bit) = (block_of(index), Slot::of(index as usize).bit);
        let word = self.scope.word(block);
        self.scope.set_word(block, if is_inside { word | bit } else { word & !bit });
    }

    /// Puts every index from `first` on inside the scope. It must be the first of its block.
    pub fn raw_scope_from(&mut self, first: u32) {
        assert_eq!(Slot::of(first as usize).number, 0, "the scope is filled by whole blocks");
        // From the end, so that the set grows once.
        for block in (block_of(first)..block_of(MAX_ENTITIES)).rev() {
            self.scope.set_word(block, u128::MAX);
        }
    }

    /// The living entities in the scope.
    pub fn raw_scoped_entities(&self) -> impl Iterator<Item = Entity> {
        let allocator = self.allocator();
        self.scope.blocks().flat_map(move |(block, word)| {
            Bits(word & allocator.alive.word(block))
                .map(move |slot| allocator.handle(index_of(block, slot)))
        })
    }

    /// Takes back what the current tick did to entities outside the scope.
    pub(crate) fn undo_outside_scope(&mut self) {
        for (column, entry) in self.columns.iter_mut().zip(self.registry.entries()) {
            if entry.schema.kind != Kind::Resource {
                let column = present_mut(column);
                column.table.undo_outside(&mut column.held, self.tick, &self.scope);
            }
        }
    }
}
