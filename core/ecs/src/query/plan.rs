//! A declaration bound to one world's columns.

use std::any::TypeId;

use smallvec::SmallVec;

use super::declaration::{Declaration, Role};
use crate::World;
use crate::error::or_panic;
use crate::registry::{ColumnId, Registry};

type Columns = SmallVec<[ColumnId; 6]>;

#[derive(Default)]
pub(crate) struct Plan {
    pub(super) system: &'static str,
    pub(super) name: &'static str,
    /// One for each parameter that lends values, in order.
    pub(super) borrowed: Columns,
    pub(super) written: Columns,
    /// The sets that a match must be in, and then those that it must not be in.
    pub(super) filters: Columns,

    pub(super) needed_filters: usize,
    pub(super) removed: Columns,
    edited: Columns,
    /// Its own marks, if it has a `Changed` list.
    pub(super) marks: Option<ColumnId>,
    pub(super) per_entity: bool,
    edits_anything: bool,
    events: Vec<TypeId>,
}

impl Plan {
    /// Registers the types that the query names, and its marks.
    #[track_caller]
    pub(crate) fn register(
        system: &'static str,
        declaration: Declaration,
        world: &mut World,
    ) -> Self {
        let mut watched = Columns::new();
        for (role, info) in &declaration.types {
            let id = or_panic(world.column_for_type(info));
            if *role == Role::Changed && !watched.contains(&id) {
                watched.push(id);
            }
        }
        let mut plan = Self::bind(system, declaration, &world.registry);
        if !watched.is_empty() {
            let marks = or_panic(world.watch(&plan.full_name(), &watched));
            plan.filters.insert(plan.needed_filters, marks);
            plan.needed_filters += 1;
            plan.marks = Some(marks);
        }
        plan
    }

    /// A type that the world does not know is read as having no values.
    #[track_caller]
    pub(super) fn bind(
        system: &'static str,
        declaration: Declaration,
        registry: &Registry,
    ) -> Self {
        let mut plan = Self { system, name: declaration.name, ..Self::default() };
        if let Some(name) = declaration.borrow_conflict() {
            panic!(
                "`{}` borrows `{name}` twice, and at least once mutably; to reach it on several \
                 entities, take one `LookupMut<{name}>` and the `Entity`",
                plan.full_name()
            );
        }
        let (mut needed, mut excluded) = (Columns::new(), Columns::new());
        for (role, info) in &declaration.types {
            let id = registry.find(info.id).unwrap_or(ColumnId::MISSING);
            match role {
                Role::Borrow { mutably, required } => {
                    plan.borrowed.push(id);
                    plan.written.extend(mutably.then_some(id));
                    needed.extend(required.then_some(id));
                }
                Role::Edit => plan.edited.push(id),
                Role::None => excluded.push(id),
                Role::All | Role::Changed => needed.push(id),
                Role::Remove => {
                    needed.push(id);
                    plan.removed.push(id);
                }
            }
        }
        if declaration.per_entity && needed.is_empty() {
            needed.push(ColumnId::ALIVE);
        }
        plan.needed_filters = needed.len();
        plan.filters = needed.into_iter().chain(excluded).collect();
        let Declaration { per_entity, edits_anything, events, .. } = declaration;
        Self { per_entity, edits_anything, events, ..plan }
    }

    pub(super) fn only_reads(&self) -> bool {
        self.written.is_empty()
            && self.edited.is_empty()
            && self.events.is_empty()
            && !self.edits_anything
    }

    pub(super) fn full_name(&self) -> String {
        if self.system.is_empty() {
            self.name.to_owned()
        } else {
            format!("{}.{}", self.system, self.name)
        }
    }
}

/// What some queries can touch. Each list is sorted.
#[derive(Clone, Default)]
pub(crate) struct Access {
    pub(crate) reads: Columns,
    /// Written while the queries run.
    pub(crate) writes: Columns,
    /// Written when the system returns.
    pub(crate) edits: Columns,
    /// Whether it can spawn, despawn, and edit any type.
    pub(crate) edits_anything: bool,
    pub(crate) events: Vec<TypeId>,
}

impl Access {
    /// To write a type is also to write the marks of the queries that watch it.
    pub(crate) fn of(plans: &[Plan], registry: &Registry) -> Self {
        let with_marks =
            |id: &ColumnId| std::iter::once(*id).chain(registry[*id].readers.iter().copied());
        let mut access = Self::default();
        for plan in plans {
            access.reads.extend(plan.borrowed.iter().chain(&plan.filters).copied());
            access.writes.extend(plan.written.iter().flat_map(with_marks).chain(plan.marks));
            access.edits.extend(plan.edited.iter().chain(&plan.removed).flat_map(with_marks));
            access.edits_anything |= plan.edits_anything;
            access.events.extend(&plan.events);
        }
        for list in [&mut access.reads, &mut access.writes, &mut access.edits] {
            list.sort_unstable();
            list.dedup();
        }
        access
    }
}
