//! The world. Each file here adds the methods of one mechanism.

mod audit;
mod builder;
mod checksum;
mod components;
mod encoded;
mod entities;
mod events;
mod history;
mod past;
mod replication;
mod storage;
mod touched;

use std::any::TypeId;
use std::fmt;
use std::ops::Range;

pub use audit::Untracked;
pub use builder::WorldBuilder;
pub use checksum::CHECKSUM_VERSION;
pub(crate) use checksum::combine;
pub(crate) use components::RESOURCE_INDEX;
pub use encoded::EncodedValue;
pub(crate) use events::Events;
pub use past::Past;
pub use replication::RawType;
pub use storage::StorageMut;
pub use touched::Touched;

use crate::error::or_panic;
use crate::registry::{ColumnId, Registry, TypeInfo};
use crate::schedule::Systems;
use crate::storage::{Column, IndexSet, Values};
use crate::{SchemaEntry, Stored, Tick, WorldError};

const POISONED: &str = "a query panicked while it was writing, so this world can no longer be used";

/// Entities, resources and systems, with the history that undoes each retained tick.
///
/// [`run`](Self::run) takes the world from one tick to the next. A write outside `run` belongs to
/// the current tick. After a panic in a system, the tick is half done and the world cannot run again.
pub struct World {
    pub(crate) tick: Tick,
    pub(crate) oldest: Tick,
    history_ticks: u32,
    pub(crate) spawn_range: Range<u32>,
    pub(crate) registry: Registry,
    /// A system takes the columns that it writes out of here while it runs.
    pub(crate) columns: Vec<Option<Box<Column>>>,
    pub(crate) events: Events,
    /// What was touched in columns that a snapshot has replaced.
    pub(crate) touched: Touched,
    /// The indices that a scoped run is confined to.
    pub(crate) scope: IndexSet,
    /// Set during such a run.
    pub(crate) is_scoped: bool,
    audit_cursor: std::sync::Mutex<audit::AuditCursor>,
    /// `None` while they run.
    pub(crate) systems: Option<Box<Systems>>,
}

impl World {
    /// An empty world at tick 0, which retains 64 ticks.
    pub fn new() -> Self {
        Self::builder().build()
    }

    /// For a world with other settings.
    pub fn builder() -> WorldBuilder {
        WorldBuilder::default()
    }

    /// Adds a component or resource to the schema. Writing a value or adding a system does that
    /// too, so this is needed only before a snapshot is loaded or the schema is frozen.
    ///
    /// # Panics
    /// If another type has its name, or the schema is frozen without it.
    #[track_caller]
    pub fn register<T: Stored>(&mut self) -> &mut Self {
        or_panic(self.column_for::<T>());
        self
    }

    /// Makes it an error to add a system, or to write a type that is not yet in the schema.
    #[doc(hidden)]
    pub fn freeze_schema(&mut self) {
        self.registry.frozen = true;
    }

    /// The types that the world knows, in order of name.
    pub fn schema(&self) -> Vec<SchemaEntry> {
        self.registry.sorted().map(|(_, entry)| entry.schema.clone()).collect()
    }

    #[inline]
    pub(crate) fn find<T: Stored>(&self) -> Option<ColumnId> {
        self.registry.find(TypeId::of::<T>())
    }

    #[inline]
    pub(crate) fn column_for<T: Stored>(&mut self) -> Result<ColumnId, WorldError> {
        self.find::<T>().map_or_else(|| self.column_for_type(&TypeInfo::of::<T>()), Ok)
    }

    pub(crate) fn column_for_type(&mut self, info: &TypeInfo) -> Result<ColumnId, WorldError> {
        if let Some(id) = self.registry.find(info.id) {
            return Ok(id);
        }
        let id = self.registry.add_type(info)?;
        self.columns.push(Some((info.new_column)()));
        Ok(id)
    }

    #[inline]
    pub(crate) fn column(&self, id: ColumnId) -> &Column {
        present(&self.columns[id.0])
    }

    #[inline]
    pub(crate) fn column_mut(&mut self, id: ColumnId) -> &mut Column {
        present_mut(&mut self.columns[id.0])
    }

    #[inline]
    pub(crate) fn take_column(&mut self, id: ColumnId) -> Box<Column> {
        self.columns[id.0].take().expect(POISONED)
    }

    #[inline]
    fn values<T: Stored>(&self) -> Values<'_, T> {
        self.find::<T>().map_or_else(Values::empty, |id| self.column(id).values())
    }
}

#[inline]
pub(crate) fn present(column: &Option<Box<Column>>) -> &Column {
    column.as_deref().expect(POISONED)
}

#[inline]
fn present_mut(column: &mut Option<Box<Column>>) -> &mut Column {
    column.as_deref_mut().expect(POISONED)
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World")
            .field("tick", &self.tick)
            .field("oldest_tick", &self.oldest)
            .field("entities", &self.entity_count())
            .finish_non_exhaustive()
    }
}
