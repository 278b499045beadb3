//! One type's values, with their history and checksum.
//!
//! An entity's index picks a *block* of 128 and a *slot* in it. An [`IndexSet`] says which slots
//! hold a value.

mod bits;
mod block;
mod column;
mod index_set;
mod leaves;
mod log;
mod marks;
mod past;
mod read;
mod table;
mod write;

pub(crate) use bits::{BLOCK_SLOTS, Bits, Slot, block_of, index_of, is_gapless};
pub(crate) use block::position_in;
pub(crate) use column::{AnyTable, Column};
pub(crate) use index_set::IndexSet;
pub use log::HistoryBytes;
pub(crate) use marks::Mark;
pub(crate) use past::Overlay;
pub(crate) use read::Values;
pub(crate) use table::Table;
pub(crate) use write::{BlockWriter, TableWriter, Visited};
