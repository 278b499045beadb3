use std::fmt;

use super::ScheduleError;
use super::systems::{Body, busy};
use crate::registry::ColumnId;
use crate::{Kind, World};

/// A world's systems in order. It prints as one line for each wavefront.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Schedule {
    systems: Vec<SystemInfo>,
}

/// One system's place, and the components and resources that it can touch, by name and in order.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SystemInfo {
    /// Its name.
    pub name: &'static str,
    /// Its wavefront, counted from 0. The systems of one can run at the same time.
    pub wave: usize,
    /// What it reads or filters by.
    pub reads: Vec<String>,
    /// What it writes in place.
    pub writes: Vec<String>,
    /// What it inserts or removes through `Edit` and `Remove`.
    pub edits: Vec<String>,
    /// Whether it can also spawn, despawn and edit any type.
    pub edits_anything: bool,
    /// Whether it is a [`LocalSystem`](crate::LocalSystem).
    pub is_local: bool,
    /// A hash of the code inside its `system!`, without what that calls. It is 0 for a local system.
    #[doc(hidden)]
    pub source_hash: u64,
}

impl Schedule {
    /// In sequential order.
    pub fn systems(&self) -> &[SystemInfo] {
        &self.systems
    }
}

impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let waves = self.systems.iter().map(|system| system.wave + 1).max().unwrap_or(0);
        for wave in 0..waves {
            let names =
                self.systems.iter().filter(|system| system.wave == wave).map(|system| system.name);
            writeln!(f, "wave {wave}: {}", names.collect::<Vec<_>>().join(", "))?;
        }
        Ok(())
    }
}

impl World {
    /// The order of the systems, and their wavefronts.
    ///
    /// # Panics
    /// If called from inside `run`.
    #[track_caller]
    pub fn schedule(&self) -> Result<Schedule, ScheduleError> {
        let Some(systems) = &self.systems else { busy("schedule") };
        let names = |columns: &[ColumnId]| {
            let used = self
                .registry
                .sorted()
                .filter(|(id, _)| columns.contains(id))
                .map(|(_, entry)| &entry.schema);
            let own = used.filter(|schema| matches!(schema.kind, Kind::Component | Kind::Resource));
            own.map(|schema| schema.name.clone()).collect()
        };
        let describe = systems.arrange(&self.registry)?.into_iter().map(|step| {
            let entry = &systems.entries[step.system];
            SystemInfo {
                name: entry.label.name,
                wave: step.wave,
                is_local: matches!(entry.body, Body::Local(_)),
                source_hash: entry.source_hash,
                reads: names(&step.access.reads),
                writes: names(&step.access.writes),
                edits: names(&step.access.edits),
                edits_anything: step.access.edits_anything || matches!(entry.body, Body::Local(_)),
            }
        });
        Ok(Schedule { systems: describe.collect() })
    }
}
