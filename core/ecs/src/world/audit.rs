//! Looks for writes that bypassed change tracking, by hashing values again and comparing with the
//! cached leaves.

use std::sync::PoisonError;

use crate::registry::ColumnId;
use crate::{Entity, Kind, World};

/// What one call may spend, on average. A larger value is hashed whole, and later calls rest.
const AUDIT_CALL_BYTES: usize = 4096;

/// A value that changed with no tracked write, as through a `Mutex` or an atomic in a serde field.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Untracked {
    /// The name of its type.
    pub type_name: String,
    /// Who holds it, unless it is a resource.
    pub entity: Option<Entity>,
}

impl std::fmt::Display for Untracked {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "a write to `{}`", self.type_name)?;
        self.entity.iter().try_for_each(|entity| write!(f, " of entity {entity}"))?;
        f.write_str(" bypassed change tracking")
    }
}

#[derive(Default)]
pub(crate) struct AuditCursor {
    column: usize,
    block: usize,
    spent_bytes: usize,
}

impl World {
    /// Checks the next few kilobytes of the state, and goes round it over many calls. Call it once a
    /// tick. It covers values that a checksum has seen and no tracked write has touched since.
    pub fn audit(&self) -> Option<Untracked> {
        let mut cursor = self.audit_cursor.lock().unwrap_or_else(PoisonError::into_inner);
        cursor.spent_bytes = cursor.spent_bytes.saturating_sub(AUDIT_CALL_BYTES);
        self.audit_from(&mut cursor, AUDIT_CALL_BYTES)
    }

    /// The same for the whole state at once.
    #[doc(hidden)]
    pub fn audit_fully(&self) -> Option<Untracked> {
        self.audit_from(&mut AuditCursor::default(), usize::MAX)
    }

    fn audit_from(&self, cursor: &mut AuditCursor, limit_bytes: usize) -> Option<Untracked> {
        while cursor.spent_bytes < limit_bytes {
            if cursor.column == self.columns.len() {
                cursor.column = 0;
                break;
            }
            let (id, column) = (ColumnId(cursor.column), self.column(ColumnId(cursor.column)));
            let found = column.table.audit(
                &column.held,
                &mut cursor.block,
                &mut cursor.spent_bytes,
                limit_bytes,
            );
            if let Some(index) = found {
                let schema = &self.registry[id].schema;
                let entity =
                    (schema.kind != Kind::Resource).then(|| self.allocator().handle(index));
                return Some(Untracked { type_name: schema.name.clone(), entity });
            }
            if cursor.block >= column.held.end_block() {
                (cursor.column, cursor.block) = (cursor.column + 1, 0);
            }
        }
        None
    }
}
