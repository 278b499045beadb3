//! Change marks. They are ordinary columns, so they are rewound, checksummed and saved for free.

use super::log::Entry;
use super::{BLOCK_SLOTS, Column, Table};
use crate::codec::Saved;
use crate::{Kind, State, Stored, Tick};

/// Held by each entity that one `Changed` query has yet to see.
#[derive(State, Clone)]
pub(crate) struct Mark;

impl Stored for Mark {
    const NAME: &'static str = "ecs.Changed";
    const KIND: Kind = Kind::Marks;
    type Codec = Saved;
}

impl Column {
    /// Marks the slots of `mask` in a column of marks, a block at a time.
    pub(crate) fn mark(&mut self, tick: Tick, number: usize, mask: u128) {
        let word = self.held.word(number);
        if mask & !word == 0 {
            return;
        }
        let (held, table) = self.open::<Mark>(tick);
        held.set_word(number, word | mask);
        table.reach(number);
        let block = &mut table.blocks[number];
        block.values.resize(BLOCK_SLOTS, Mark);
        let added = block.claim(table.stamp, mask & !word);
        if added != 0 {
            Table::open_frame(&mut table.log).entries.push(Entry::added(number, added));
        }
    }
}
