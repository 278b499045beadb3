//! One type's values, with their history and checksum.
//!
//! An entity's index picks a *block* of 128 and a *slot* in it. An [`IndexSet`] says which slots
//! hold a value. A block packs its values in slot order, so a value's *position* is the number of
//! held slots below it. That needs no `unsafe`, spends no memory on empty slots, and lets a block
//! with holes run as a plain loop too.

mod bits;
mod column;
mod index_set;
mod leaves;
mod log;
mod marks;
mod read;
mod table;
mod write;

pub(crate) use bits::{BLOCK_SLOTS, Bits, Packing, Slot, block_of, index_of};
pub(crate) use column::{AnyTable, Column};
pub(crate) use index_set::IndexSet;
pub use log::HistoryBytes;
pub(crate) use marks::Mark;
pub(crate) use read::{Overlay, Values};
pub(crate) use table::Table;
pub(crate) use write::{BlockWriter, TableWriter, Visited};
